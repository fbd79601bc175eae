// Which graph is shown, and where in it.  The state's "zoom" is a frame of the upright graph.  The
// inverted graph starts from that frame's function, and "callers" is a frame within it.

/** @type {WeakMap<Tally, Map<string, Frames>>} */
const graphs = new WeakMap();

/**
 * @param {Pick<State, 'folded' | 'inverted' | 'zoom'>} wanted
 * @returns {Frames}
 */
function framesOf({folded, inverted, zoom}) {
  const known = graphs.get(tallyOf()) || new Map();
  const fromRow = inverted && zoom ? uprightFrames(folded).pathTo(zoom).pop() ?? -1 : -1;
  const key = [folded, inverted, fromRow].join();
  const frames = known.get(key) ||
    new Frames(folded ? foldedStacks() : wholeStacks, Boolean(inverted), fromRow);
  graphs.set(tallyOf(), known.set(key, frames));
  return frames;
}

/** @param {string} folded */
function uprightFrames(folded) {
  return framesOf({folded, inverted: '', zoom: ''});
}

function currentFrames() {
  return framesOf(state);
}

function zoomedFrame() {
  return currentFrames().find(state.inverted ? state.callers : state.zoom);
}

/** @param {Frame} frame */
function zoomTo(frame) {
  const frames = currentFrames();
  const address = frames.addressOf(frame);
  if (!state.inverted) go({zoom: address, callers: ''});
  else if (!frame.parent) go({zoom: '', callers: ''});
  else go({callers: frames.fromRow >= 0 && frame.depth === 1 ? '' : address});
}

function zoomOut() {
  zoomTo(zoomedFrame().parent || currentFrames().root);
}

/** @param {number} row */
function onlyRow(row) {
  return data.rows.map((_, id) => id === row);
}

/** Either way, the graph stays on the function that it is zoomed to. */
function toggleInverted() {
  const {row} = zoomedFrame();
  const zoom = state.zoom || (state.inverted && row >= 0
    ? uprightFrames(state.folded).addressOfWidest(onlyRow(row)) : '');
  go({inverted: state.inverted ? '' : '1', zoom, callers: ''});
}

/**
 * The same function's frame in another graph; failing that, the nearest above it.
 * @param {string} address
 * @param {Frames} from
 * @param {Frames} to
 */
function addressIn(address, from, to) {
  const sample = Number(address.split('.')[0]);
  const path = to.pathOf(sample);
  const rows = address ? from.pathTo(address).reverse() : [];
  const elsewhere = rows.length && !to.isInverted && !path.includes(rows[0]) &&
    to.addressOfWidest(onlyRow(rows[0]));
  const row = rows.find(each => path.includes(each));
  return elsewhere || (row === undefined ? '' : `${sample}.${path.indexOf(row) + 1}`);
}

function toggleFolded() {
  const folded = state.folded ? '' : '1';
  const zoom = addressIn(state.zoom, uprightFrames(state.folded), uprightFrames(folded));
  const callers = addressIn(state.callers, currentFrames(), framesOf({...state, folded, zoom}));
  go({folded, zoom, callers});
}
