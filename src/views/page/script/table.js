// The table of functions.  Its rows are put in as they are scrolled to, since thousands take a
// browser seconds to lay out.

const ROWS_AT_ONCE = 40;
const tableScroller = one('#functions .scroll');
const filterField = /** @type {HTMLInputElement} */ (one('#functions input'));
/** @type {number[]} */
let sortedRows = [];
/** @type {number[]} */
let matchingRows = [];

/** @param {number} count */
function listRowsUpTo(count) {
  const figures = isRecounted ? tableColumns.map(figuresOfColumn) : [];
  for (const row of matchingRows.slice(tableBody.childElementCount, count)) {
    const element = (!isRecounted && markedUpRows.get(row)) || rowElement(row, categoryOf(row),
      tableColumns.map((column, at) => figureCell(column, figures[at][row])));
    for (const stop of [element, ...all('a', element)]) stop.tabIndex = -1;
    element.classList.toggle('chosen', String(row) === state.fn);
    tableBody.append(element);
  }
}

/** @param {number} top */
function scrollTableTo(top) {
  const leastHeight = 20;
  listRowsUpTo(Math.ceil(top / leastHeight) + ROWS_AT_ONCE);
  tableScroller.scrollTop = top;
}

/** @param {number} index  In the matching rows. */
function listedRow(index) {
  return /** @type {HTMLElement | undefined} */ (tableBody.children[index]);
}

function chosenIndex() {
  return state.fn ? matchingRows.indexOf(Number(state.fn)) : -1;
}

function filterRows() {
  const isFiltered = Boolean(state.filter.trim() || state.category);
  const hadFocus = tableBody.contains(document.activeElement);
  const matches = matchRows(state.filter);
  matchingRows = sortedRows.filter(row => matches[row]);
  const count = grouped.format(sortedRows.length);
  one('#functions output').textContent =
    isFiltered ? `${grouped.format(matchingRows.length)} of ${count} match` : count;
  one('#functions .clear').hidden = !isFiltered;
  for (const rest of all('#functions tfoot')) rest.hidden = isRecounted || isFiltered;
  tableBody.replaceChildren();
  listRowsUpTo(ROWS_AT_ONCE);
  tableScroller.scrollTop = 0;
  const first = listedRow(0);
  if (first) makeTabStop(tableBody, first);
  if (hadFocus && state.view === 'source') focusTable();
}

/** @param {number} index */
function bringRowOnScreen(index) {
  listRowsUpTo(index + ROWS_AT_ONCE / 2);
  const row = listedRow(index);
  if (!row) return null;
  makeTabStop(tableBody, row);
  // Not scrollIntoView, which would move the window too.
  const [box, frame] = [row.getBoundingClientRect(), tableScroller.getBoundingClientRect()];
  const above = box.top - frame.top - tableTitles[0].offsetHeight;
  tableScroller.scrollTop += above < 0 ? above : Math.max(0, box.bottom - frame.bottom);
  return row;
}

/** @param {number} index */
function focusRow(index) {
  const row = bringRowOnScreen(index);
  if (!row) return;
  row.focus({preventScroll: true});
  if (isWide()) return;
  // The header and the callers' pane lie over the page.
  const {top, bottom} = row.getBoundingClientRect();
  const free = uncoveredSpan();
  scrollBy(0, top < free.top ? top - free.top : Math.max(0, bottom - free.bottom));
}

function focusTable() {
  if (state.view !== 'source') go({view: 'source'});
  if (matchingRows.length) focusRow(Math.max(0, chosenIndex()));
  else filterField.focus();
}

/** @type {Partial<State>} What the table shows.  It lags behind while the table is hidden. */
let tableState = {};

/** @param {State} before */
function followInTable(before) {
  if (countsOthers(before)) tableState = {};
  if (state.view !== 'source') return;
  const isResorted = tableState.sort !== state.sort;
  if (isResorted) sortedRows = rowsInOrder();
  const isRelisted = isResorted || tableState.filter !== state.filter ||
    tableState.category !== state.category;
  if (isRelisted) filterRows();
  for (const old of all('.chosen', tableBody)) old.classList.remove('chosen');
  const index = chosenIndex();
  // A cold row far down is not worth laying out all those above it.
  const isNear = index >= 0 && index < tableBody.childElementCount + ROWS_AT_ONCE;
  if (isNear && tableState.fn !== state.fn) bringRowOnScreen(index);
  listedRow(index)?.classList.add('chosen');
  tableState = state;
}

/** @param {MouseEvent} event */
function openClickedRow(event) {
  const row = targetOf(event, 'tr[data-row]');
  if (!row || isForBrowser(event)) return;
  event.preventDefault();
  if (event.detail < 2) go(toFunction(Number(row.dataset.row)));
}

/** @param {KeyboardEvent} event */
function moveInTable(event) {
  const row = targetOf(event, 'tr');
  if (!row) return;
  const [last, id] = [matchingRows.length - 1, Number(row.dataset.row)];
  const step = (/** @type {number} */ by) => () =>
    focusRow(Math.max(0, Math.min(last, matchingRows.indexOf(id) + by)));
  dispatchKey(event, {
    ArrowDown: step(1), ArrowUp: step(-1), PageDown: step(10), PageUp: step(-10),
    Home: step(-last), End: step(last), Enter: () => go(toFunction(id)),
  });
}

function startTable() {
  tableTitles.forEach((title, column) => {
    title.append(make('button', '', ...title.childNodes));
    title.addEventListener('click', () => sortByColumn(column));
  });
  tableBody.replaceChildren();
  for (const body of all('tbody')) body.addEventListener('click', openClickedRow);
  tableBody.addEventListener('keydown', moveInTable);
  tableScroller.addEventListener('scroll', () => {
    const {scrollTop, scrollHeight, clientHeight} = tableScroller;
    if (scrollTop + 2 * clientHeight > scrollHeight) {
      listRowsUpTo(tableBody.childElementCount + ROWS_AT_ONCE);
    }
  });

  filterField.hidden = false;
  bindField(filterField, 'filter');
  const toFirstRow = () => focusRow(0);
  filterField.addEventListener('keydown', event =>
    dispatchKey(event, {Enter: toFirstRow, ArrowDown: toFirstRow}));
  one('#functions .clear').addEventListener('click', () => {
    go({filter: '', category: ''});
    filterField.focus();
  });
  followers.push(followInTable);
}
