// The table of functions.  Its rows are put in as they are scrolled to, since thousands take a
// browser seconds to lay out.

const ROWS_AT_ONCE = 50;
const tableScroller = one('#functions .scroll');
const tableBody = one('#functions tbody');
const tableTitles = all('#functions th');
const tableRows = all('tr', tableBody);
const tableRowOf = new Map(tableRows.map(row => [String(row.dataset.row), row]));
const filterField = /** @type {HTMLInputElement} */ (one('#functions input'));
let sortedRows = tableRows;
let matchingRows = tableRows;

/** @param {number} count */
function listRowsUpTo(count) {
  const more = matchingRows.slice(tableBody.childElementCount, count);
  for (const row of more) {
    for (const stop of [row, ...all('a', row)]) stop.tabIndex = -1;
    tableBody.append(row);
  }
}

/** @param {number} top */
function scrollTableTo(top) {
  const leastHeight = 20;
  listRowsUpTo(Math.ceil(top / leastHeight) + ROWS_AT_ONCE);
  tableScroller.scrollTop = top;
}

/** @param {HTMLElement} cell */
function numberIn(cell) {
  const exact = cell.getAttribute('style');
  return Number(exact ? exact.slice('--p:'.length) : cell.textContent);
}

/**
 * @param {number} column
 * @param {boolean} isNumeric
 * @param {number} sign
 */
function rowsInOrder(column, isNumeric, sign) {
  const cells = tableRows.map(row => /** @type {HTMLElement} */ (row.children[column]));
  const order = cells.map((_, index) => index);
  if (isNumeric) {
    const numbers = cells.map(numberIn);
    order.sort((a, b) => sign * (numbers[a] - numbers[b]));
  } else {
    const {compare} = new Intl.Collator('en', {numeric: true});
    const texts = cells.map(cell => String(cell.textContent));
    order.sort((a, b) => sign * compare(texts[a], texts[b]));
  }
  return order.map(index => tableRows[index]);
}

function sortRows() {
  const column = tableTitles[Math.abs(Number(state.sort))] ? Math.abs(Number(state.sort)) : 0;
  const isNumeric = tableTitles[column].classList.contains('n');
  const sign = isNumeric === state.sort.startsWith('-') ? 1 : -1;
  sortedRows = state.sort ? rowsInOrder(column, isNumeric, sign) : tableRows;
  for (const title of tableTitles) title.removeAttribute('aria-sort');
  tableTitles[column].setAttribute('aria-sort', sign < 0 ? 'descending' : 'ascending');
}

function filterRows() {
  const isFiltered = Boolean(state.filter.trim() || state.category);
  const matches = rowMatcher(state.filter, state.category);
  matchingRows = sortedRows.filter(row => !isFiltered ||
    matches(Number(row.getAttribute('data-row')), () => String(one('.place', row).textContent)));
  const count = grouped.format(tableRows.length);
  one('#functions output').textContent =
    isFiltered ? `${grouped.format(matchingRows.length)} of ${count} match` : count;
  one('#functions .clear').hidden = !isFiltered;
  tableBody.replaceChildren();
  scrollTableTo(0);
  if (matchingRows.length) makeTabStop(tableBody, matchingRows[0]);
}

/** @param {HTMLElement | undefined} row */
function bringRowOnScreen(row) {
  const index = row ? matchingRows.indexOf(row) : -1;
  if (!row || index < 0) return false;
  listRowsUpTo(index + ROWS_AT_ONCE / 2);
  makeTabStop(tableBody, row);
  // Not scrollIntoView, which would move the window too.
  const [box, frame] = [row.getBoundingClientRect(), tableScroller.getBoundingClientRect()];
  const above = box.top - frame.top - tableTitles[0].offsetHeight;
  tableScroller.scrollTop += above < 0 ? above : Math.max(0, box.bottom - frame.bottom);
  return true;
}

/** @param {HTMLElement | undefined} row */
function focusRow(row) {
  if (row && bringRowOnScreen(row)) row.focus();
}

function focusTable() {
  if (state.view !== 'source') go({view: 'source'});
  const chosen = tableRowOf.get(state.fn);
  if (!matchingRows.length) filterField.focus();
  else focusRow(chosen && matchingRows.includes(chosen) ? chosen : matchingRows[0]);
}

/** @param {State} before */
function followInTable(before) {
  const isFirst = !one('#functions output').textContent;
  if (isFirst || before.sort !== state.sort) sortRows();
  if (isFirst || before.sort !== state.sort || before.filter !== state.filter ||
      before.category !== state.category) {
    filterRows();
  }
  const [old, chosen] = [tableRowOf.get(before.fn), tableRowOf.get(state.fn)];
  if (old) old.classList.remove('chosen');
  if (chosen) chosen.classList.add('chosen');
  // A cold row far down is not worth laying out all those above it.
  const reach = tableBody.childElementCount + ROWS_AT_ONCE;
  const isNear = chosen && matchingRows.indexOf(chosen) < reach;
  if (before.fn !== state.fn && isNear) bringRowOnScreen(chosen);
}

/** @param {number} column */
function sortByColumn(column) {
  const {event} = tableTitles[column].dataset;
  const isTurned = (state.sort || '0') === String(column);
  const sort = isTurned ? `-${column}` : String(column || '');
  go(event ? {sort, event: event === '0' ? '' : event} : {sort});
}

/** @param {MouseEvent} event */
function openClickedRow(event) {
  const row = targetOf(event, 'tr[data-row]');
  if (!row || isForBrowser(event)) return;
  event.preventDefault();
  go(toFunction(Number(row.dataset.row)));
}

/** @param {KeyboardEvent} event */
function moveInTable(event) {
  const row = targetOf(event, 'tr');
  if (!row) return;
  const last = matchingRows.length - 1;
  const step = (/** @type {number} */ by) => () =>
    focusRow(matchingRows[Math.max(0, Math.min(last, matchingRows.indexOf(row) + by))]);
  dispatchKey(event, {
    ArrowDown: step(1), ArrowUp: step(-1), PageDown: step(10), PageUp: step(-10),
    Home: step(-last), End: step(last), Enter: () => go(toFunction(Number(row.dataset.row))),
  });
}

function startTable() {
  tableTitles.forEach((title, column) => {
    title.append(make('button', '', ...title.childNodes));
    title.addEventListener('click', () => sortByColumn(column));
  });
  const most = all('.share', tableBody).map(numberIn).reduce((a, b) => Math.max(a, b), 0.01);
  tableBody.style.setProperty('--most', String(most));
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
  const toFirstRow = () => focusRow(matchingRows[0]);
  filterField.addEventListener('keydown', event =>
    dispatchKey(event, {Enter: toFirstRow, ArrowDown: toFirstRow}));
  one('#functions .clear').addEventListener('click', () => {
    go({filter: '', category: ''});
    filterField.focus();
  });
  followers.push(followInTable);
}
