// The flame graph: its frames as elements, its search, and its mouse and keys.

const FLAME_LIMITS = {pixels: 4, depth: 100, count: 1200, ancestors: 6};
/** The least widths in pixels at which a frame shows its amount, and the place of its call. */
const ROOM_FOR = {amount: data.hasBase ? 90 : 60, site: 190, character: 7.3};
const flameBox = one('#frames');
const searchField = /** @type {HTMLInputElement} */ (one('#flame input'));
/** @type {{whole: Stacks, folded: Stacks} | null} */
let unpacked = null;
/** @type {Map<string, Frames>} */
const graphs = new Map();
/** @type {Map<HTMLElement, Frame>} */
const drawnFrames = new Map();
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

/**
 * @param {Frames} frames
 * @param {Frame} frame
 */
function frameClass(frames, frame) {
  const color = frame.parent ? colorClassOf(frame.row) : 'c10';
  if (!frames.compares) return color;
  const kind = changeClass(frame.now, frame.base);
  const ratio = Math.abs(frame.now.weight - frame.base.weight) / frame.size;
  return `${color} compared ${kind === 'noise' ? 'unchanged' : kind + (ratio > 1 / 3 ? 4 : 3)}`;
}

/**
 * @param {Frames} frames
 * @param {Frame} frame
 * @param {{left: number, width: number, level: number, pixels: number}} box
 */
function drawFrame(frames, frame, {left, width, level, pixels}) {
  const name = frameName(frame);
  const element = make('div', `frame ${frameClass(frames, frame)}`, make('span', 'label', name));
  const room = width * pixels - name.length * ROOM_FOR.character;
  if (room > ROOM_FOR.amount) {
    element.append(frames.compares ? changeElement(frame.now, frame.base)
      : make('span', 'amount', shareText(frame.now.weight, frames.root.now.weight)));
  }
  const site = room > ROOM_FOR.site && callSiteOf(frames, frame);
  if (site) {
    const [label] = data.places[site.place];
    const link = linkTo(toLine(site.row, lineOfPlace(site.place)), 'site', label);
    link.title = 'The line that made the call';
    link.tabIndex = -1;
    element.append(link);
  }
  element.style.cssText = `left:${100 * left}%;width:${100 * width}%;--level:${level}`;
  element.title = `${name}: ${frameAmount(frames, frame)}`;
  element.tabIndex = -1;
  element.setAttribute('role', 'treeitem');
  element.setAttribute('aria-level', String(frame.depth + 1));
  drawnFrames.set(element, frame);
  return element;
}

/** @param {Frame} frame */
function elementOfFrame(frame) {
  return [...drawnFrames.keys()].find(element => drawnFrames.get(element) === frame);
}

/**
 * The root and the nearest callers of a frame, outermost first.
 * @param {Frame} frame
 */
function ancestorsOf(frame) {
  const found = [];
  for (let at = frame.parent; at; at = at.parent) {
    if (!at.parent || found.length < FLAME_LIMITS.ancestors) found.unshift(at);
  }
  return found;
}

function drawFlame() {
  const frames = currentFrames();
  const pixels = flameBox.clientWidth;
  const zoomed = frames.find(state.zoom);
  const above = ancestorsOf(zoomed);
  const boxes = frames.layOut(zoomed, {...FLAME_LIMITS, width: FLAME_LIMITS.pixels / pixels});
  const hadFocus = flameBox.contains(document.activeElement);
  const depth = Math.max(...boxes.map(box => box.frame.depth - zoomed.depth));
  drawnFrames.clear();
  const elements = above.map((frame, level) =>
    drawFrame(frames, frame, {left: 0, width: 1, level, pixels}));
  for (const element of elements) element.classList.add('above');
  if (zoomed.depth > above.length) {
    elements[0].append(make('span', 'amount', `then ${zoomed.depth - above.length} more frames`));
  }
  for (const {frame, left} of boxes) {
    const level = above.length + frame.depth - zoomed.depth;
    elements.push(drawFrame(frames, frame, {left, width: frame.size / zoomed.size, level, pixels}));
  }
  elements[above.length].tabIndex = 0;
  flameBox.replaceChildren(...elements);
  flameBox.style.setProperty('--levels', String(above.length + depth + 1));
  one('#flame-note').textContent = flameNote(frames, depth >= FLAME_LIMITS.depth);
  describeFrame(frames, zoomed);
  if (hadFocus) elements[above.length].focus({preventScroll: true});
}

/** @param {Stacks} whole */
function markMatches(whole) {
  const isSearching = Boolean(state.search.trim() || state.category);
  const matches = rowMatcher(state.search, state.category);
  const wanted = data.rows.map(() => false);
  for (let i = 2; isSearching && i < sites.length; i += 2) {
    const row = sites[i];
    wanted[row] = wanted[row] || matches(row, data.places[data.rows[row].place][0]);
  }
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
  if (key !== drawnFor) drawFlame();
  drawnFor = key;
  markMatches(unpacked.whole);
  one('#inverted').setAttribute('aria-pressed', String(Boolean(state.inverted)));
  one('#folded').setAttribute('aria-pressed', String(Boolean(state.folded)));
  one('#unzoom').setAttribute('aria-disabled', String(!state.zoom));
}

/** @param {Frame} frame */
function zoomTo(frame) {
  go({zoom: Frames.addressOf(frame)});
  scrollTo(0, Math.min(scrollY, one('#flame').offsetTop - one('header').offsetHeight));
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

/** @param {KeyboardEvent} event */
function moveInFlame(event) {
  const element = targetOf(event, '.frame');
  const frame = element && drawnFrames.get(element);
  if (!frame) return;
  const drawn = [...drawnFrames.values()];
  const level = drawn.filter(each => each.depth === frame.depth);
  const before = drawn.slice(0, drawn.indexOf(frame)).reverse();
  const next = drawn[drawn.indexOf(frame) + 1];
  const moveTo = (/** @type {Frame | undefined | false} */ other) => () => {
    const found = other && elementOfFrame(other);
    if (found) found.focus();
  };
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
    Enter: () => (all('.match', flameBox)[0] || searchField).focus(),
    ArrowDown: focusFlame,
  }));
  one('#inverted').addEventListener('click', () => toggleFlame('inverted'));
  one('#folded').addEventListener('click', () => toggleFlame('folded'));
  one('#unzoom').addEventListener('click', () => go({zoom: ''}));
  addEventListener('resize', showFlame);
  followers.push(showFlame);

  const [whole, folded] = await Promise.all([unpackStacks(data.whole), unpackStacks(data.folded)]);
  unpacked = {whole, folded};
  showFlame();
  if (state.view === 'flame' && history.state) restoreScroll(history.state);
  one('#flame').removeAttribute('aria-busy');
}
