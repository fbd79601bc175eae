// The frames of a flame graph.  A frame's children are found only when it is wide enough to draw.

/**
 * @typedef {object} Frame
 * @property {number} row  -1 for the root.
 * @property {number} depth
 * @property {Frame | null} parent
 * @property {Int32Array} runs  In threes: a node, and the first and the end of its stacks here.
 * @property {Cost} now
 * @property {Cost} base
 * @property {number} size  Both weights, so that what is new and what is gone have a width.
 * @property {Frame[] | null} children
 */

class Frames {
  /**
   * @param {Stacks} stacks
   * @param {boolean} isInverted
   * @param {number} fromRow  If it is not -1, an inverted graph has only this row's callers.
   */
  constructor(stacks, isInverted, fromRow) {
    this.stacks = stacks;
    this.isInverted = isInverted;
    this.fromRow = fromRow;
    this.tally = tallyOf();
    this.compares = data.hasBase && !state.event;
    this.now = this.tally.runningSums(stacks);
    this.base = this.compares ? tallyOf(data.events.length).runningSums(stacks) : null;
    const {base} = this;
    /** The running sum of what gives a frame its width. */
    this.sizes = base ? this.now.weight.map((sum, at) => sum + base.weight[at]) : this.now.weight;
    this.root = this.frameOf(-1, null, Int32Array.of(0, 0, stacks.top.length));
  }

  /**
   * @param {number} row
   * @param {Frame | null} parent
   * @param {Int32Array} runs
   * @returns {Frame}
   */
  frameOf(row, parent, runs) {
    const now = costOfRuns(runs, this.now);
    const base = this.base ? costOfRuns(runs, this.base) : {weight: 0, count: 0};
    const depth = parent ? parent.depth + 1 : 0;
    return {row, depth, parent, runs, now, base, size: now.weight + base.weight, children: null};
  }

  /**
   * @param {Frame} frame
   * @returns {{row: number, runs: Int32Array}[]}
   */
  partsOf({row, parent, runs}) {
    const {stacks, sizes, fromRow} = this;
    if (!this.isInverted) return splitByRow(stacks, calleeRuns(stacks, runs, sizes));
    if (row === COLLECTOR_ROW) return splitByRow(stacks, causeRuns(stacks, runs));
    if (parent) return splitByRow(stacks, callerRuns(stacks, runs));
    if (fromRow >= 0) return [{row: fromRow, runs: stacks.outermostRuns(onlyRow(fromRow))}];
    return [{row: COLLECTOR_ROW, runs: innermostRuns(stacks, sizes, true)},
      ...splitByRow(stacks, innermostRuns(stacks, sizes, false))];
  }

  /**
   * Widest first.
   * @param {Frame} frame
   */
  childrenOf(frame) {
    frame.children = frame.children || this.partsOf(frame)
      .map(({row, runs}) => this.frameOf(row, frame, runs))
      .filter(child => child.size).sort((a, b) => b.size - a.size || a.row - b.row);
    return frame.children;
  }

  /**
   * Whether a frame is drawn under what it calls, and not under its caller.
   * @param {Frame} frame
   */
  showsCaller(frame) {
    return this.isInverted && frame.depth > 1;
  }

  /**
   * The lines that made the call which a frame stands for, hottest first.
   * @param {Frame} frame
   */
  callSitesOf(frame) {
    /** @type {Map<number, {place: number, row: number, weight: number}>} */
    const found = new Map();
    const {runs} = frame;
    for (let i = 0; frame.parent && frame.row !== COLLECTOR_ROW && i < runs.length; i += 3) {
      const node = this.showsCaller(frame) ? runs[i] : this.stacks.parent[runs[i]];
      const place = this.stacks.placeAt(node);
      const site = found.get(place) || {place, row: this.stacks.rowAt(node), weight: 0};
      site.weight += this.now.weight[runs[i + 2]] - this.now.weight[runs[i + 1]];
      found.set(place, site);
    }
    return [...found.values()].filter(site => site.place && site.weight)
      .sort((a, b) => b.weight - a.weight);
  }

  /**
   * The rows of the frames that a sample goes through, from the top of the graph.
   * @param {number} sample
   */
  pathOf(sample) {
    const {stacks, fromRow} = this;
    const stack = stacks.sample.indexOf(sample);
    const rows = stack < 0 ? [] : stacks.rowsFrom(stacks.top[stack]);
    if (!this.isInverted) return rows.reverse();
    if (fromRow >= 0) return rows.includes(fromRow) ? rows.slice(rows.lastIndexOf(fromRow)) : [];
    if (stack < 0 || !isCollecting(sample)) return rows;
    return [COLLECTOR_ROW, ...stacks.rowsFrom(causeOf(stacks, stack))];
  }

  /**
   * A sample that goes through the frame, and its depth: short, however deep it lies.
   * @param {{runs: Int32Array, depth: number}} frame
   */
  addressOf({runs, depth}) {
    for (let i = 0; depth && i < runs.length; i += 3) {
      for (let stack = runs[i + 1]; stack < runs[i + 2]; stack++) {
        const counts = this.sizes[stack + 1] > this.sizes[stack];
        if (counts) return `${this.stacks.sample[stack]}.${depth}`;
      }
    }
    return '';
  }

  /**
   * The rows that lead to the frame at an address.
   * @param {string} address
   */
  pathTo(address) {
    const [sample, depth] = address.split('.').map(Number);
    const path = this.pathOf(sample).slice(0, depth || 0);
    return path.length || this.fromRow < 0 ? path : [this.fromRow];
  }

  /**
   * The frame at an address, or the nearest that there is.
   * @param {string} address
   */
  find(address) {
    let frame = this.root;
    for (const row of this.pathTo(address)) {
      const child = this.childrenOf(frame).find(each => each.row === row);
      if (!child) break;
      frame = child;
    }
    return frame;
  }

  /**
   * The address of a wide frame of a wanted row, or ''.  The graph is not inverted.
   * @param {boolean[]} wanted
   */
  addressOfWidest(wanted) {
    const runs = this.stacks.outermostRuns(wanted);
    let [best, most] = [0, 0];
    for (let i = 0; i < runs.length; i += 3) {
      const size = this.sizes[runs[i + 2]] - this.sizes[runs[i + 1]];
      if (size > most) [best, most] = [i, size];
    }
    const depth = most && this.stacks.rowsFrom(runs[best]).length;
    return this.addressOf({runs: runs.subarray(best, best + 3), depth});
  }

  /**
   * The widest frames under ZOOMED, each before its children, with their left edges as fractions.
   * @param {Frame} zoomed
   * @param {{width: number, depth: number, count: number}} limits  The width is the least fraction.
   */
  layOut(zoomed, limits) {
    /** @type {{frame: Frame, left: number}[]} */
    const boxes = [];
    /** @type {(frame: Frame, left: number) => void} */
    const visit = (frame, left) => {
      boxes.push({frame, left});
      if (frame.depth - zoomed.depth >= limits.depth) return;
      let edge = left;
      for (const child of this.childrenOf(frame)) {
        if (child.size < limits.width * zoomed.size) break;
        visit(child, edge);
        edge += child.size / zoomed.size;
      }
    };
    visit(zoomed, 0);
    // No child is wider than its parent, so this keeps every parent of what it keeps.
    const kept = new Set([...boxes]
      .sort((a, b) => b.frame.size - a.frame.size || a.frame.depth - b.frame.depth)
      .slice(0, limits.count));
    return boxes.filter(box => kept.has(box));
  }
}
