// The timeline's lanes as elements, and choosing among them.

const timeline = one('#timeline');
const laneList = one('#lanes');
const LANES_IN_SIGHT = 5;
/** @type {Map<HTMLElement, Lane>} */
const listedLanes = new Map();
/** @type {Set<Lane>} */
const openGroups = new Set();
/** @type {Set<HTMLElement>} */
const undrawnLanes = new Set();

/** @param {number} band */
function bandName(band) {
  return String(one(`.bands .${BANDS[band]}`, timeline).textContent);
}

/** An open group may have hundreds, so a lane is drawn when it is scrolled to. */
function drawLanesInSight() {
  const first = Math.floor(laneList.scrollTop / LANE_PIXELS);
  for (const [element, lane] of [...listedLanes].slice(first, first + LANES_IN_SIGHT + 2)) {
    if (!undrawnLanes.delete(element)) continue;
    const weights = laneWeights(lane);
    const amount = weightText(weights.total, Number(state.event));
    const parts = [...weights.bands].flatMap((weight, band) =>
      (weight ? `${bandName(band)} ${shareText(weight, weights.total)}` : []));
    one('.amount', element).textContent = amount;
    element.title = [`${laneName(lane)}: ${amount} in the whole run`, ...parts].join('\n');
    drawLane(/** @type {HTMLCanvasElement} */ (one('canvas', element)), lane, weights);
  }
}

/**
 * @param {Lane} lane
 * @param {number} level
 */
function laneElement(lane, level) {
  const element = make('div', 'lane', make('span', 'opener'), make('span', 'label', laneName(lane)),
    make('span', 'amount'), make('canvas', ''));
  element.tabIndex = -1;
  element.setAttribute('role', 'treeitem');
  element.setAttribute('aria-level', String(level));
  if (lane.members.length) element.setAttribute('aria-expanded', String(openGroups.has(lane)));
  listedLanes.set(element, lane);
  undrawnLanes.add(element);
  return element;
}

function markChosenLanes() {
  const chosen = chosenLanes();
  for (const [element, lane] of listedLanes) {
    const isKept = !chosen.length ||
      chosen.some(each => each === lane || each.members.includes(lane));
    element.setAttribute('aria-selected', String(chosen.includes(lane)));
    element.classList.toggle('left-out', !isKept);
  }
}

function listLanes() {
  const focused = listedLanes.get(/** @type {HTMLElement} */ (document.activeElement));
  const chosen = chosenLanes();
  const isListed = (/** @type {Lane} */ lane) =>
    !lane.isIdle || Boolean(state.idle) || !lane.key || chosen.includes(lane);
  listedLanes.clear();
  undrawnLanes.clear();
  const elements = outerLanes().filter(isListed).flatMap(lane => [laneElement(lane, 1),
    ...(openGroups.has(lane) ? lane.members : []).filter(isListed)
      .map(member => laneElement(member, 2))]);
  const top = laneList.scrollTop;
  laneList.replaceChildren(...elements);
  laneList.scrollTop = top;
  const stop = elements.find(element => listedLanes.get(element) === focused) || elements[0];
  if (stop) stop.tabIndex = 0;
  if (stop && focused) stop.focus({preventScroll: true});
  markChosenLanes();
  drawLanesInSight();
}

/**
 * @param {Lane} lane
 * @param {boolean} isOpen
 */
function openGroup(lane, isOpen) {
  openGroups[isOpen ? 'add' : 'delete'](lane);
  listLanes();
}

/**
 * Choosing it again undoes the choice.
 * @param {Lane} lane
 * @param {boolean} keepsOthers
 */
function chooseLane(lane, keepsOthers) {
  const chosen = chosenLanes();
  const others = keepsOthers && lane.key ? chosen.filter(each => each !== lane) : [];
  const isUndone = chosen.includes(lane) && (keepsOthers || chosen.length === 1);
  go({lane: [...others, ...(isUndone ? [] : [lane])].map(each => each.key).join()});
}

function focusTimeline() {
  for (const stop of all('[tabindex="0"]', laneList)) stop.focus();
}

function toggleIdle() {
  if (hasIdleSamples()) go({idle: state.idle ? '' : '1'});
}

/** @param {KeyboardEvent} event */
function moveInLanes(event) {
  const element = /** @type {HTMLElement} */ (targetOf(event, '.lane'));
  const lane = /** @type {Lane} */ (listedLanes.get(element));
  const moveTo = (/** @type {Element | null} */ other) => () =>
    other instanceof HTMLElement && other.focus();
  dispatchKey(event, {
    'ArrowUp': moveTo(element.previousElementSibling),
    'ArrowDown': moveTo(element.nextElementSibling),
    'Enter': () => chooseLane(lane, false),
    ' ': () => chooseLane(lane, true),
    '+': () => openGroup(lane, true),
    '-': () => openGroup(lane, false),
  });
}

/** @param {MouseEvent} event */
function clickLane(event) {
  const element = targetOf(event, '.lane');
  const lane = element && listedLanes.get(element);
  if (!lane) return;
  if (lane.members.length && targetOf(event, '.opener')) openGroup(lane, !openGroups.has(lane));
  else if (event.detail < 2) chooseLane(lane, event.ctrlKey || event.metaKey || event.shiftKey);
}

/** @param {State} before */
function followInTimeline(before) {
  const chosen = chosenLanes();
  const shown = new Set(listedLanes.values());
  for (const group of outerLanes()) {
    if (before.lane !== state.lane && group.members.some(lane => chosen.includes(lane))) {
      openGroups.add(group);
    }
  }
  const isHidden = before.lane !== state.lane && chosen.some(lane => !shown.has(lane));
  if (before === START || isHidden || before.event !== state.event || before.idle !== state.idle) {
    listLanes();
  } else if (before.lane !== state.lane) {
    markChosenLanes();
  }
  if (isHidden) laneList.scrollTop = one('[aria-selected=true]', laneList).offsetTop;
  one('#idle').setAttribute('aria-pressed', String(Boolean(state.idle)));
}

function startTimeline() {
  const lanes = outerLanes();
  for (const help of all('#keys .lanes')) help.hidden = !lanes.length;
  if (!lanes.length) return;
  // Its height never changes, so that nothing moves under the mouse.
  const most = Math.min(LANES_IN_SIGHT, lanes.flatMap(lane => [lane, ...lane.members]).length);
  document.body.style.setProperty('--lanes', `${most * LANE_PIXELS}px`);
  document.body.classList.add('has-timeline');
  one('header').after(timeline);
  timeline.hidden = false;
  if (lanes.length === 1) openGroups.add(lanes[0]);
  const used = new Set(Array.from(samples.series, (_, sample) => bandOf(sample)));
  BANDS.forEach((name, band) => {
    one(`.bands .${name}`, timeline).hidden = !used.has(band);
  });
  one('.bands .alive', timeline).hidden = data.showsOneEvent || !data.runners[0].end;
  one('#idle').hidden = !hasIdleSamples();
  one('#idle').addEventListener('click', toggleIdle);
  laneList.addEventListener('scroll', drawLanesInSight);
  laneList.addEventListener('click', clickLane);
  laneList.addEventListener('keydown', moveInLanes);
  laneList.addEventListener('focusin', event => {
    makeTabStop(laneList, /** @type {HTMLElement} */ (event.target));
  });
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', listLanes);
  followers.push(followInTimeline);
  startStretch();
}
