// The keys that work anywhere on the page.  controls.html lists them.

const keyList = /** @type {HTMLDetailsElement} */ (one('#keys'));

/**
 * Escape undoes the nearest thing.
 * @param {KeyboardEvent} event
 */
function backOut(event) {
  if (keyList.open) {
    keyList.open = false;
  } else if (state.view === 'source') {
    if (targetOf(event, '#functions, #categories')) go({filter: '', category: ''});
    focusTable();
  } else if (state.search || state.category) {
    go({search: '', category: ''});
  } else if (event.target === searchField) {
    focusFlame();
  } else if (state.zoom) {
    zoomOut();
  } else {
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
      '/': focusField,
      '?': () => keyList.toggleAttribute('open'),
    });
    if (hasStacks) dispatchKey(event, {f: focusFlame});
    dispatchKey(event, state.view === 'flame'
      ? {i: () => toggleFlame('inverted'), r: () => toggleFlame('folded')}
      : {c: focusCalls, n: () => stepToFigures(1), p: () => stepToFigures(-1)});
  });
  document.addEventListener('click', event => {
    if (!targetOf(event, '#keys')) keyList.open = false;
  });
}
