// The bar that always says what is shown: the event, and each thing that was chosen, to be undone.

/** @type {Partial<State>} */
const NOTHING_CHOSEN =
  {time: '', lane: '', idle: '', category: '', filter: '', search: '', zoom: '', callers: '',
    fn: '', line: ''};

/**
 * @param {string} kind
 * @param {string} text
 * @param {Partial<State>} undoing
 */
function chip(kind, text, undoing) {
  const link = linkTo(undoing, 'chip', make('span', 'kind', kind), ' ', make('b', '', text));
  link.title = `Undo the ${kind}: ${text}`;
  link.dataset.kind = kind;
  return link;
}

function chips() {
  const zoomed = (state.zoom || state.callers) && zoomedFrame();
  return [
    state.time && chip('time', `${state.time} s`, {time: ''}),
    state.lane && chip('lane', chosenLanes().map(laneName).join(', '), {lane: ''}),
    state.idle && chip('idle time', 'shown', {idle: ''}),
    state.category && chip('category', chosenCategoryName(), {category: ''}),
    state.filter && chip('filter', state.filter, {filter: ''}),
    state.search && chip('search', state.search, {search: ''}),
    zoomed && chip('zoom', frameName(zoomed), {zoom: '', callers: ''}),
    state.fn && chip('function', data.rows[Number(state.fn)].name, {fn: '', line: ''}),
  ].flatMap(each => each || []);
}

/** Shares are of this amount. */
function keptText() {
  if (!isNarrowed() && !state.event) return '';
  const {event, total} = tallyOf();
  const amount = weightText(total, event);
  if (!state.time && !state.lane) return `${amount} in all`;
  return state.idle ? amount : `${amount}, ${shareText(total, data.events[event].total)} of all`;
}

/** @param {number} event */
function chooseEvent(event) {
  go({event: String(event || ''), sort: sortForEvent(event)});
}

function chooseNextEvent() {
  chooseEvent((Number(state.event) + 1) % (all('#events button').length || 1));
}

function showScope() {
  const list = one('#chips');
  const hadFocus = list.contains(document.activeElement);
  const found = chips();
  list.replaceChildren(...found);
  if (found.length > 1) list.append(linkTo(NOTHING_CHOSEN, 'undo-all', 'Undo all'));
  one('#kept').textContent = keptText();
  all('#events button').forEach((button, event) => {
    button.setAttribute('aria-pressed', String(event === Number(state.event)));
  });
  if (hadFocus) (found[0] || list).focus({preventScroll: true});
}

function startScope() {
  one('header').append(one('#scope'));
  one('#scope').hidden = false;
  all('#events button').forEach((button, event) => {
    button.addEventListener('click', () => chooseEvent(event));
  });
  one('#scope').prepend(...all('#events'));
  followers.push(showScope);
}
