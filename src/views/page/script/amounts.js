// Amounts in words, as views/phrases.c and views/change.c have them.

/** @typedef {{weight: number, count: number}} Cost */

/** In the order of enum change. */
const CHANGE_CLASSES = ['noise', 'more', 'less'];
const grouped = new Intl.NumberFormat('en');

/**
 * @param {number} weight
 * @param {number} event
 */
function weightText(weight, event) {
  if (!data.events[event].isClock) return grouped.format(weight);
  const time = weight / 1e6;
  return `${time && time < 10 ? time.toFixed(1) : grouped.format(Math.round(time))} ms`;
}

/**
 * @param {number} weight
 * @param {number} total
 */
function shareText(weight, total) {
  return `${(total ? 100 * weight / total : 0).toFixed(2)}%`;
}

/**
 * For the sums that only the script makes, of a frame or a search.  Rows, lines and calls come
 * with the verdict of analysis/noise.c.
 * @param {Cost} now
 * @param {Cost} base
 */
function changeClass(now, base) {
  const variance = (/** @type {Cost} */ cost) => (cost.count ? cost.weight ** 2 / cost.count : 0);
  const change = now.weight - base.weight;
  if (change ** 2 <= data.noiseErrors ** 2 * (variance(now) + variance(base))) return 'noise';
  return change > 0 ? 'more' : 'less';
}

/**
 * @param {number} now
 * @param {number} base
 */
function changeText(now, base) {
  return ['-', '', '+'][Math.sign(now - base) + 1] + weightText(Math.abs(now - base), 0);
}

/**
 * @param {number} now
 * @param {number} base
 * @param {string} verdict  One of CHANGE_CLASSES.
 */
function changeElement(now, base, verdict) {
  const element = make('b', `change ${verdict}`, changeText(now, base));
  element.title = `${weightText(base, 0)} before, ${weightText(now, 0)} now`;
  return element;
}
