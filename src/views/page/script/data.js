// What data.c wrote, and the questions that several views ask of it.

/**
 * @typedef {object} Row  A function, or a stand-in such as <major GC>.
 * @property {string} name
 * @property {number} category
 * @property {number} place  Of its definition.
 * @property {string[]} hottest  The id of its hottest line in each event, or ''.
 * @property {boolean} [isStandIn]
 * @property {[string, number][]} [spent]  The categories and weights of what is charged to it.
 *
 * @typedef {object} PackedStacks  See stacks.js.
 * @property {number} frames
 * @property {number} stacks
 * @property {number} limit  The depth that stacks were cut to, or 0.
 * @property {string} packed
 *
 * @typedef {object} ProfileData
 * @property {boolean} hasBase
 * @property {number} total  The weight of the first event.
 * @property {Record<"whole" | "common" | "own" | "errors" | "fewestSamples", number>} noise  As in
 *     struct noise.
 * @property {{name: string, isClock: boolean}[]} events
 * @property {{name: string, color: number, isCollector: boolean}[]} categories
 * @property {Row[]} rows
 * @property {number[][]} calls  Hottest first: caller, callee, place, weight and, with a
 *     base, its weight and an index of CHANGE_CLASSES.
 * @property {[string, number, number][]} places  'FILE:LINE'; the file's number if the page has it;
 *   and 1 if it stands for a call, but is only where the caller is defined.
 * @property {number[]} [sites]  In pairs: a row, and the place of its call.
 * @property {PackedStacks} [whole]
 * @property {PackedStacks} [folded]
 */

/** @type {ProfileData} */
const data = JSON.parse(String(one('#data').textContent));
const hasStacks = data.whole !== undefined;
const sites = data.sites || [];
/** What stands for all the collector's categories, where one is chosen. */
const WHOLE_COLLECTOR = '*GC';

// The row of site 0, which is where stacks.c has cut the middle out of a stack.
const gapCategory = data.categories.push({name: '', color: 10, isCollector: false}) - 1;
data.rows.push({name: '[frames left out]', category: gapCategory, place: 0, hottest: []});

/**
 * The id of a place's line, or '' if the page does not have it.
 * @param {number} place
 */
function lineOfPlace(place) {
  const [label, file] = data.places[place];
  return file ? `f${file}-${label.slice(label.lastIndexOf(':') + 1)}` : '';
}

/** @param {number} row */
function colorClassOf(row) {
  return `c${data.categories[data.rows[row].category].color}`;
}

/**
 * A test of rows.  TEXT is part of a name or place, in any case; or several, with '|' between
 * them; or a whole name in quotes.
 * @param {string} text
 * @param {string} category  '' for any.
 * @returns {(row: number, place: () => string) => boolean}
 */
function rowMatcher(text, category) {
  const exact = /^"(.+)"$/.exec(text.trim());
  const parts = text.toLowerCase().split('|').map(part => part.trim()).filter(Boolean);
  return (row, place) => {
    const {name, isCollector} = data.categories[data.rows[row].category];
    if (category && (category === WHOLE_COLLECTOR ? !isCollector : category !== name)) return false;
    if (exact) return data.rows[row].name === exact[1];
    if (!parts.length) return true;
    const label = `${data.rows[row].name} ${place()}`.toLowerCase();
    return parts.some(part => label.includes(part));
  };
}

/** @type {Map<string, number>} */
const lineOwners = new Map();

/**
 * The row that a line's link stands for when it names none, as the address has it.
 * @param {string} line
 */
function ownerOfLine(line) {
  if (!lineOwners.size) {
    data.rows.forEach((row, id) => lineOwners.set(lineOfPlace(row.place), id));
    for (const [caller, , place] of [...data.calls].reverse()) {
      lineOwners.set(lineOfPlace(place), caller);
    }
    data.rows.forEach((row, id) => row.hottest.forEach(hot => lineOwners.set(hot, id)));
  }
  return line && lineOwners.has(line) ? String(lineOwners.get(line)) : '';
}
