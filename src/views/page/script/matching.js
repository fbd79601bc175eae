// Which functions a text in the filter or the search, and a chosen category, stand for.

/** What mlreport prints before a name: "12.3%", "960 MB", "+35 ms~" or "± 14 ms". */
const LEADING_FIGURES = /^(?:(?:\u00b1 )?[-+]?[\d.,]+(?:%| ms| s| [KMGT]?B)?~?\s+)+/;
const NAME_AND_PLACE = /^(.+?)\s+\[(?:.*\/)?([^/]+:\d+)\]/;

/** @typedef {(row: number) => boolean} RowTest */

/**
 * The tests of a whole name, from the strictest.  Its outer modules may be left out.
 * @param {string} name
 * @returns {RowTest[]}
 */
function wholeNameTests(name) {
  const lower = name.toLowerCase();
  return [
    row => data.rows[row].name === name,
    row => data.rows[row].name.toLowerCase() === lower,
    row => data.rows[row].name.toLowerCase().endsWith(`.${lower}`),
  ];
}

/**
 * The ways to read a text, in the order in which they are tried.
 * @param {string} text  Part of a name or place, in any case; or several, with '|' between them;
 *     or a whole name, in quotes or as a row of mlreport has it.
 * @returns {RowTest[]}
 */
function readingsOf(text) {
  /** @type {(parts: string[]) => RowTest} */
  const holdsOneOf = parts => row => {
    const label = `${data.rows[row].name} ${whereOf(row)}`.toLowerCase();
    return parts.some(part => label.includes(part));
  };
  const quoted = /^"(.+)"$/.exec(text);
  const pasted = (quoted ? quoted[1] : text).replace(LEADING_FIGURES, '');
  const [, name, place] = NAME_AND_PLACE.exec(pasted) || ['', pasted.split(/\s\s/)[0], ''];
  const tests = wholeNameTests(name);
  if (place) tests.unshift(row => data.rows[row].name === name && whereOf(row) === place);
  if (quoted || place) return tests;
  const lower = text.toLowerCase().replace(/^"/, '');
  // An operator's name may have a '|' of its own.
  const parts = /\(.*\|.*\)/.test(lower) ? [] : lower.split('|').map(part => part.trim());
  return [holdsOneOf(parts.filter(Boolean)), holdsOneOf([lower]), ...tests];
}

/** @param {Category} category */
function isChosenCategory({name, effort}) {
  return state.category === WHOLE_COLLECTOR ? effort === 'collector' : state.category === name;
}

function chosenCategoryName() {
  return state.category === WHOLE_COLLECTOR ? 'GC as a whole' : state.category;
}

/**
 * For each row, whether it is of the chosen category and matches a text.  Either may be empty.
 * @param {string} text
 */
function matchRows(text) {
  let found = data.rows.map(() => true);
  for (const test of text.trim() ? readingsOf(text.trim()) : []) {
    found = data.rows.map((_, row) => row < GAP_ROW && test(row));
    if (found.includes(true)) break;
  }
  return found.map((is, row) => is && (!state.category || isChosenCategory(categoryOf(row))));
}

/**
 * A text that finds this row, and none of its namesakes.
 * @param {number} row
 */
function searchFor(row) {
  const {name, place} = data.rows[row];
  return place ? `${name} [${whereOf(row)}]` : `"${name}"`;
}
