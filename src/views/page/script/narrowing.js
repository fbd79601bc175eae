// Which samples the state keeps, and their tallies.

/**
 * @typedef {{first: number, end: number}} Stretch  Of slices.
 *
 * @typedef {object} Narrowing
 * @property {Stretch | null} stretch
 * @property {boolean[] | null} runners  For each, whether it is kept.
 * @property {boolean} hasIdle
 */

const SECOND = 1e9;
/** @type {Map<number, Tally>} They are kept, so that undoing a narrowing is quick. */
const wholeTallies = new Map();
let tallies = wholeTallies;
/** The figures in the markup are of the whole profile.  They stay until the state first differs. */
let isRecounted = false;

const sliceCount = once(() => (data.sliceLength
  ? samples.slice.reduce((most, slice) => Math.max(most, slice + 1),
    Math.ceil(data.elapsed / data.sliceLength))
  : 0));

/**
 * The slices that --time would keep; see profile_keep_time.
 * @param {string} text  FROM-TO in seconds, of which either may be left out.
 * @returns {Stretch | null}
 */
function stretchOf(text) {
  const [found, start, stop] = /^\s*([\d.]*)\s*s?\s*-\s*([\d.]*)\s*s?\s*$/.exec(text) || [];
  if (!found || !sliceCount()) return null;
  const [from, to] = [Number(start), stop ? Number(stop) : Infinity]
    .map(seconds => Math.round(seconds * SECOND) / data.sliceLength);
  if (!(from < to)) return null;
  const [first, end] = [from, to].map(slices => Math.max(0, Math.ceil(slices - 0.5)));
  if (first < end) return {first, end: Math.min(end, Math.max(first + 1, sliceCount()))};
  const around = Math.floor((from + to) / 2);
  return {first: around, end: around + 1};
}

/**
 * A slice lasts over a millisecond, so three decimals lead back to it.
 * @param {Stretch} stretch
 */
function stretchText({first, end}) {
  return [first, end].map(slice => (slice * data.sliceLength / SECOND).toFixed(3)).join('-');
}

/** @returns {Narrowing} */
function currentNarrowing() {
  const chosen = new Set(chosenLanes().flatMap(lane => lane.runners));
  return {
    stretch: stretchOf(state.time),
    runners: chosen.size ? data.runners.map((_, runner) => chosen.has(runner)) : null,
    hasIdle: Boolean(state.idle),
  };
}

/** @param {State} some */
function narrowingKey(some) {
  return [some.time, some.lane, some.idle].join('&');
}

function isNarrowed() {
  return narrowingKey(state) !== narrowingKey(START);
}

/**
 * Whether other samples count now.
 * @param {State} before
 */
function countsOthers(before) {
  return before === START || before.event !== state.event ||
    narrowingKey(before) !== narrowingKey(state);
}

/** @param {number} series  By default, the chosen event. */
function tallyOf(series = Number(state.event)) {
  const tally = tallies.get(series) || new Tally(series, currentNarrowing());
  tallies.set(series, tally);
  return tally;
}

function startNarrowing() {
  followers.push(before => {
    if (!isNarrowed()) tallies = wholeTallies;
    else if (narrowingKey(before) !== narrowingKey(state)) tallies = new Map();
    if (isNarrowed() || (state.event && hasStacks && !data.hasBase)) isRecounted = true;
  });
}
