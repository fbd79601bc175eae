// Where the reader is in each step of the history, and in each view.

/**
 * Files are laid out only when they are near, so a position is kept as an element's.
 * @typedef {object} ScrollPosition
 * @property {number} top  Of the window.
 * @property {string} anchor  The id of a line or fold that is on screen, or ''.
 * @property {number} offset  Of the anchor from the window's top.
 * @property {number} table
 * @property {string[]} folds  Those that are open.
 */

/** @type {Record<string, ScrollPosition | undefined>} */
const lastScrollOf = {};
let scrollTimer = 0;

function anchorOnScreen() {
  const box = one('main').getBoundingClientRect();
  for (let y = innerHeight / 4; y < innerHeight && box.height; y += 30) {
    const found = document.elementFromPoint(box.left + box.width / 2, y);
    const anchor = found && found.closest('.lines p[id], .lines details');
    if (anchor) return anchor;
  }
  return null;
}

function rememberScroll() {
  clearTimeout(scrollTimer);
  const anchor = anchorOnScreen();
  /** @type {ScrollPosition} */
  const position = {
    top: scrollY,
    anchor: anchor ? anchor.id : '',
    offset: anchor ? anchor.getBoundingClientRect().top : 0,
    table: tableScroller.scrollTop,
    folds: [...openFolds],
  };
  history.replaceState(position, '');
  lastScrollOf[state.view] = position;
  return position;
}

function rememberScrollSoon() {
  clearTimeout(scrollTimer);
  scrollTimer = setTimeout(rememberScroll, 150);
}

/** @param {ScrollPosition} position */
function restoreWindowScroll(position) {
  const anchor = sourceElement(position.anchor);
  if (!anchor) {
    scrollTo(0, position.top);
    return;
  }
  layOutFileOf(anchor);
  scrollBy(0, anchor.getBoundingClientRect().top - position.offset);
}

/** @param {ScrollPosition} position */
function restoreScroll(position) {
  for (const id of position.folds) {
    const fold = document.getElementById(id);
    if (fold && fold.toggleAttribute('open', true)) unpackFold(fold);
  }
  scrollTableTo(position.table);
  restoreWindowScroll(position);
}

function returnToView() {
  const position = lastScrollOf[state.view];
  if (position) restoreScroll(position);
  else if (state.view === 'source' && state.line) revealLine(null);
  else scrollTo(0, 0);
}

function startScroll() {
  document.addEventListener('scroll', rememberScrollSoon, true);
  addEventListener('beforeunload', rememberScroll);
}
