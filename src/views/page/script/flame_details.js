// What the flame graph says in words: of a frame, and of a search.

/** @param {Frame} frame */
function frameName(frame) {
  return frame.parent ? data.rows[frame.row].name : 'all';
}

/** @param {Frame} frame */
function isFunction({row}) {
  return row >= 0 && row < GAP_ROW;
}

/**
 * @param {Frames} frames
 * @param {Frame} frame
 */
function frameAmount(frames, frame) {
  const weight = weightText(frame.now.weight, frames.tally.event);
  if (!frames.compares) return `${shareText(frame.now.weight, frames.root.now.weight)}, ${weight}`;
  const noise = changeClass(frame.now, frame.base) === 'noise' ? ' (noise)' : '';
  return `${changeText(frame.now.weight, frame.base.weight)}${noise}, ` +
    `from ${weightText(frame.base.weight, 0)} to ${weight}`;
}

/**
 * The hottest line of the page that made a frame's call, if there is one.
 * @param {Frames} frames
 * @param {Frame} frame
 */
function callSiteOf(frames, frame) {
  return frames.callSitesOf(frame).find(site => lineOfPlace(site.place));
}

/**
 * @param {Frames} frames
 * @param {Frame} frame
 */
function callSitesLine(frames, frame) {
  const mostSites = 4;
  const found = frames.callSitesOf(frame);
  const line = make('p', 'sites');
  const at = found.some(site => data.places[site.place][2]) ? 'in the function at' : 'at';
  if (!frame.parent) line.append('Click a frame to zoom, and to see which line made the call.');
  else if (frame.row === COLLECTOR_ROW) line.append('Under it is what set the collector off.');
  else if (!found.length) line.append('The line of the call is not known.');
  else if (frames.showsCaller(frame)) line.append(`Calls ${frameName(frame.parent)} ${at}`);
  else line.append(`Called ${at}`);
  for (const {place, row, weight} of found.slice(0, mostSites)) {
    const [label] = data.places[place];
    const id = lineOfPlace(place);
    const source = sourceElement(id);
    line.append(' ', id ? linkTo(toLine(row, id), 'site', label) : label);
    if (found.length > 1) line.append(` (${figureText(weight, frames.tally)})`);
    else if (source) line.append(' ', make('code', '', String(one('code', source).textContent)));
  }
  if (found.length > mostSites) line.append(` and ${found.length - mostSites} more`);
  return line;
}

/**
 * @param {Frames} frames
 * @param {Frame} frame
 */
function describeFrame(frames, frame) {
  const heading = make('p', '', make('strong', '', frameName(frame)), ' ',
    make('span', 'amount', frameAmount(frames, frame)));
  if (isFunction(frame)) {
    heading.append(' ',
      make('span', `category ${colorClassOf(frame.row)}`, categoryOf(frame.row).name),
      ' ', linkTo(() => toFunction(frame.row), 'function', 'source, callers and callees'));
  }
  one('#frame').replaceChildren(heading, callSitesLine(frames, frame));
}

/**
 * @param {Frames} frames
 * @param {boolean} isCut  Whether frames lie deeper than those that are drawn.
 */
function flameNote(frames, isCut) {
  return [
    frames.isInverted ? 'Under each frame are its callers.' : 'Under each frame is what it calls.',
    frames.fromRow >= 0 ? 'The graph starts from the function that was zoomed to.' : '',
    frames.compares ? 'A width is before and now together, and a colour is the change.' : '',
    data.events.length > 1 ? `The event is ${data.events[frames.tally.event].title}.` : '',
    'Narrow frames appear as you zoom.',
    isCut ? 'The stacks go deeper: zoom to a frame of the last row, or fold recursion.' : '',
    frames.stacks.limit ? `Stacks of more than ${frames.stacks.limit} frames lack the calls that ` +
      'they repeat in their middles.' : '',
  ].filter(Boolean).join(' ');
}
