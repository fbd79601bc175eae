// The chosen function's callers and callees, by call site.

const CALLS_AT_FIRST = 30;
const callsPane = one('#calls');

/**
 * The name leads to the call, and the arrow to the other function's own hottest line.
 * @param {number[]} call
 * @param {boolean} isCaller
 */
function callItem(call, isCaller) {
  const [caller, callee, place, weight, baseWeight, change, margin] = call;
  const other = isCaller ? caller : callee;
  const line = lineOfPlace(place);
  const amount = data.hasBase
    ? changeElement(weight, baseWeight, CHANGE_CLASSES[change])
    : figureText(weight, tallyOf());
  const cell = make('span', 'n', amount);
  if (margin) cell.append(make('small', 'margin', ` \u00b1 ${weightText(margin, 0)}`));
  cell.title = 'The samples in which this line makes this call';
  const loosely = isCaller ? 'defined at ' : 'from its caller at ';
  const link = linkTo(() => (line ? toLine(caller, line) : toFunction(other)), 'call',
    make('span', `category ${colorClassOf(other)}`, data.rows[other].name), ' ',
    make('span', 'site', (data.places[place][2] ? loosely : '') + data.places[place][0]));
  const onward = linkTo(() => toFunction(other), 'onward', '\u2192');
  onward.title = onward.ariaLabel = `Go to ${data.rows[other].name}`;
  return make('li', '', cell, link, onward);
}

/**
 * @param {number} row
 * @param {number[][]} known
 * @param {boolean} ofCallers
 */
function callList(row, known, ofCallers) {
  const calls = known.filter(call => call[ofCallers ? 1 : 0] === row);
  const itemsOf = (/** @type {number[][]} */ some) => some.map(call => callItem(call, ofCallers));
  const list = make('ul', '', ...itemsOf(calls.slice(0, CALLS_AT_FIRST)));
  const title = (ofCallers ? 'Callers' : 'Callees') +
    (data.events.length > 1 && data.hasBase ? ` in ${data.events[0].title}` : '');
  const section = make('div', ofCallers ? 'callers' : 'callees', make('h2', '', title), list);
  if (!calls.length) section.append(make('p', 'none', 'None in the samples.'));
  if (calls.length > CALLS_AT_FIRST) {
    const more = make('button', 'more-calls', `${calls.length - CALLS_AT_FIRST} more`);
    more.addEventListener('click', () => {
      list.append(...itemsOf(calls.slice(CALLS_AT_FIRST)));
      one('a', list.children[CALLS_AT_FIRST]).focus();
      more.remove();
    });
    section.append(more);
  }
  return section;
}

/** @param {number} id */
function callsHeading(id) {
  const row = data.rows[id];
  const close = linkTo({fn: '', line: ''}, 'close', '\u00d7');
  close.title = close.ariaLabel = 'Close';
  const heading = make('div', 'heading', make('strong', '', row.name));
  if (lineOfPlace(row.place)) {
    heading.append(linkTo(toLine(id, lineOfPlace(row.place)), '', data.places[row.place][0]));
  }
  const toFrames = {view: 'flame', search: searchFor(id), category: ''};
  heading.append(hasStacks ? linkTo(toFrames, '', 'in the flame graph') : '', close);
  return heading;
}

/** @param {number} row */
function noSourceNote(row) {
  const [place] = data.places[data.rows[row].place];
  return make('p', 'no-source', place
    ? `The page does not have ${place}. Give mlannotate the folder of that file with -I DIR.`
    : 'It has no source here. If it is yours, build it with lines and give its folder to -I.');
}

/** @param {number} id */
function callsBody(id) {
  const row = data.rows[id];
  if (row.isStandIn) {
    const text = 'No function: the samples of this category whose stacks have none of mine.';
    return [make('p', '', text)];
  }
  const note = hottestLineOf(id) || row.name.startsWith('[') ? [] : [noSourceNote(id)];
  if (!hasStacks) return note;
  const spent = row.isMine && spentText(id);
  const calls = isRecounted ? addUpCalls(tallyOf(), id) : data.calls;
  return [...note, ...(spent ? [make('p', 'spent', `Charged to it: ${spent}`)] : []),
    make('div', '', callList(id, calls, true), callList(id, calls, false))];
}

function showCalls() {
  const hadFocus = callsPane.contains(document.activeElement);
  const body = state.fn ? callsBody(Number(state.fn)) : [];
  callsPane.hidden = !body.length;
  if (callsPane.hidden) return;
  callsPane.replaceChildren(callsHeading(Number(state.fn)), ...body);
  callsPane.scrollTop = 0;
  if (hadFocus) callsPane.focus({preventScroll: true});
}

function focusCalls() {
  if (!callsPane.hidden) (all('a.call', callsPane)[0] || callsPane).focus();
}

/** @param {KeyboardEvent} event */
function moveInCalls(event) {
  const items = all('li', callsPane);
  const item = targetOf(event, 'li');
  const at = item ? items.indexOf(item) : -1;
  const step = (/** @type {number} */ by, link = '.call') => () =>
    items[at + by] && one(link, items[at + by]).focus();
  dispatchKey(event,
    {ArrowDown: step(1), ArrowUp: step(-1), ArrowLeft: step(0), ArrowRight: step(0, '.onward')});
}

function startCalls() {
  one('nav').append(callsPane);
  callsPane.addEventListener('keydown', moveInCalls);
  followers.push(before => {
    const isNew = before.fn !== state.fn || before.view !== state.view || countsOthers(before);
    if (isNew && state.view === 'source') showCalls();
  });
}
