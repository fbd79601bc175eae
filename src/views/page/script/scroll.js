// Where the reader is in each step of the history, and in each view.

/**
 * Files are laid out only when they are near, so a position is kept as an element's.
 * @typedef {object} ScrollPosition
 * @property {number} top  Of the window.
 * @property {string} anchor  The id of a line or fold that is on screen, or ''.
 * @property {number} offset  Of the anchor from the window's top.
 * @property {number} table
 * @property {string[]} folds  Those that are open.
 * @property {string} focus  The id of the part of the page that has it, or ''.
 * @property {boolean} seeksLine  Whether the marked line counts, and not where the window was.
 */

/** @type {Record<string, ScrollPosition | undefined>} */
const lastScrollOf = {};
let scrollTimer = 0;

/** Whether the source is beside the table, as layout.css decides. */
function isWide() {
  return innerWidth >= 1100;
}

/** The part of the window's height in which nothing lies over the source or the table. */
function uncoveredSpan() {
  const over = isWide() && !timeline.hidden ? timeline : one('header');
  return {
    top: Math.max(0, over.getBoundingClientRect().bottom),
    bottom: isWide() || callsPane.hidden ? innerHeight : callsPane.getBoundingClientRect().top,
  };
}

function anchorOnScreen() {
  const box = one('main').getBoundingClientRect();
  const {top, bottom} = uncoveredSpan();
  for (let y = top + 50; y < bottom && box.height; y += 30) {
    const found = document.elementFromPoint(box.left + box.width / 2, y);
    const anchor = found && found.closest('.lines p[id], .lines details');
    if (anchor) return anchor;
  }
  return null;
}

/** @param {boolean} seeksLine */
function rememberScroll(seeksLine = false) {
  clearTimeout(scrollTimer);
  const anchor = anchorOnScreen();
  /** @type {ScrollPosition} */
  const position = {
    top: scrollY,
    anchor: anchor ? anchor.id : '',
    offset: anchor ? anchor.getBoundingClientRect().top : 0,
    table: tableScroller.scrollTop,
    folds: [...openFolds],
    focus: document.activeElement?.closest('#rows, #lanes, #frames')?.id || '',
    seeksLine,
  };
  history.replaceState(position, '', shownAddress || null);
  lastScrollOf[state.view] = position;
  return position;
}

function rememberScrollSoon() {
  clearTimeout(scrollTimer);
  scrollTimer = setTimeout(() => rememberScroll(), 150);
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

/**
 * The keys go on from where they were, or else from the marked line.
 * @param {ScrollPosition} position
 */
function restoreStep(position) {
  restoreScroll(position);
  const line = state.view === 'source' && markedLine();
  const stop = position.focus && document.querySelector(`#${position.focus} [tabindex="0"]`);
  if (line && position.seeksLine) revealLine(null);
  else if (stop instanceof HTMLElement) stop.focus({preventScroll: true});
  else if (line) focusLine(line);
  else if (state.view === 'source' && one('main').contains(document.activeElement)) focusTable();
}

function returnToView() {
  const position = lastScrollOf[state.view];
  if (position) restoreScroll(position);
  else if (state.view === 'source' && state.line) revealLine(null);
  else scrollTo(0, 0);
  if (!position) showBlamedLine();
}

function startScroll() {
  document.addEventListener('scroll', rememberScrollSoon, true);
  addEventListener('beforeunload', () => rememberScroll());
}
