// The categories' bar and list, for the chosen event and narrowing.

/** @param {HTMLElement} item */
function categoryKeyOf(item) {
  return item.id === 'collector' ? WHOLE_COLLECTOR
    : data.categories[Number(item.dataset.category)].name;
}

/**
 * @param {HTMLElement} item
 * @returns {number}
 */
function categoryShare(item) {
  if (!isRecounted) return Number(String(item.dataset.shares).split(' ')[Number(state.event)]);
  const tally = tallyOf();
  const weight = item.id === 'collector'
    ? tally.weightOfCategories(category => category.effort === 'collector')
    : tally.categories[Number(item.dataset.category)];
  item.title = `${weightText(weight, tally.event)} were spent in this category`;
  return percentOf(weight, tally.total);
}

function showCategories() {
  const {title} = data.events[Number(state.event)];
  for (const name of all('#categories .event')) name.textContent = title;
  for (const each of all('#categories :is(.change, .margin)')) each.hidden = Boolean(state.event);
  const shares = new Map(all('[data-shares]').map(item => [item, categoryShare(item)]));
  for (const [item, share] of shares) {
    one('.part', item).textContent = `${share.toFixed(2)}%`;
    if (isRecounted) item.classList.toggle('only-calls', !share);
  }
  const bars = all('.split span');
  const pairs = all('#categories li').map((item, index) => ({item, bar: bars[index]}));
  pairs.sort((a, b) => Number(shares.get(b.item)) - Number(shares.get(a.item)));
  for (const {item, bar} of pairs) {
    bar.style.width = `${shares.get(item)}%`;
    one('#categories ul').append(item);
    one('.split').append(bar);
  }
}

function startCategories() {
  const items = all('[data-shares]');
  for (const item of items) {
    one('button', item).addEventListener('click', () => {
      go({category: state.category === categoryKeyOf(item) ? '' : categoryKeyOf(item)});
    });
  }
  followers.push(before => {
    for (const item of items) {
      const isChosen = categoryKeyOf(item) === state.category;
      one('button', item).setAttribute('aria-pressed', String(isChosen));
    }
    if (countsOthers(before) && (isRecounted || before.event !== state.event)) showCategories();
  });
}
