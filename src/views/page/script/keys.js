// The keys that work anywhere on the page.  controls.html lists them.

const keyList = /** @type {HTMLDetailsElement} */ (one('#keys'));

/**
 * Undo the first of these that is set.
 * @param {Partial<State>[]} undoings
 */
function undoFirst(...undoings) {
  const found = undoings.find(undoing =>
    Object.keys(undoing).some(key => state[/** @type {keyof State} */ (key)]));
  if (found) go(found);
  return Boolean(found);
}

/**
 * Escape undoes the nearest thing.
 * @param {KeyboardEvent} event
 */
function backOut(event) {
  const narrowings = [{time: ''}, {lane: ''}];
  if (keyList.open) {
    keyList.open = false;
  } else if (targetOf(event, '#timeline') && undoFirst(...narrowings)) {
    focusTimeline();
  } else if (state.view === 'source') {
    const [filtering, closing] = [{filter: '', category: ''}, {fn: '', line: ''}];
    if (targetOf(event, '#calls')) undoFirst(closing);
    else if (!targetOf(event, 'main')) undoFirst(filtering, closing, ...narrowings);
    if (!targetOf(event, '#functions tbody') || !tableBody.contains(document.activeElement)) {
      focusTable();
    }
  } else if (state.search || state.category) {
    go({search: '', category: ''});
  } else if (event.target === searchField) {
    focusFlame();
  } else if (state.zoom || state.callers) {
    zoomOut();
  } else if (!undoFirst(...narrowings)) {
    focusTable();
  }
}

function focusField() {
  const field = state.view === 'flame' ? searchField : filterField;
  field.focus();
  field.select();
}

function startKeys() {
  document.addEventListener('keydown', event => {
    dispatchKey(event, {Escape: () => backOut(event)});
    if (event.target instanceof HTMLInputElement) return;
    dispatchKey(event, {
      't': focusTable,
      's': focusSource,
      'l': focusTimeline,
      'e': chooseNextEvent,
      'w': toggleIdle,
      'u': () => undoFirst(NOTHING_CHOSEN),
      '/': focusField,
      '?': () => keyList.toggleAttribute('open'),
    });
    if (hasStacks) dispatchKey(event, {f: focusFlame});
    dispatchKey(event, state.view === 'flame'
      ? {i: toggleInverted, r: toggleFolded}
      : {c: focusCalls, n: () => stepToFigures(1), p: () => stepToFigures(-1)});
  });
  document.addEventListener('click', event => {
    if (!targetOf(event, '#keys')) keyList.open = false;
  });
}
