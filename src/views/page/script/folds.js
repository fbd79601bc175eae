// The folds of the source.  In a large page their lines come packed in a <noscript>.

/** @type {Set<string>} */
const openFolds = new Set();

/** @param {HTMLElement} fold */
function unpackFold(fold) {
  const packed = fold.lastElementChild;
  if (!packed || packed.localName !== 'noscript') return;
  // This is source.c's own markup, in which the user's text is escaped.
  // eslint-disable-next-line no-restricted-properties
  fold.insertAdjacentHTML('beforeend', String(packed.textContent));
  packed.remove();
  showFigures(fold);
}

/**
 * The element of the source that has an id, even if it was packed.
 * @param {string} id
 */
function sourceElement(id) {
  const [, file, number] = /^(f\d+)-(\d+)$/.exec(id) || [];
  if (file && !document.getElementById(id)) {
    for (const fold of all(`#${file} details`)) {
      const [, first, last] = fold.id.split('-').map(Number);
      if (first <= Number(number) && Number(number) <= last) unpackFold(fold);
    }
  }
  return document.getElementById(id);
}

function startFolds() {
  one('main').addEventListener('toggle', ({target}) => {
    if (!(target instanceof HTMLDetailsElement)) return;
    openFolds[target.open ? 'add' : 'delete'](target.id);
    unpackFold(target);
  }, true);
  // Opening a fold is a step, so that Back returns to the line from which the reader wandered off.
  one('main').addEventListener('click', event => {
    const fold = targetOf(event, 'summary')?.parentElement;
    if (fold instanceof HTMLDetailsElement && !fold.open) go({open: fold.id});
  });
  followers.push(before => {
    const fold = before === START && document.getElementById(state.open);
    if (fold instanceof HTMLDetailsElement && fold.closest('main')) fold.open = true;
  });
}
