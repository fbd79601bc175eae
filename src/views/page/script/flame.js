// The flame graph's mouse and keys.

/** @type {{frame: Frame | null, width: number}} */
let drawnFor = {frame: null, width: 0};

/** @param {boolean} isArriving  From the other view. */
function showFlame(isArriving) {
  if (state.view !== 'flame') return;
  const frame = zoomedFrame();
  if (frame !== drawnFor.frame || innerWidth !== drawnFor.width) {
    const top = one('#flame').offsetTop - one('header').offsetHeight;
    if (scrollY > top) scrollTo(0, top);
    drawFlame(currentFrames(), frame);
  } else if (isArriving) {
    describeFrame(currentFrames(), frame);
  }
  drawnFor = {frame, width: innerWidth};
  markMatches();
  one('#inverted').setAttribute('aria-pressed', String(Boolean(state.inverted)));
  one('#folded').setAttribute('aria-pressed', String(Boolean(state.folded)));
  one('#unzoom').setAttribute('aria-disabled', String(!state.zoom && !state.callers));
}

function focusFlame() {
  if (state.view !== 'flame') go({view: 'flame'});
  for (const stop of all('.frame[tabindex="0"]', flameBox)) stop.focus();
}

/** @param {KeyboardEvent} event */
function moveInFlame(event) {
  const element = targetOf(event, '.frame');
  const frame = element && drawnFrames.get(element);
  if (!frame) return;
  const drawn = [...drawnFrames.values()];
  const level = drawn.filter(each => each.depth === frame.depth);
  const before = drawn.slice(0, drawn.indexOf(frame)).reverse();
  const next = drawn[drawn.indexOf(frame) + 1];
  const moveTo = (/** @type {Frame | undefined | false} */ other) => () =>
    other && focusFrame(other);
  const site = callSiteOf(currentFrames(), frame);
  const toOwnSource = () => go(isFunction(frame) ? toFunction(frame.row) : {view: 'source'});
  dispatchKey(event, {
    ArrowUp: moveTo(before.find(each => each.depth < frame.depth)),
    ArrowDown: moveTo(next && next.depth > frame.depth && next),
    ArrowLeft: moveTo(level[level.indexOf(frame) - 1]),
    ArrowRight: moveTo(level[level.indexOf(frame) + 1]),
    Enter: () => zoomTo(frame),
    s: () => (site ? go(toLine(site.row, lineOfPlace(site.place))) : toOwnSource()),
    c: () => {
      toOwnSource();
      focusCalls();
    },
  });
}

function startFlame() {
  flameBox.addEventListener('click', event => {
    const element = targetOf(event, '.frame');
    const frame = element && drawnFrames.get(element);
    // By the second click of a double click, another frame is under the mouse.
    if (frame && event.detail < 2 && !targetOf(event, 'a') && !isForBrowser(event)) zoomTo(frame);
  });
  flameBox.addEventListener('focusin', event => {
    const element = /** @type {HTMLElement} */ (targetOf(event, '.frame'));
    makeTabStop(flameBox, element);
    describeFrame(currentFrames(), /** @type {Frame} */ (drawnFrames.get(element)));
  });
  flameBox.addEventListener('keydown', moveInFlame);
  bindField(searchField, 'search');
  searchField.addEventListener('keydown', event => dispatchKey(event, {
    Enter: goToMatch,
    ArrowDown: focusFlame,
  }));
  one('#inverted').addEventListener('click', toggleInverted);
  one('#folded').addEventListener('click', toggleFolded);
  one('#unzoom').addEventListener('click', () => go({zoom: '', callers: ''}));
  addEventListener('resize', () => showFlame(false));
  followers.push(before => showFlame(before.view !== 'flame'));
}
