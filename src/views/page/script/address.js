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
  zoom: '', // see frames.js
  search: '',
  inverted: '',
  folded: '',
};

/** @typedef {typeof START} State */

let state = START;
let shownAddress = '';
/** @type {((before: State) => void)[]} */
const followers = [];
/** @type {WeakMap<Element, Partial<State>>} */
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
    read[key] = given.get(key) || '';
  }
  read.view = head === 'flame' && hasStacks ? 'flame' : 'source';
  if (read.view === 'source') read.line = head;
  const line = sourceElement(read.line);
  if (!line || !line.closest('article')) read.line = '';
  if (!given.has('fn')) read.fn = ownerOfLine(read.line);
  if (!data.rows[Number(read.fn)]) read.fn = '';
  if (!data.events[Number(read.event)]) read.event = '';
  return read;
}

/** @param {State} next */
function showState(next) {
  const before = state;
  state = next;
  shownAddress = location.hash;
  for (const follow of followers) follow(before);
}

/**
 * A change that names a line also brings it on screen.
 * @param {Partial<State>} changes
 * @param {boolean} isSmall  Whether it is not worth a step of Back.
 */
function go(changes, isSmall = false) {
  const next = {...state, ...changes};
  const address = addressOf(next);
  const changesView = next.view !== state.view;
  const scroll = rememberScroll();
  if (isSmall || address === location.hash) {
    history.replaceState(null, '', address);
  } else if (changes.line) {
    // As a link would, so that the browser too knows the target.
    sourceElement(changes.line);
    shownAddress = address;
    location.hash = address;
  } else {
    history.pushState(null, '', address);
  }
  showState(next);
  if (changes.line) revealLine(isSmall ? null : scroll);
  else if (changesView) returnToView();
  rememberScrollSoon();
}

/**
 * @param {Partial<State>} changes
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function linkTo(changes, className, ...children) {
  const link = make('a', className, ...children);
  link.setAttribute('href', addressOf({...state, ...changes}));
  linkChanges.set(link, changes);
  return link;
}

/**
 * What leads to a line of a row; without a line, it only chooses the row.
 * @param {number} row
 * @param {string} line
 * @returns {Partial<State>}
 */
function toLine(row, line) {
  return line ? {view: 'source', fn: String(row), line} : {view: 'source', fn: String(row)};
}

/** @param {number} row */
function toFunction(row) {
  return toLine(row, data.rows[row].hottest[Number(state.event)] || '');
}

/**
 * Keep a field and a part of the state alike.  A run of typing is one step of Back.
 * @param {HTMLInputElement} input
 * @param {'filter' | 'search'} key
 */
function bindField(input, key) {
  let typedAt = '';
  input.addEventListener('input', () => {
    go({[key]: input.value}, typedAt !== '' && typedAt === location.hash);
    typedAt = location.hash;
  });
  followers.push(() => {
    if (input.value !== state[key]) input.value = state[key];
  });
}

function followAddress() {
  showState(stateOf(location.hash));
  if (history.state) restoreScroll(history.state);
  else if (state.view === 'source' && state.line) revealLine(null);
  else returnToView();
}

function startAddress() {
  history.scrollRestoration = 'manual';
  addEventListener('popstate', () => {
    if (location.hash !== shownAddress) followAddress();
  });
  document.addEventListener('click', event => {
    const link = targetOf(event, 'a');
    const changes = link && linkChanges.get(link);
    if (!changes || isForBrowser(event)) return;
    event.preventDefault();
    go(changes);
  });
  followAddress();
}
