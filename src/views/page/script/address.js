// The page's state, which the address holds whole: #flame&zoom=12.3 or #f1-40&filter=parse.
// Every change goes through go(), and every view follows the state.

const START = {
  view: 'source',
  line: '', // the id of an element of the source
  fn: '', // the chosen row
  filter: '',
  category: '',
  sort: '', // a column, with '-' before it for the other way round
  event: '',
  time: '', // as --time takes it
  lane: '', // the keys of lanes, with commas between them
  idle: '',
  open: '', // the fold that was last opened
  zoom: '', // see zoom.js
  callers: '',
  search: '',
  inverted: '',
  folded: data.startsFolded ? '1' : '',
};

/**
 * @typedef {typeof START} State
 * @typedef {Partial<State> | (() => Partial<State>)} Changes  A function, if finding them is slow.
 */

let state = START;
let shownAddress = '';
/** The address and the key of the last change of a run, such as typing. */
let runEnd = '';
/** @type {((before: State) => void)[]} */
const followers = [];
/** @type {WeakMap<Element, Changes>} */
const linkChanges = new WeakMap();

/** @param {State} wanted */
function addressOf(wanted) {
  const isFlame = wanted.view === 'flame';
  const implied = {...START, view: wanted.view, fn: ownerOfLine(wanted.line)};
  if (!isFlame) implied.line = wanted.line;
  const parts = Object.entries(wanted)
    .filter(([key, value]) => value !== implied[/** @type {keyof State} */ (key)]);
  const rest = new URLSearchParams(parts).toString();
  return `#${isFlame ? 'flame' : wanted.line || 'source'}${rest && '&'}${rest}`;
}

/**
 * What the page does not have is dropped, since the address may be of another recording's page.
 * @param {string} address
 * @returns {State}
 */
function stateOf(address) {
  const head = address.slice(1).split('&')[0];
  const given = new URLSearchParams(address.slice(1 + head.length));
  const read = {...START};
  for (const key of /** @type {(keyof State)[]} */ (Object.keys(START))) {
    read[key] = given.get(key) ?? START[key];
  }
  read.view = head === 'flame' && hasStacks ? 'flame' : 'source';
  if (read.view === 'source') read.line = head;
  const line = sourceElement(read.line);
  if (!line || !line.closest('article')) read.line = '';
  if (!given.has('fn')) read.fn = ownerOfLine(read.line);
  if (!/^\d+$/.test(read.fn) || Number(read.fn) >= GAP_ROW) read.fn = '';
  if (!Number(read.event) || !data.events[Number(read.event)]) read.event = '';
  if (!all('[data-shares]').map(categoryKeyOf).includes(read.category)) read.category = '';
  const stretch = outerLanes().length ? stretchOf(read.time) : null;
  read.time = stretch ? stretchText(stretch) : '';
  read.lane = chosenLanes(read.lane).map(lane => lane.key).join();
  if (!hasIdleSamples()) read.idle = '';
  if (!hasStacks) read.zoom = read.callers = '';
  return read;
}

/** @param {State} next */
function showState(next) {
  const before = state;
  state = next;
  for (const follow of followers) follow(before);
}

/** @type {number[]} */
let recentChanges = [];

/**
 * Browsers refuse more than 200 changes in ten seconds, which a key that is held down would make.
 * rememberScroll writes the address when it is let go.
 */
function mayChangeAddress() {
  const [most, span] = [100, 10000];
  recentChanges = recentChanges.filter(time => time > performance.now() - span);
  return recentChanges.length < most && recentChanges.push(performance.now()) > 0;
}

/**
 * A change that names a line also brings it on screen.
 * @param {Partial<State>} changes
 * @param {boolean} isSmall  Whether it is not worth a step of Back.
 */
function go(changes, isSmall = false) {
  const next = {...state, ...(changes.line ? {open: ''} : {}), ...changes};
  const address = addressOf(next);
  const changesView = next.view !== state.view;
  const scroll = isSmall ? null : rememberScroll(Boolean(changes.open));
  const isSame = address === shownAddress;
  shownAddress = address;
  if (isSmall || isSame) {
    if (mayChangeAddress()) history.replaceState(null, '', address);
  } else if (changes.line) {
    // As a link would, so that the browser too knows the target.
    sourceElement(changes.line);
    location.hash = address;
  } else {
    history.pushState(null, '', address);
  }
  showState(next);
  if (changes.line) revealLine(scroll);
  else if (changesView) returnToView();
  rememberScrollSoon();
}

/**
 * A run of changes to one part of the state is one step of Back.
 * @param {keyof State} key
 * @param {string} value
 */
function goInRun(key, value) {
  go({[key]: value}, runEnd === shownAddress + key);
  runEnd = shownAddress + key;
}

/**
 * @param {Changes} changes
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function linkTo(changes, className, ...children) {
  const link = make('a', className, ...children);
  link.setAttribute('href', '#');
  linkChanges.set(link, changes);
  return link;
}

/**
 * Give a link the address that it leads to now, before the reader can copy it or follow it.
 * @param {Event} event
 */
function aimLink(event) {
  const link = targetOf(event, 'a');
  const row = link && targetOf(event, 'tr[data-row]');
  const given = row ? toFunction(Number(row.dataset.row)) : link && linkChanges.get(link);
  const changes = typeof given === 'function' ? given() : given;
  if (link && changes) link.setAttribute('href', addressOf({...state, ...changes}));
  return changes;
}

/**
 * What leads to a line of a row; without a line, it only chooses the row.
 * @param {number} row
 * @param {string} line
 * @returns {Partial<State>}
 */
function toLine(row, line) {
  return {view: 'source', fn: String(row), line};
}

/** @param {number} row */
function hottestLineOf(row) {
  const {hottest} = data.rows[row];
  return (isRecounted && lineOfPlace(tallyOf().totals().hottest[row])) ||
    hottest[Number(state.event)] || '';
}

/** @param {number} row */
function toFunction(row) {
  return toLine(row, hottestLineOf(row));
}

/**
 * Keep a field and a part of the state alike.
 * @param {HTMLInputElement} input
 * @param {'filter' | 'search'} key
 */
function bindField(input, key) {
  input.addEventListener('input', () => goInRun(key, input.value));
  followers.push(() => {
    if (input.value !== state[key]) input.value = state[key];
  });
}

function followAddress() {
  shownAddress = location.hash;
  showState(stateOf(location.hash));
  runEnd = '';
  if (history.state) restoreStep(history.state);
  else if (state.view === 'source' && state.line) revealLine(null);
  else returnToView();
}

function startAddress() {
  history.scrollRestoration = 'manual';
  addEventListener('popstate', () => {
    if (location.hash !== shownAddress) followAddress();
  });
  document.addEventListener('click', event => {
    const changes = !event.defaultPrevented && aimLink(event);
    if (!changes || isForBrowser(event)) return;
    event.preventDefault();
    // By the second click of a double click, another link is under the mouse.
    if (event.detail < 2 || targetOf(event, '#views')) go(changes);
  });
  for (const type of ['pointerover', 'focusin']) document.addEventListener(type, aimLink);
  followAddress();
}
