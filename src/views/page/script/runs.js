// The stacks that go through a frame, as runs.  In an inverted graph each stack is a run of its
// own, so a click goes through a million: hence flat arrays and plain loops.

/**
 * @param {Int32Array} runs
 * @param {Sums} sums
 * @returns {Cost}
 */
function costOfRuns(runs, sums) {
  let weight = 0;
  let count = 0;
  for (let i = 0; i < runs.length; i += 3) {
    weight += sums.weight[runs[i + 2]] - sums.weight[runs[i + 1]];
    count += sums.count[runs[i + 2]] - sums.count[runs[i + 1]];
  }
  return {weight, count};
}

/**
 * @param {Stacks} stacks
 * @param {Int32Array} runs
 * @param {Float64Array} sizes  Running sums.  What has no size is left out.
 */
function calleeRuns({endNode, firstStack, endStack}, runs, sizes) {
  const found = [];
  for (let i = 0; i < runs.length; i += 3) {
    for (let child = runs[i] + 1; child < endNode[runs[i]]; child = endNode[child]) {
      if (sizes[endStack[child]] === sizes[firstStack[child]]) continue;
      found.push(child, firstStack[child], endStack[child]);
    }
  }
  return new Int32Array(found);
}

/** @param {number} sample */
function isCollecting(sample) {
  return data.categories[samples.category[sample]].effort === 'collector';
}

/**
 * @param {Stacks} stacks
 * @param {Float64Array} sizes
 * @param {boolean} ofCollector  Whether of its samples, or of all the others.
 */
function innermostRuns({top, sample}, sizes, ofCollector) {
  const found = new Int32Array(3 * top.length);
  let end = 0;
  for (let stack = 0; stack < top.length; stack++) {
    if (sizes[stack + 1] === sizes[stack] || isCollecting(sample[stack]) !== ofCollector) continue;
    found[end++] = top[stack];
    found[end++] = stack;
    found[end++] = stack + 1;
  }
  return found.subarray(0, end);
}

/**
 * The node that set the collector off: the one that is charged, or else the collector's caller.
 * @param {Stacks} stacks
 * @param {number} stack
 */
function causeOf(stacks, stack) {
  const charged = samples.charged[stacks.sample[stack]];
  let caller = 0;
  for (let node = stacks.top[stack]; node; node = stacks.parent[node]) {
    if (stacks.rowAt(node) === charged) return node;
    if (categoryOf(stacks.rowAt(node)).effort === 'collector') caller = stacks.parent[node];
  }
  return caller;
}

/**
 * @param {Stacks} stacks
 * @param {Int32Array} runs  Of one stack each.
 */
function causeRuns(stacks, runs) {
  const found = [];
  for (let i = 0; i < runs.length; i += 3) {
    const node = causeOf(stacks, runs[i + 1]);
    if (node) found.push(node, runs[i + 1], runs[i + 2]);
  }
  return new Int32Array(found);
}

/**
 * Neighbours that reach one node become one run.
 * @param {Stacks} stacks
 * @param {Int32Array} runs
 */
function callerRuns({parent}, runs) {
  const found = new Int32Array(runs.length);
  let end = 0;
  for (let i = 0; i < runs.length; i += 3) {
    const caller = parent[runs[i]];
    if (!caller) continue;
    if (!end || found[end - 3] !== caller || found[end - 1] !== runs[i + 1]) {
      found[end] = caller;
      found[end + 1] = runs[i + 1];
      end += 3;
    }
    found[end - 1] = runs[i + 2];
  }
  return found.subarray(0, end);
}

/** For each row: first the length of its runs, and then where the next goes.  Left all zeros. */
const rowCursors = new Int32Array(data.rows.length);

/**
 * @param {Stacks} stacks
 * @param {Int32Array} runs
 * @returns {{row: number, runs: Int32Array}[]}
 */
function splitByRow(stacks, runs) {
  const rows = [];
  for (let i = 0; i < runs.length; i += 3) {
    const row = stacks.rowAt(runs[i]);
    if (!rowCursors[row]) rows.push(row);
    rowCursors[row] += 3;
  }
  const sorted = rows.length > 1 ? new Int32Array(runs.length) : runs;
  const parts = [];
  let start = 0;
  for (const row of rows) {
    const end = start + rowCursors[row];
    parts.push({row, runs: sorted.subarray(start, end)});
    rowCursors[row] = start;
    start = end;
  }
  for (let i = 0; sorted !== runs && i < runs.length; i += 3) {
    const row = stacks.rowAt(runs[i]);
    const at = rowCursors[row];
    sorted[at] = runs[i];
    sorted[at + 1] = runs[i + 1];
    sorted[at + 2] = runs[i + 2];
    rowCursors[row] = at + 3;
  }
  for (const row of rows) rowCursors[row] = 0;
  return parts;
}
