// The marked line of the source.

function markedLine() {
  return sourceElement(state.line);
}

/**
 * The browser only guesses the height of a file that is far from the screen.
 * @param {Element} element
 */
function layOutFileOf(element) {
  const article = element.closest('article');
  if (!article) return;
  refreshFile(article);
  article.classList.add('laid-out');
}

/**
 * @param {HTMLElement} line
 * @param {ScrollPosition | null} before  Where the window was.  It stays if the line was in sight.
 */
function bringIntoSight(line, before = null) {
  layOutFileOf(line);
  for (let at = line.parentElement; at; at = at.parentElement) {
    if (at instanceof HTMLDetailsElement) at.open = true;
  }
  if (before && before.anchor) restoreWindowScroll(before);
  const {top, bottom} = uncoveredSpan();
  const place = (line.getBoundingClientRect().top - top) / (bottom - top);
  if (place < 0.12 || place > 0.75) scrollBy(0, (place - 0.35) * (bottom - top));
  refreshFilesInSight();
}

/** @param {HTMLElement} line */
function focusLine(line) {
  line.tabIndex = -1;
  line.focus({preventScroll: true});
}

/**
 * Bring the marked line on screen, and give it the keys.
 * @param {ScrollPosition | null} before
 */
function revealLine(before) {
  const line = markedLine();
  if (!line) return;
  bringIntoSight(line, before);
  focusLine(line);
}

/**
 * @param {string} line
 * @param {boolean} isSmall
 */
function goToLine(line, isSmall) {
  go({view: 'source', line, fn: ownerOfLine(line) || state.fn}, isSmall);
}

/**
 * @param {number} by
 * @param {string} selector  Of the lines that count.
 */
function stepLine(by, selector) {
  const marked = markedLine();
  staleFiles.forEach(refreshFile);
  const lines = all(marked ? `${selector}, #${marked.id}` : selector, one('main'));
  const next = lines[marked ? lines.indexOf(marked) + by : 0];
  if (next) goToLine(next.id, marked !== null);
}

/** @param {number} by */
function stepToFigures(by) {
  stepLine(by, isRecounted ? '.lines p[id]:has(b)' : '.lines > p[id]:has(b)');
}

/** @param {number} by */
function stepToNeighbour(by) {
  const [file, number] = state.line.split('-');
  const next = `${file}-${Number(number) + by}`;
  if (sourceElement(next)) goToLine(next, true);
}

function focusSource() {
  if (state.view !== 'source') go({view: 'source'});
  if (state.line) revealLine(null);
  else stepToFigures(1);
}

function startSource() {
  const main = one('main');
  main.addEventListener('click', event => {
    const link = targetOf(event, '.lines a');
    if (!link || isForBrowser(event)) return;
    event.preventDefault();
    goToLine(String(link.getAttribute('href')).slice(1), false);
  });
  main.addEventListener('keydown', event => {
    if (event.target !== markedLine()) return;
    dispatchKey(event, {ArrowDown: () => stepToNeighbour(1), ArrowUp: () => stepToNeighbour(-1)});
  });
  followers.push(before => {
    const [old, line] = [document.getElementById(before.line), markedLine()];
    if (old) old.classList.remove('marked');
    if (line) line.classList.add('marked');
  });
}
