// The frames of a flame graph.  A frame's children are found only when it is wide enough to draw.

/**
 * @typedef {object} Frame
 * @property {number} row  -1 for the root.
 * @property {number} depth
 * @property {Frame | null} parent
 * @property {number[]} runs  In threes: a node, and the first and the end of its stacks here.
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
    this.root = this.frameOf(-1, null, [0, 0, stacks.top.length]);
  }

  /**
   * @param {number} row
   * @param {Frame | null} parent
   * @param {number[]} runs
   * @returns {Frame}
   */
  frameOf(row, parent, runs) {
    const [now, base] = [this.now, this.base].map(sums => {
      const cost = {weight: 0, count: 0};
      for (let i = 0; sums && i < runs.length; i += 3) {
        cost.weight += sums.weight[runs[i + 2]] - sums.weight[runs[i + 1]];
        cost.count += sums.count[runs[i + 2]] - sums.count[runs[i + 1]];
      }
      return cost;
    });
    const depth = parent ? parent.depth + 1 : 0;
    return {row, depth, parent, runs, now, base, size: now.weight + base.weight, children: null};
  }

  /**
   * Widest first.
   * @param {Frame} frame
   */
  childrenOf(frame) {
    if (frame.children) return frame.children;
    const {stacks} = this;
    const {runs} = frame;
    /** @type {Map<number, number[]>} */
    const byRow = new Map();
    /** @type {(node: number, first: number, end: number) => void} */
    const add = (node, first, end) => {
      const known = byRow.get(stacks.rowAt(node));
      if (known) known.push(node, first, end);
      else byRow.set(stacks.rowAt(node), [node, first, end]);
    };
    if (this.isInverted && !frame.parent) stacks.top.forEach((node, at) => add(node, at, at + 1));
    for (let i = 0; i < runs.length; i += 3) {
      const node = runs[i];
      if (this.isInverted) {
        if (stacks.parent[node]) add(stacks.parent[node], runs[i + 1], runs[i + 2]);
        continue;
      }
      for (let child = node + 1; child < stacks.endNode[node]; child = stacks.endNode[child]) {
        add(child, stacks.firstStack[child], stacks.endStack[child]);
      }
    }
    frame.children = [...byRow].map(([row, some]) => this.frameOf(row, frame, some))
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
