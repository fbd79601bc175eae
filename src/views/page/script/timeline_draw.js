// What each lane spent its time on, as a picture.

/** From the bottom of a lane.  Each is a colour of the theme. */
const BANDS = ['mine', 'collector', 'other', 'waiting', 'idle'];
const LANE_PIXELS = 22;
/** With fewer samples to a column, a busy thread would look ragged. */
const SAMPLES_TO_A_COLUMN = 4;
const FEWEST_COLUMNS = 32;

/** The samples of each runner. */
const samplesByRunner = once(() => {
  /** @type {number[][]} */
  const lists = data.runners.map(() => []);
  samples.runner.forEach((runner, sample) => lists[runner].push(sample));
  return lists;
});

/** @param {number} sample */
function bandOf(sample) {
  const {effort} = data.categories[samples.category[sample]];
  if (effort !== 'work') return BANDS.indexOf(effort === 'barrier' ? 'waiting' : effort);
  return BANDS.indexOf(data.rows[samples.charged[sample]].isMine ? 'mine' : 'other');
}

/**
 * A lane's weight in the chosen event: for each band in all, and for each slice and band.
 * @param {Lane} lane
 */
function laneWeights(lane) {
  const {firstCost, slice, sliceWeight} = samples;
  const bands = new Float64Array(BANDS.length);
  const slices = new Float64Array(sliceCount() * BANDS.length);
  const event = Number(state.event);
  let count = 0;
  for (const runner of lane.runners) {
    for (const sample of samplesByRunner()[runner]) {
      if (samples.series[sample] !== event || (samples.isIdle[sample] && !state.idle)) continue;
      const band = bandOf(sample);
      bands[band] += samples.weight[sample];
      count += samples.count[sample];
      for (let cost = firstCost[sample]; cost < firstCost[sample + 1]; cost++) {
        slices[slice[cost] * BANDS.length + band] += sliceWeight[cost];
      }
    }
  }
  return {bands, slices, count, total: bands.reduce((a, b) => a + b)};
}

/**
 * The weight of each band, in columns of so many slices.
 * @param {Float64Array} slices
 * @param {number} span
 */
function inColumns(slices, span) {
  const columns = Array.from({length: Math.ceil(sliceCount() / span)}, () => BANDS.map(() => 0));
  slices.forEach((weight, at) => {
    columns[Math.floor(at / BANDS.length / span)][at % BANDS.length] += weight;
  });
  return columns;
}

/**
 * The canvas has a pixel for each slice, and the style stretches it.  A thread's lane is full when
 * it ran all the time; any other is scaled to its highest column.
 * @param {HTMLCanvasElement} canvas
 * @param {Lane} lane
 * @param {ReturnType<typeof laneWeights>} weights
 */
function drawLane(canvas, lane, {bands, slices, count, total}) {
  const isTime = data.events[Number(state.event)].measure === 'time';
  const wanted = SAMPLES_TO_A_COLUMN * (isTime ? total / data.sliceLength : sliceCount()) / count;
  const span = Math.max(1, Math.ceil(Math.min(wanted || 1, sliceCount() / FEWEST_COLUMNS)));
  // Without times, the lane is one bar.
  const columns = sliceCount() ? inColumns(slices, span) : [[...bands]];
  const heights = columns.map(column => column.reduce((a, b) => a + b));
  const busy = isTime ? span * data.sliceLength : 0;
  const full = (lane.runners.length === 1 && busy) || Math.max(busy, ...heights, 1);
  canvas.width = sliceCount() || 1;
  canvas.height = 2 * LANE_PIXELS;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const theme = getComputedStyle(document.documentElement);
  pen.fillStyle = theme.getPropertyValue('--alive');
  for (const {start, end} of lane.runners.map(runner => data.runners[runner])) {
    const [from, to] = [start, end].map(time => Math.round(time / data.sliceLength));
    if (end && sliceCount() && isTime) pen.fillRect(from, 0, to - from, canvas.height);
  }
  const floors = columns.map(() => canvas.height);
  BANDS.forEach((name, band) => {
    pen.fillStyle = theme.getPropertyValue(`--${name}`);
    columns.forEach((column, at) => {
      const height = canvas.height * column[band] / Math.max(full, heights[at]);
      if (height) pen.fillRect(at * span, floors[at] -= height, span, height);
    });
  });
}
