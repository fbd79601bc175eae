// The stacks as a tree of call sites, in flat arrays: there may be millions of nodes.
//
// They come as gzip in base64.  Within, each stack is a run of varints: how many outer frames it
// shares with the one before, how many follow, their sites, and its series, weight and count.  A
// series is an event, or the base after the last event.

class Stacks {
  /**
   * Node 0 is the root, and a node's descendants follow it.  So do their stacks.
   * @param {PackedStacks} source
   * @param {Uint8Array} bytes
   */
  constructor(source, bytes) {
    this.limit = source.limit;
    this.site = new Int32Array(source.frames + 1);
    this.parent = new Int32Array(source.frames + 1);
    this.endNode = new Int32Array(source.frames + 1);
    this.firstStack = new Int32Array(source.frames + 1);
    this.endStack = new Int32Array(source.frames + 1);
    this.top = new Int32Array(source.stacks);
    this.series = new Int32Array(source.stacks);
    this.weight = new Float64Array(source.stacks);
    this.count = new Float64Array(source.stacks);
    /** @type {{weight: Float64Array, count: Float64Array}[]} */
    this.sums = [];
    this.read(bytes);
  }

  /** @param {Uint8Array} bytes */
  read(bytes) {
    let at = 0;
    const varint = () => {
      let value = 0;
      let scale = 1;
      for (; bytes[at] >= 128; scale *= 128) value += (bytes[at++] - 128) * scale;
      return value + bytes[at++] * scale;
    };
    let [nodes, node, depth] = [1, 0, 0];
    for (let stack = 0; stack <= this.top.length; stack++) {
      const stem = stack < this.top.length ? varint() : -1;
      for (; depth > stem; depth--, node = this.parent[node]) {
        this.endNode[node] = nodes;
        this.endStack[node] = stack;
      }
      if (stem < 0) break;
      for (let left = varint(); left > 0; left--, depth++, node = nodes++) {
        this.site[nodes] = varint();
        this.parent[nodes] = node;
        this.firstStack[nodes] = stack;
      }
      this.top[stack] = node;
      this.series[stack] = varint();
      this.weight[stack] = varint();
      this.count[stack] = varint();
    }
  }

  /** @param {number} node */
  rowAt(node) {
    return sites[2 * this.site[node]];
  }

  /**
   * The place where a node calls the next.
   * @param {number} node
   */
  placeAt(node) {
    return sites[2 * this.site[node] + 1];
  }

  /**
   * The amounts of the stacks before each, so that those of a run are one subtraction.
   * @param {number} series
   */
  runningSums(series) {
    if (!this.sums[series]) {
      const weight = new Float64Array(this.top.length + 1);
      const count = new Float64Array(this.top.length + 1);
      for (let stack = 0; stack < this.top.length; stack++) {
        const counts = this.series[stack] === series;
        weight[stack + 1] = weight[stack] + (counts ? this.weight[stack] : 0);
        count[stack + 1] = count[stack] + (counts ? this.count[stack] : 0);
      }
      this.sums[series] = {weight, count};
    }
    return this.sums[series];
  }

  /**
   * Of the stacks that hold a wanted row, each counted once.
   * @param {boolean[]} wanted
   * @param {number} series
   * @returns {Cost}
   */
  costOfMatches(wanted, series) {
    const {weight, count} = this.runningSums(series);
    const cost = {weight: 0, count: 0};
    for (let node = 1; node < this.site.length;) {
      if (wanted[this.rowAt(node)]) {
        cost.weight += weight[this.endStack[node]] - weight[this.firstStack[node]];
        cost.count += count[this.endStack[node]] - count[this.firstStack[node]];
        node = this.endNode[node];
      } else {
        node++;
      }
    }
    return cost;
  }
}

/** @param {PackedStacks} source */
async function unpackStacks(source) {
  const text = atob(source.packed);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  // @ts-ignore: TypeScript 4.8 does not know DecompressionStream.
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream('gzip'));
  return new Stacks(source, new Uint8Array(await new Response(stream).arrayBuffer()));
}
