// Amounts in words, as report/phrases.c and report/figures.c have them.

/** @typedef {{weight: number, count: number}} Cost */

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
 * 'more', 'less', or 'noise' if the change is within twice its sampling error.
 * @param {Cost} now
 * @param {Cost} base
 */
function changeClass(now, base) {
  const variance = (/** @type {Cost} */ cost) => (cost.count ? cost.weight ** 2 / cost.count : 0);
  const change = now.weight - base.weight;
  const isNoise = !change ||
    (data.events[0].countsSamples && change ** 2 <= 4 * (variance(now) + variance(base)));
  if (isNoise) return 'noise';
  return change > 0 ? 'more' : 'less';
}

/**
 * @param {Cost} now
 * @param {Cost} base
 */
function changeText(now, base) {
  const change = now.weight - base.weight;
  return ['-', '', '+'][Math.sign(change) + 1] + weightText(Math.abs(change), 0);
}

/**
 * @param {Cost} now
 * @param {Cost} base
 */
function changeElement(now, base) {
  const element = make('b', `change ${changeClass(now, base)}`, changeText(now, base));
  element.title = `${weightText(base.weight, 0)} before, ${weightText(now.weight, 0)} now`;
  return element;
}
