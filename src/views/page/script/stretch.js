// Choosing a stretch of the timeline: by dragging, by the arrow keys, or by typing it.

const stretchField = /** @type {HTMLInputElement} */ (one('#timeline input'));
const stretchBox = one('#stretch');
/** A mouse that moves fewer pixels has clicked. */
const LEAST_DRAG = 4;
/** A key moves an edge by this part of the run. */
const KEY_STEP = 1 / 20;

/** @param {Stretch | null} stretch */
function showStretch(stretch) {
  stretchBox.hidden = !stretch;
  stretchField.value = stretch ? stretchText(stretch) : '';
  stretchField.setCustomValidity('');
  if (!stretch) return;
  stretchBox.style.left = `${100 * stretch.first / sliceCount()}%`;
  stretchBox.style.width = `${100 * (stretch.end - stretch.first) / sliceCount()}%`;
}

/** @param {PointerEvent} down */
function dragStretch(down) {
  const canvas = targetOf(down, 'canvas');
  if (!canvas || down.button) return;
  const {left, width} = canvas.getBoundingClientRect();
  const sliceAt = (/** @type {number} */ x) =>
    Math.max(0, Math.min(sliceCount() - 1, Math.floor(sliceCount() * (x - left) / width)));
  /** @type {Stretch | null} */
  let dragged = null;
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = ({clientX}) => {
    if (!dragged && Math.abs(clientX - down.clientX) < LEAST_DRAG) return;
    const ends = [down.clientX, clientX].map(sliceAt);
    dragged = {first: Math.min(...ends), end: Math.max(...ends) + 1};
    showStretch(dragged);
  };
  canvas.onpointerup = canvas.onpointercancel = ({type}) => {
    canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
    // The click that ends a drag chooses no lane.
    canvas.onclick = dragged && (click => click.stopPropagation());
    if (dragged && type === 'pointerup') go({time: stretchText(dragged)});
    else showStretch(stretchOf(state.time));
  };
}

/**
 * The first key gives a stretch of one step, at the start or the end of the run.
 * @param {number} sign
 * @param {boolean} movesEndOnly
 */
function stepStretch(sign, movesEndOnly) {
  const [last, old] = [sliceCount(), stretchOf(state.time)];
  const step = Math.ceil(last * KEY_STEP);
  let {first, end} = old || (sign > 0 ? {first: 0, end: step} : {first: last - step, end: last});
  if (old && movesEndOnly) {
    end = Math.max(first + 1, Math.min(last, end + sign * step));
  } else if (old) {
    const by = Math.max(-first, Math.min(last - end, sign * step));
    [first, end] = [first + by, end + by];
  }
  goInRun('time', stretchText({first, end}));
}

function takeTypedStretch() {
  const stretch = stretchOf(stretchField.value);
  if (stretchField.value.trim() && (!stretch || stretch.first >= sliceCount())) {
    const whole = stretchText({first: 0, end: sliceCount()});
    stretchField.setCustomValidity(`Give FROM-TO in seconds, within ${whole}.`);
    stretchField.reportValidity();
  } else {
    go({time: stretch ? stretchText(stretch) : ''});
  }
}

/** Round times, about five of them. */
function drawAxis() {
  const seconds = sliceCount() * data.sliceLength / SECOND;
  const power = 10 ** Math.floor(Math.log10(seconds / 6));
  const step = power * ([1, 2, 5].find(each => seconds / (each * power) <= 7) || 10);
  for (let tick = 0; tick * step < 0.93 * seconds; tick++) {
    const label = make('span', '', `${Number((tick * step).toPrecision(3))} s`);
    label.style.left = `${100 * tick * step / seconds}%`;
    one('#axis div').append(label);
  }
}

function startStretch() {
  stretchField.hidden = !sliceCount();
  if (!sliceCount()) return;
  drawAxis();
  laneList.addEventListener('pointerdown', dragStretch);
  laneList.addEventListener('keydown', event => dispatchKey(event, {
    ArrowLeft: () => stepStretch(-1, event.shiftKey),
    ArrowRight: () => stepStretch(1, event.shiftKey),
  }));
  stretchField.addEventListener('input', () => stretchField.setCustomValidity(''));
  stretchField.addEventListener('change', takeTypedStretch);
  followers.push(() => showStretch(stretchOf(state.time)));
}
