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
   * @param {number} event
   */
  constructor(stacks, isInverted, event) {
    this.stacks = stacks;
    this.isInverted = isInverted;
    this.event = event;
    this.compares = data.hasBase && event === 0;
    this.now = stacks.runningSums(event);
    this.base = this.compares ? stacks.runningSums(data.events.length) : null;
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
   * Widest first.
   * @param {Frame} frame
   */
  childrenOf(frame) {
    if (frame.children) return frame.children;
    const next = !this.isInverted ? calleeRuns : frame.parent ? callerRuns : innermostRuns;
    frame.children = splitByRow(this.stacks, next(this.stacks, frame.runs))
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
    for (let i = 0; frame.parent && i < runs.length; i += 3) {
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
   * A stack that goes through the frame, and its depth: short, however deep it lies.
   * @param {Frame} frame
   */
  static addressOf(frame) {
    return frame.parent ? `${frame.runs[1]}.${frame.depth}` : '';
  }

  /**
   * The frame at an address, or the nearest that there is.
   * @param {string} address
   */
  find(address) {
    const [stack, depth] = address.split('.').map(Number);
    const rows = [];
    for (let node = this.stacks.top[stack]; node; node = this.stacks.parent[node]) {
      rows.push(this.stacks.rowAt(node));
    }
    let frame = this.root;
    for (const row of (this.isInverted ? rows : rows.reverse()).slice(0, depth || 0)) {
      const child = this.childrenOf(frame).find(each => each.row === row);
      if (!child) break;
      frame = child;
    }
    return frame;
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
