// The flame graph's search: it marks what matches and what hides a match, and goes there.

const searchField = /** @type {HTMLInputElement} */ (one('#flame input'));

/** For each row, whether its frames match. */
function wantedRows() {
  const matches = matchRows(state.search);
  // A stand-in has no frames, so those of its category answer for it.
  const stoodFor = new Set(data.rows.flatMap((row, id) =>
    (row.isStandIn && matches[id] && /^"?</.test(state.search.trim()) ? row.category : [])));
  return data.rows.map((row, id) => (row.isStandIn ? id === COLLECTOR_ROW && matches[id]
    : matches[id] || stoodFor.has(row.category)));
}

/**
 * For each node, whether a wanted row lies beyond it, in the direction that the graph grows.
 * @param {Frames} frames
 * @param {boolean[]} wanted
 */
function nodesThatLead({stacks, sizes, isInverted}, wanted) {
  const {site, parent, firstStack, endStack} = stacks;
  const leads = new Uint8Array(site.length);
  const isWanted = new Uint8Array(sites.length / 2).map((_, at) => Number(wanted[sites[2 * at]]));
  for (let node = 1; node < site.length; node++) {
    if (isInverted) {
      leads[node] = leads[parent[node]] | isWanted[site[parent[node]]];
    } else if (isWanted[site[node]] && sizes[endStack[node]] > sizes[firstStack[node]]) {
      for (let at = parent[node]; !leads[at]; at = parent[at]) leads[at] = 1;
    }
  }
  return leads;
}

/**
 * The drawn frames that have a match under them, of which nothing more is drawn; and those on the
 * way to them or to a match.
 * @param {Frames} frames
 * @param {boolean[]} wanted
 */
function framesThatHide(frames, wanted) {
  const leads = nodesThatLead(frames, wanted);
  const holdsMatch = (/** @type {Frame} */ {row, runs}) => {
    for (let i = 0; i < runs.length; i += 3) {
      const isInside = row === COLLECTOR_ROW && wanted[frames.stacks.rowAt(runs[i])];
      if (leads[runs[i]] || isInside) return true;
    }
    return false;
  };
  const [hiding, passing] = [new Set(), new Set()];
  for (const frame of [...drawnFrames.values()].reverse()) {
    if (!passing.has(frame) && !wanted[frame.row] && holdsMatch(frame)) hiding.add(frame);
    if (!hiding.has(frame) && !wanted[frame.row]) continue;
    for (let at = frame.parent; at && !passing.has(at); at = at.parent) passing.add(at);
  }
  return {hiding, passing};
}

/**
 * @param {Frames} frames
 * @param {boolean[]} wanted
 */
function matchesText(frames, wanted) {
  const {tally} = frames;
  if (!state.search.trim()) {
    // The figure that was clicked.  What the category's functions call may be in another.
    const own = one('.part', one('#categories [aria-pressed=true]').parentElement || document);
    return [`${chosenCategoryName()}: ${own.textContent} of the profile`];
  }
  // Not the folded stacks, which lack what was only within a recursion.
  const runs = wholeStacks.outermostRuns(wanted);
  const now = costOfRuns(runs, tally.runningSums(wholeStacks));
  const count = wanted.filter(Boolean).length;
  const within = state.category && ` in ${chosenCategoryName()}`;
  const text = count === 1 ? `1 function${within} matches` : `${count} functions${within} match`;
  const share = `${text}: ${figureText(now.weight, tally)} of the profile`;
  if (!frames.compares) return [share];
  const base = costOfRuns(runs, tallyOf(data.events.length).runningSums(wholeStacks));
  return [`${share} `, changeElement(now.weight, base.weight, changeClass(now, base))];
}

/**
 * A function's whole name goes to that function, though it is also part of other names.
 * @param {boolean[]} wanted
 */
function bestMatches(wanted) {
  const text = state.search.trim().toLowerCase();
  const whole = wanted.map((is, row) => is && data.rows[row].name.toLowerCase() === text);
  return whole.includes(true) ? whole : wanted;
}

/**
 * @param {boolean[]} wanted
 * @returns {Frame | undefined}
 */
function widestDrawn(wanted) {
  return [...drawnFrames.values()].filter(frame => wanted[frame.row])
    .sort((a, b) => b.size - a.size)[0];
}

/**
 * What brings a match into the graph, or null if no sample that is kept has one.
 * @param {boolean[]} wanted
 * @returns {Partial<State> | null}
 */
function wayToMatch(wanted) {
  for (const folded of state.folded ? [state.folded, ''] : ['']) {
    const zoom = uprightFrames(folded).addressOfWidest(wanted);
    if (zoom) return {folded, zoom, callers: ''};
  }
  return null;
}

function markMatches() {
  const isSearching = Boolean(state.search.trim() || state.category);
  const frames = currentFrames();
  const wanted = isSearching ? wantedRows() : [];
  // A category is everywhere, so what hides it is only marked when none of it is drawn.
  const seeks = wanted.includes(true) && (state.search.trim() || !widestDrawn(wanted));
  const {hiding, passing} =
    seeks ? framesThatHide(frames, wanted) : {hiding: new Set(), passing: new Set()};
  const way = seeks && !widestDrawn(wanted) ? wayToMatch(wanted) : null;
  if (way && !hiding.size) hiding.add(frames.root);
  flameBox.classList.toggle('searching', isSearching);
  for (const [element, frame] of drawnFrames) {
    element.classList.toggle('match', Boolean(wanted[frame.row]));
    element.classList.toggle('hides', hiding.has(frame));
    element.classList.toggle('leads', Boolean(way) && passing.has(frame));
    element.classList.toggle('chosen', String(frame.row) === state.fn);
  }
  const output = one('#flame output');
  output.replaceChildren(...(isSearching ? matchesText(frames, wanted) : []));
  if (way) {
    output.append(' ', linkTo(way, 'to-match', way.folded === state.folded
      ? 'Not drawn here: Enter goes there' : 'Within a recursion: Enter unfolds it'));
  }
}

function goToMatch() {
  if (!state.search.trim() && !state.category) return;
  const wanted = bestMatches(wantedRows());
  const way = !widestDrawn(wanted) && wayToMatch(wanted);
  if (way) go(way);
  const frame = widestDrawn(wanted);
  if (frame) focusFrame(frame);
}
