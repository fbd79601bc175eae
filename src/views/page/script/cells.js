// The rows of the tables, with the figures of a tally.

/**
 * @typedef {object} Column  Of figures.  table.c describes it in its title's attributes.
 * @property {string} figure  'charged', 'waiting', 'self', 'total' or 'count'.
 * @property {string} [event]  Without one, it is of the chosen event.
 */

/** @param {HTMLElement} table */
function columnsOf(table) {
  return all('th[data-figure]', table).map(title => /** @type {Column} */ ({...title.dataset}));
}

/** @param {Column} column */
function tallyOfColumn({event}) {
  return tallyOf(Number(event ?? state.event));
}

/**
 * The figure of each row.
 * @param {Column} column
 */
function figuresOfColumn(column) {
  const tally = tallyOfColumn(column);
  switch (column.figure) {
  case 'charged': return tally.charged;
  case 'waiting': return tally.waiting;
  case 'total': return tally.totals().rows;
  case 'count': return tally.self.count;
  default: return tally.self.weight;
  }
}

/**
 * @param {Column} column
 * @param {number} amount
 */
function figureCell(column, amount) {
  if (column.figure === 'count') return make('td', 'n', String(amount));
  const tally = tallyOfColumn(column);
  const cell = make('td', amount ? 'n share' : 'n share zero', figureText(amount, tally));
  cell.style.setProperty('--p', String(percentOf(amount, tally.total)));
  cell.title = `${shareText(amount, tally.total)}, ${weightText(amount, tally.event)}`;
  return cell;
}

/**
 * As page_add_function_cells ends a row.
 * @param {number} row
 * @param {Category} category
 * @param {HTMLElement[]} figures
 */
function rowElement(row, {name, color}, figures) {
  const {name: label, hottest} = data.rows[row];
  const line = hottest.find(Boolean);
  const link = line ? make('a', '', label) : label;
  if (typeof link !== 'string') link.setAttribute('href', `#${line}`);
  const category = make('td', `category c${color}`, make('span', '', name));
  category.title = name;
  const element = make('tr', '', ...figures, make('td', 'name', link),
    make('td', 'place', whereOf(row)), category);
  element.dataset.row = String(row);
  return element;
}

function showUnplaced() {
  const mostRows = 100;
  const columns = columnsOf(one('#unplaced'));
  const lists = columns.map(column => tallyOfColumn(column).unplaced());
  const keyed = new Map([tallyOf().unplaced(), ...lists].flatMap(list => [...list]));
  /** @param {number[]} keys */
  const cellsOf = keys => columns.map((column, at) => figureCell(column, keys.reduce((sum, key) =>
    sum + (lists[at].get(key)?.[column.figure === 'count' ? 'count' : 'weight'] || 0), 0)));
  const rows = [...keyed].slice(0, mostRows)
    .map(([key, {row, category}]) => rowElement(row, data.categories[category], cellsOf([key])));
  const rest = [...keyed.keys()].slice(mostRows);
  if (rest.length) {
    rows.push(make('tr', '', ...cellsOf(rest), make('td', '', `${rest.length} colder functions`)));
  }
  one('#unplaced tbody').replaceChildren(...rows);
}
