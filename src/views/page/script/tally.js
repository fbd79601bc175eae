// Adds up the samples of one series that a narrowing keeps.  Who is charged, and in which category,
// was decided by analysis/, so the sums are those of mlreport with --time and --thread.

/** @typedef {{weight: Float64Array, count: Float64Array}} Sums */

/** @param {number} length */
function newSums(length) {
  return {weight: new Float64Array(length), count: new Float64Array(length)};
}

class Tally {
  /**
   * @param {number} series
   * @param {Narrowing} narrowing
   */
  constructor(series, narrowing) {
    this.event = series % data.events.length;
    this.kept = keptAmounts(series, narrowing);
    this.total = 0;
    this.count = 0;
    this.charged = new Float64Array(data.rows.length);
    this.waiting = new Float64Array(data.rows.length); // the part of charged
    this.self = newSums(data.rows.length);
    this.lines = newSums(lineNumbers.size);
    this.categories = new Float64Array(data.categories.length);
    /** @type {Map<Stacks, Sums>} */
    this.running = new Map();
    this.totals = once(() => addUpTotals(this));
    this.addUp();
  }

  addUp() {
    const {weight, count} = this.kept;
    const waits = data.categories.map(({effort}) => effort === 'waiting' || effort === 'idle');
    for (let stack = 0; stack < samples.length; stack++) {
      const sample = wholeStacks.sample[stack];
      if (!weight[sample] && !count[sample]) continue;
      const row = wholeStacks.rowAt(wholeStacks.top[stack]);
      this.total += weight[sample];
      this.count += count[sample];
      this.charged[samples.charged[sample]] += weight[sample];
      if (waits[samples.category[sample]]) this.waiting[samples.charged[sample]] += weight[sample];
      this.self.weight[row] += weight[sample];
      this.self.count[row] += count[sample];
      this.lines.weight[samples.line[sample]] += weight[sample];
      this.lines.count[samples.line[sample]] += count[sample];
      this.categories[samples.category[sample]] += weight[sample];
    }
  }

  /**
   * The amounts of the stacks before each, so that those of a run are one subtraction.
   * @param {Stacks} stacks
   */
  runningSums(stacks) {
    const known = this.running.get(stacks);
    if (known) return known;
    const sums = newSums(samples.length + 1);
    for (let stack = 0; stack < samples.length; stack++) {
      sums.weight[stack + 1] = sums.weight[stack] + this.kept.weight[stacks.sample[stack]];
      sums.count[stack + 1] = sums.count[stack] + this.kept.count[stacks.sample[stack]];
    }
    this.running.set(stacks, sums);
    return sums;
  }

  /** @param {(category: Category) => boolean} test */
  weightOfCategories(test) {
    return this.categories
      .reduce((sum, weight, id) => sum + (test(data.categories[id]) ? weight : 0), 0);
  }

  /**
   * What is charged to a row and is outside my own code, by category, hottest first.
   * @param {number} row
   */
  spentBy(row) {
    /** @type {Map<string, number>} */
    const parts = new Map();
    for (let stack = 0; stack < samples.length; stack++) {
      const sample = wholeStacks.sample[stack];
      const weight = samples.charged[sample] === row && this.kept.weight[sample];
      if (!weight || wholeStacks.rowAt(wholeStacks.top[stack]) === row) continue;
      const {name, effort} = data.categories[samples.category[sample]];
      const key = effort === 'collector' ? 'GC' : name;
      parts.set(key, (parts.get(key) || 0) + weight);
    }
    return [...parts].sort((a, b) => b[1] - a[1]);
  }

  /** The samples that are on no line, by function and category, hottest first. */
  unplaced() {
    /** @type {Map<number, {row: number, category: number} & Cost>} */
    const found = new Map();
    for (let stack = 0; stack < samples.length; stack++) {
      const sample = wholeStacks.sample[stack];
      if (samples.line[sample] || !this.kept.weight[sample]) continue;
      const [row, category] = [wholeStacks.rowAt(wholeStacks.top[stack]), samples.category[sample]];
      const key = row * data.categories.length + category;
      const entry = found.get(key) || {row, category, weight: 0, count: 0};
      entry.weight += this.kept.weight[sample];
      entry.count += this.kept.count[sample];
      found.set(key, entry);
    }
    return new Map([...found].sort((a, b) => b[1].weight - a[1].weight));
  }
}

/**
 * The amount of each sample, or 0 if it is of another series or left out.
 * @param {number} series
 * @param {Narrowing} narrowing
 */
function keptAmounts(series, {stretch, runners, hasIdle}) {
  const kept = newSums(samples.length);
  const {firstCost, slice} = samples;
  for (let sample = 0; sample < samples.length; sample++) {
    if (samples.series[sample] !== series || (samples.isIdle[sample] && !hasIdle) ||
        (runners && !runners[samples.runner[sample]])) {
      continue;
    }
    if (!stretch) {
      kept.weight[sample] = samples.weight[sample];
      kept.count[sample] = samples.count[sample];
      continue;
    }
    for (let cost = firstCost[sample]; cost < firstCost[sample + 1]; cost++) {
      if (slice[cost] < stretch.first || slice[cost] >= stretch.end) continue;
      kept.weight[sample] += samples.sliceWeight[cost];
      kept.count[sample] += samples.sliceCount[cost];
    }
  }
  return kept;
}
