// The figures of a tally that need whole stacks.  A sample counts once, however deep it recurs.

/** For each node, the nearest above it that has the same row. */
const outerNamesakes = once(() => {
  const {site, endNode} = wholeStacks;
  const outer = new Int32Array(site.length);
  const last = new Int32Array(data.rows.length);
  for (let node = 1; node < site.length; node++) {
    const row = sites[2 * site[node]];
    let above = last[row];
    while (above && endNode[above] <= node) above = outer[above];
    outer[node] = above;
    last[row] = node;
  }
  return outer;
});

/**
 * For each row, the place that its innermost frame was at most often, of those that the page has.
 * @param {Float64Array} innermost  For each site.
 */
function hottestPlaces(innermost) {
  const places = new Int32Array(data.rows.length);
  const most = new Float64Array(data.rows.length);
  innermost.forEach((weight, site) => {
    const [row, place] = [sites[2 * site], sites[2 * site + 1]];
    if (weight <= most[row] || !lineAtPlace[place]) return;
    most[row] = weight;
    places[row] = place;
  });
  return places;
}

/** @param {Tally} tally */
function addUpTotals(tally) {
  const {site, parent, endNode, firstStack, endStack} = wholeStacks;
  const sums = tally.runningSums(wholeStacks).weight;
  const outer = outerNamesakes();
  const rows = tally.charged.map((weight, row) => (data.rows[row].isStandIn ? weight : 0));
  const lines = new Float64Array(lineNumbers.size);
  const isCall = new Uint8Array(lineNumbers.size);
  const countedTo = new Int32Array(lineNumbers.size);
  const innermost = new Float64Array(sites.length / 2);
  for (let node = 1; node < site.length;) {
    const weight = sums[endStack[node]] - sums[firstStack[node]];
    if (!weight) {
      node = endNode[node];
      continue;
    }
    innermost[site[node]] += weight;
    if (outer[node]) innermost[site[outer[node]]] -= weight;
    else rows[sites[2 * site[node]]] += weight;
    const line = lineAtPlace[sites[2 * site[node] + 1]];
    if (node >= countedTo[line]) {
      lines[line] += weight;
      countedTo[line] = endNode[node];
    }
    isCall[lineAtPlace[sites[2 * site[parent[node]] + 1]]] = 1;
    node++;
  }
  return {rows, lines, isCall, hottest: hottestPlaces(innermost)};
}

/**
 * The calls to and from a row, as data.calls has them.
 * @param {Tally} tally
 * @param {number} row
 */
function addUpCalls(tally, row) {
  const {site, parent, endNode, firstStack, endStack} = wholeStacks;
  const sums = tally.runningSums(wholeStacks).weight;
  /** @type {Map<number, {call: number[], countedTo: number}>} */
  const found = new Map();
  for (let node = 1; node < site.length; node++) {
    const from = site[parent[node]];
    const callee = sites[2 * site[node]];
    if ((callee !== row && sites[2 * from] !== row) || !from || !site[node]) continue;
    const weight = sums[endStack[node]] - sums[firstStack[node]];
    if (!weight) continue;
    const key = from * data.rows.length + callee;
    const entry = found.get(key) ||
      {call: [sites[2 * from], callee, sites[2 * from + 1], 0], countedTo: 0};
    if (node < entry.countedTo) continue;
    entry.call[3] += weight;
    entry.countedTo = endNode[node];
    found.set(key, entry);
  }
  return [...found.values()].map(entry => entry.call).sort((a, b) => b[3] - a[3]);
}
