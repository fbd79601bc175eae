// The flame graph: its search, and its mouse and keys.

const searchField = /** @type {HTMLInputElement} */ (one('#flame input'));
/** @type {{whole: Stacks, folded: Stacks} | null} */
let unpacked = null;
/** @type {Map<string, Frames>} */
const graphs = new Map();
let drawnFor = '';

/** Only once the stacks are unpacked. */
function currentFrames() {
  const {whole, folded} = /** @type {{whole: Stacks, folded: Stacks}} */ (unpacked);
  const key = [state.inverted, state.folded, state.event].join();
  const frames = graphs.get(key) ||
    new Frames(state.folded ? folded : whole, Boolean(state.inverted), Number(state.event));
  graphs.set(key, frames);
  return frames;
}

/** @param {Stacks} whole */
function markMatches(whole) {
  const isSearching = Boolean(state.search.trim() || state.category);
  const matches = rowMatcher(state.search, state.category);
  const wanted = data.rows.map((row, id) => isSearching && id !== sites[0] && !row.isStandIn &&
    matches(id, () => data.places[row.place][0]));
  flameBox.classList.toggle('searching', isSearching);
  for (const [element, frame] of drawnFrames) {
    element.classList.toggle('match', Boolean(wanted[frame.row]));
  }
  one('#flame output').replaceChildren(
    ...(isSearching ? matchesText(whole, currentFrames(), wanted) : []));
}

function showFlame() {
  if (state.view !== 'flame' || !unpacked) return;
  const key = [state.zoom, state.inverted, state.folded, state.event, innerWidth].join();
  if (key !== drawnFor) {
    scrollTo(0, Math.min(scrollY, one('#flame').offsetTop - one('header').offsetHeight));
    drawFlame(currentFrames());
  }
  drawnFor = key;
  markMatches(unpacked.whole);
  one('#inverted').setAttribute('aria-pressed', String(Boolean(state.inverted)));
  one('#folded').setAttribute('aria-pressed', String(Boolean(state.folded)));
  one('#unzoom').setAttribute('aria-disabled', String(!state.zoom));
}

/** @param {Frame} frame */
function zoomTo(frame) {
  go({zoom: Frames.addressOf(frame)});
}

function zoomOut() {
  const {parent} = unpacked ? currentFrames().find(state.zoom) : {parent: null};
  if (parent) zoomTo(parent);
}

/** @param {'inverted' | 'folded'} key */
function toggleFlame(key) {
  go({[key]: state[key] ? '' : '1', zoom: ''});
}

function focusFlame() {
  if (state.view !== 'flame') go({view: 'flame'});
  for (const stop of all('.frame[tabindex="0"]', flameBox)) stop.focus();
}

function focusWidestMatch() {
  const [widest] = [...drawnFrames].filter(([element]) => element.classList.contains('match'))
    .map(([, frame]) => frame).sort((a, b) => b.size - a.size);
  if (widest) focusFrame(widest);
}

/** @param {KeyboardEvent} event */
function moveInFlame(event) {
  const element = targetOf(event, '.frame');
  const frame = element && drawnFrames.get(element);
  if (!frame) return;
  const drawn = [...drawnFrames.values()];
  const level = drawn.filter(each => each.depth === frame.depth);
  const before = drawn.slice(0, drawn.indexOf(frame)).reverse();
  const next = drawn[drawn.indexOf(frame) + 1];
  const moveTo = (/** @type {Frame | undefined | false} */ other) => () =>
    other && focusFrame(other);
  const site = callSiteOf(currentFrames(), frame);
  const toOwnSource = () => go(frame.parent ? toFunction(frame.row) : {view: 'source'});
  dispatchKey(event, {
    ArrowUp: moveTo(before.find(each => each.depth < frame.depth)),
    ArrowDown: moveTo(next && next.depth > frame.depth && next),
    ArrowLeft: moveTo(level[level.indexOf(frame) - 1]),
    ArrowRight: moveTo(level[level.indexOf(frame) + 1]),
    Enter: () => zoomTo(frame),
    s: () => (site ? go(toLine(site.row, lineOfPlace(site.place))) : toOwnSource()),
    c: () => {
      toOwnSource();
      focusCalls();
    },
  });
}

async function startFlame() {
  if (!data.whole || !data.folded) return;
  flameBox.addEventListener('click', event => {
    const element = targetOf(event, '.frame');
    const frame = element && drawnFrames.get(element);
    if (frame && !targetOf(event, 'a') && !isForBrowser(event)) zoomTo(frame);
  });
  flameBox.addEventListener('focusin', event => {
    const element = /** @type {HTMLElement} */ (targetOf(event, '.frame'));
    makeTabStop(flameBox, element);
    describeFrame(currentFrames(), /** @type {Frame} */ (drawnFrames.get(element)));
  });
  flameBox.addEventListener('keydown', moveInFlame);
  bindField(searchField, 'search');
  searchField.addEventListener('keydown', event => dispatchKey(event, {
    Enter: focusWidestMatch,
    ArrowDown: focusFlame,
  }));
  one('#inverted').addEventListener('click', () => toggleFlame('inverted'));
  one('#folded').addEventListener('click', () => toggleFlame('folded'));
  one('#unzoom').addEventListener('click', () => go({zoom: ''}));
  addEventListener('resize', showFlame);
  followers.push(before => {
    showFlame();
    if (unpacked && before.view !== 'flame' && state.view === 'flame') {
      describeFrame(currentFrames(), currentFrames().find(state.zoom));
    }
  });

  const [whole, folded] = await Promise.all([unpackStacks(data.whole), unpackStacks(data.folded)]);
  unpacked = {whole, folded};
  one('#flame').ariaBusy = null;
  showFlame();
  if (state.view === 'flame' && history.state) restoreScroll(history.state);
}
