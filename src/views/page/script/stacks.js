// The samples' stacks as a tree of sites, in flat arrays: there may be millions of nodes.
//
// Each stack comes as a run of varints: how many outer frames it shares with the one before, how
// many follow, their sites, and how far its sample's number is from that of the one before.

class Stacks {
  /**
   * Node 0 is the root, and a node's descendants follow it.  So do their stacks.
   * @param {PackedStacks} source
   * @param {Varints} numbers
   */
  constructor(source, numbers) {
    this.limit = source.limit;
    this.site = new Int32Array(source.frames + 1);
    this.parent = new Int32Array(source.frames + 1);
    this.endNode = new Int32Array(source.frames + 1);
    this.firstStack = new Int32Array(source.frames + 1);
    this.endStack = new Int32Array(source.frames + 1);
    this.top = new Int32Array(samples.length);
    this.sample = new Int32Array(samples.length);
    this.read(numbers);
  }

  /** @param {Varints} numbers */
  read(numbers) {
    const {site, parent, endNode, firstStack, endStack, top} = this;
    let [nodes, node, depth, sample] = [1, 0, 0, 0];
    for (let stack = 0; stack <= top.length; stack++) {
      const stem = stack < top.length ? numbers.next() : -1;
      for (; depth > stem; depth--, node = parent[node]) {
        endNode[node] = nodes;
        endStack[node] = stack;
      }
      if (stem < 0) break;
      for (let left = numbers.next(); left > 0; left--, depth++, node = nodes++) {
        site[nodes] = numbers.next();
        parent[nodes] = node;
        firstStack[nodes] = stack;
      }
      top[stack] = node;
      this.sample[stack] = sample = (sample + numbers.next()) % top.length;
    }
  }

  /** @param {number} node */
  rowAt(node) {
    return sites[2 * this.site[node]];
  }

  /**
   * The place where a node calls the next, or was sampled.
   * @param {number} node
   */
  placeAt(node) {
    return sites[2 * this.site[node] + 1];
  }

  /**
   * The rows from a node to the outermost.
   * @param {number} node
   */
  rowsFrom(node) {
    const rows = [];
    for (let at = node; at; at = this.parent[at]) rows.push(this.rowAt(at));
    return rows;
  }

  /**
   * The nodes of wanted rows that lie under no other, as runs.  A stack is in one at most.
   * @param {boolean[]} wanted
   */
  outermostRuns(wanted) {
    const {site, endNode, firstStack, endStack} = this;
    const found = [];
    for (let node = 1; node < site.length;) {
      if (wanted[sites[2 * site[node]]]) {
        found.push(node, firstStack[node], endStack[node]);
        node = endNode[node];
      } else {
        node++;
      }
    }
    return new Int32Array(found);
  }
}
