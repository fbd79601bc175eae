// The first question's answer: which of my functions is to blame, on which line, and for what.

/** The row of the answer, or -1. */
let blamedRow = -1;

/**
 * "GC 54.76%, write barrier 6.05%"
 * @param {number} row
 */
function spentText(row) {
  const mostParts = 3;
  const tally = tallyOf();
  return tally.spentBy(row).slice(0, mostParts)
    .map(([name, weight]) => `${name} ${figureText(weight, tally)}`).join(', ');
}

/** @param {number} row */
function blameLink(row) {
  const link = linkTo(() => toFunction(row), 'function', data.rows[row].name);
  const line = sourceElement(hottestLineOf(row));
  if (!line) return [link];
  const file = String(one('h3', /** @type {Element} */ (line.closest('article'))).firstChild
    ?.textContent).trim().split('/').pop();
  return [link, make('span', 'site', ` at ${file}:${line.id.split('-')[1]}`)];
}

/** The table starts with the largest real change. */
function answerOfComparison() {
  const [first] = markedUpRows.values();
  const change = first && first.children[DEFAULT_COLUMN].querySelector('.more, .less');
  if (!change) return ['No function has changed by more than noise.'];
  blamedRow = Number(first.dataset.row);
  return ['The largest real change is in ', ...blameLink(blamedRow), ': ', change.cloneNode(true),
    ...all('.margin', first.children[DEFAULT_COLUMN]).map(margin => margin.cloneNode(true))];
}

function answer() {
  const tally = tallyOf();
  if (!tally.total) {
    const where = isNarrowed() ? 'what is chosen' : 'this profile';
    const hint = hasIdleSamples() && !state.idle ? ' Idle time is left out: w shows it.' : '';
    return [`There are no samples of ${data.events[tally.event].title} in ${where}.${hint}`];
  }
  /** @type {(weights: Float64Array, test: (row: Row) => unknown) => number} */
  const hottest = (weights, test) => weights.reduce((best, weight, row) =>
    (weight > (weights[best] || 0) && test(data.rows[row]) ? row : best), -1);
  const mine = hottest(tally.charged, row => row.isMine);
  blamedRow = mine < 0 ? hottest(tally.self.weight, () => true) : mine;
  const weight = (mine < 0 ? tally.self.weight : tally.charged)[blamedRow];
  // A report may give shares of its own, which the table then has.
  const cell = !isRecounted && !hasStacks && markedUpRows.get(blamedRow)
    ?.querySelectorAll('.share')[tally.event];
  const figure = make('b', '', cell ? String(cell.textContent) : figureText(weight, tally));
  figure.title = mine < 0 || !hasStacks ? 'The samples in which it is the innermost frame'
    : 'The samples in which it is the innermost frame that is mine';
  const spent = mine < 0 ? '' : spentText(mine);
  return [mine < 0 ? 'The hottest function is ' : 'Of my functions, most goes to ',
    ...blameLink(blamedRow), ': ', figure, spent && ` (${spent})`];
}

/** Until a line is chosen, the source shows the one to blame, if it is beside the table. */
function showBlamedLine() {
  const line = blamedRow >= 0 && sourceElement(hottestLineOf(blamedRow));
  if (line && isWide() && state.view === 'source' && !state.line && !state.fn) bringIntoSight(line);
}

function startAnswer() {
  const element = one('#answer');
  let isStale = true;
  followers.push(before => {
    isStale = isStale || countsOthers(before);
    one('#about').classList.toggle('narrowed', isNarrowed() || Boolean(state.event));
    if (!isStale || state.view !== 'source') return;
    isStale = false;
    blamedRow = -1;
    element.replaceChildren(...(data.hasBase && !state.event ? answerOfComparison() : answer()));
    if (before !== START && before.view === 'source') showBlamedLine();
  });
}
