// Amounts in words, as views/phrases.c and views/change.c have them.

/** @typedef {{weight: number, count: number}} Cost */

/** In the order of enum change. */
const CHANGE_CLASSES = ['noise', 'more', 'less'];
const grouped = new Intl.NumberFormat('en');

/** @param {number} bytes */
function bytesText(bytes) {
  const units = ['B', 'KB', 'MB', 'GB', 'TB'];
  let [amount, unit] = [bytes, 0];
  for (; amount >= 999.5 && unit + 1 < units.length; unit++) amount /= 1000;
  return `${amount.toFixed(unit && amount < 9.95 ? 1 : 0)} ${units[unit]}`;
}

/**
 * @param {number} weight
 * @param {number} event
 */
function weightText(weight, event) {
  const {measure} = data.events[event];
  if (measure !== 'time') return measure ? bytesText(weight) : grouped.format(weight);
  const time = weight / 1e6;
  return `${time && time < 10 ? time.toFixed(1) : grouped.format(Math.round(time))} ms`;
}

/**
 * @param {number} weight
 * @param {number} total
 */
function percentOf(weight, total) {
  return total ? 100 * weight / total : 0;
}

/**
 * @param {number} weight
 * @param {number} total
 */
function shareText(weight, total) {
  return `${percentOf(weight, total).toFixed(2)}%`;
}

/**
 * A heap recording is given in bytes, and all else as a share.
 * @param {number} weight
 * @param {Tally} tally
 */
function figureText(weight, {event, total}) {
  const isMemory = data.showsOneEvent && data.events[event].measure === 'bytes';
  return isMemory ? bytesText(weight) : shareText(weight, total);
}

/**
 * From 1 to 4, as heat_beside in views/source/wording.c gives it.
 * @param {number} amount
 * @param {number} hottest
 */
function heatBeside(amount, hottest) {
  return 1 + [30, 8, 2].filter(part => amount > 0 && amount >= hottest / part).length;
}

/**
 * For the sums that only the script makes, of a frame or a search.  Rows, lines and calls come
 * with the verdict of analysis/noise.c.
 * @param {Cost} now
 * @param {Cost} base
 */
function changeClass(now, base) {
  const {whole, common, own, errors, fewestSamples} = data.noise;
  const change = now.weight - base.weight;
  const mean = (now.weight + base.weight) / 2;
  const outside = whole ? Math.max(0, 1 - mean / whole) : 1;
  let variance = mean ** 2 * (common ** 2 + own ** 2 * outside);
  for (const side of [now, base]) {
    const {weight, count} = side.count ? side : {weight: 2 * mean, count: now.count + base.count};
    const each = weight / (count || 1);
    variance += mean * each * outside + (outside ? each ** 2 / 2 : 0);
  }
  if (now.count + base.count < fewestSamples || change ** 2 <= errors ** 2 * variance) {
    return 'noise';
  }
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
