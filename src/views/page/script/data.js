// What data.c wrote, and the questions that several views ask of it.

/**
 * @typedef {object} Row  A function, or a stand-in such as <major GC>.
 * @property {string} name
 * @property {number} category
 * @property {number} place  Of its definition.
 * @property {string[]} hottest  The id of its hottest line in each event, or ''.
 * @property {string} [image]  If it has no place.
 * @property {boolean} [isMine]
 * @property {boolean} [isStandIn]
 * @property {boolean} [goesLast]  However hot it is.
 *
 * @typedef {object} ProfileEvent
 * @property {string} name
 * @property {string} title
 * @property {'time' | 'bytes' | ''} measure  What its weights are.
 * @property {string} unit  Of its counts, or '' if it has none.
 * @property {number} total  Its weight.
 * @property {number} width  Of its part of a gutter, in characters.
 *
 * @typedef {object} Category
 * @property {string} name
 * @property {number} color
 * @property {'work' | 'collector' | 'barrier' | 'waiting' | 'idle' | 'other'} effort
 *
 * @typedef {object} Runner  A thread, for as long as it ran one program.
 * @property {string} command
 * @property {string} name
 * @property {number} thread  0 if it is not known.
 * @property {number} start  In nanoseconds, as is the end.  Both are 0 if they are not known.
 * @property {number} end
 *
 * @typedef {object} PackedStacks  See stacks.js.
 * @property {number} frames
 * @property {number} limit  Stacks that are deeper lack calls that they repeat; or 0.
 * @property {string} packed
 *
 * @typedef {object} ProfileData
 * @property {boolean} hasBase
 * @property {boolean} hasStacks
 * @property {boolean} startsFolded
 * @property {boolean} showsOneEvent  In the gutters, and by its weight.
 * @property {Record<'whole' | 'common' | 'own' | 'errors' | 'fewestSamples', number>} noise  As in
 *     struct noise.
 * @property {ProfileEvent[]} events
 * @property {Category[]} categories
 * @property {Row[]} rows
 * @property {number[][]} calls  Hottest first: caller, callee, place, weight and, with a base, its
 *     weight, an index of CHANGE_CLASSES and the margin of the change.
 * @property {[string, number, number][]} places  'FILE:LINE'; the file's number if the page has it;
 *   and 1 if it stands for a call, but is only where the caller is defined.
 * @property {number[]} sites  In pairs: a row, and the place that it is at.
 * @property {Runner[]} runners
 * @property {number} sliceLength  In nanoseconds; 0 if the samples have no times.
 * @property {number} elapsed
 * @property {{count: number, costs: number, packed: string}} samples  See samples.js.
 * @property {PackedStacks} whole
 * @property {PackedStacks} folded
 */

/** @type {ProfileData} */
const data = JSON.parse(String(one('#data').textContent));
const {hasStacks} = data;
const sites = Int32Array.from(data.sites);
/** What stands for all the collector's categories, where one is chosen. */
const WHOLE_COLLECTOR = '*GC';

/**
 * A row that only the flame graph has.
 * @param {string} name
 * @param {Category} category
 */
function addFrameRow(name, category) {
  const number = data.categories.push(category) - 1;
  return data.rows.push({name, category: number, place: 0, hottest: [], isStandIn: true}) - 1;
}

/** The row of site 0, which is where stacks.c has cut frames out of a stack. */
const GAP_ROW = addFrameRow('[frames left out]', {name: '', color: 10, effort: 'other'});
const COLLECTOR_ROW = addFrameRow('<GC as a whole>', {name: 'GC', color: 3, effort: 'collector'});

/**
 * The id of a place's line, or '' if the page does not have it.
 * @param {number} place
 */
function lineOfPlace(place) {
  const [label, file] = data.places[place];
  return file ? `f${file}-${label.slice(label.lastIndexOf(':') + 1)}` : '';
}

/** The lines that have places, numbered so that arrays can hold their figures.  0 is no line. */
const lineNumbers = new Map([['', 0]]);
const lineAtPlace = Int32Array.from(data.places, (_, place) => {
  const id = lineOfPlace(place);
  if (!lineNumbers.has(id)) lineNumbers.set(id, lineNumbers.size);
  return Number(lineNumbers.get(id));
});

/** @param {number} row */
function categoryOf(row) {
  return data.categories[data.rows[row].category];
}

/** @param {number} row */
function colorClassOf(row) {
  return `c${categoryOf(row).color}`;
}

/**
 * Its place, or else its image.
 * @param {number} row
 */
function whereOf(row) {
  return data.places[data.rows[row].place][0] || data.rows[row].image || '';
}

/** @type {Map<string, number>} */
const lineOwners = new Map();

/**
 * The row that a line's link stands for when it names none, as the address has it.
 * @param {string} line
 */
function ownerOfLine(line) {
  if (line && !lineOwners.size) {
    data.rows.forEach((row, id) => lineOwners.set(lineOfPlace(row.place), id));
    for (const [caller, , place] of [...data.calls].reverse()) {
      lineOwners.set(lineOfPlace(place), caller);
    }
    data.rows.forEach((row, id) => row.hottest.forEach(hot => lineOwners.set(hot, id)));
  }
  return line && lineOwners.has(line) ? String(lineOwners.get(line)) : '';
}
