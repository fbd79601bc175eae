// The categories, and what follows the event that the table was last sorted by.

/** @param {ParentNode} within */
function showHeat(within) {
  for (const line of all('[data-heat]', within)) {
    const heat = String(line.dataset.heat).split(' ')[Number(state.event)];
    line.classList.replace(line.classList[0], heat);
  }
}

function showEvent() {
  const event = Number(state.event);
  const bars = all('.split span');
  for (const title of all('#categories .event')) title.textContent = data.events[event].name;
  const shareOf = (/** @type {HTMLElement} */ item) =>
    String(item.dataset.shares).split(' ')[event];
  for (const item of all('[data-shares]')) one('b', item).textContent = `${shareOf(item)}%`;
  const pairs = all('#categories li').map((item, index) => ({item, bar: bars[index]}));
  pairs.sort((a, b) => Number(shareOf(b.item)) - Number(shareOf(a.item)));
  for (const {item, bar} of pairs) {
    bar.style.width = `${shareOf(item)}%`;
    one('#categories ul').append(item);
    one('.split').append(bar);
  }
  showHeat(document);
}

function startCategories() {
  const buttons = all('#categories button');
  const categoryOf = (/** @type {HTMLElement} */ button) =>
    (button.closest('#collector') ? WHOLE_COLLECTOR : String(button.textContent));
  for (const button of buttons) {
    button.addEventListener('click', () => {
      go({category: state.category === categoryOf(button) ? '' : categoryOf(button)});
    });
  }
  followers.push(before => {
    for (const button of buttons) {
      button.setAttribute('aria-pressed', String(categoryOf(button) === state.category));
    }
    if (before.event !== state.event) showEvent();
  });
}
