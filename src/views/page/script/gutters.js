// The figures in the source, for the chosen event and narrowing.  They are laid out as source.c
// does it.  Files that are off the screen are done later, so that a drag is answered at once.

const TOTAL_WIDTH = 8;
/** @type {Set<HTMLElement>} */
const staleFiles = new Set();
/** @type {WeakMap<Tally, number>} The self of its hottest line. */
const hottestLines = new WeakMap();
let gutterTimer = 0;

/** For each file's id, its lines that have places: each one's number, and its index in a tally. */
const linesByFile = once(() => {
  /** @type {Map<string, [number, number][]>} */
  const files = new Map();
  for (const [id, index] of lineNumbers) {
    const [file, number] = id.split('-');
    if (!files.has(file)) files.set(file, []);
    files.get(file)?.push([Number(number), index]);
  }
  return files;
});

function gutterTallies() {
  return data.showsOneEvent ? [tallyOf()] : data.events.map((_, event) => tallyOf(event));
}

/**
 * @param {Tally} tally
 * @param {number[]} indexes  Of lines.
 */
function costOfLines({lines}, indexes) {
  const sum = (/** @type {Float64Array} */ list) => indexes.reduce((a, at) => a + list[at], 0);
  return {weight: sum(lines.weight), count: sum(lines.count)};
}

/** @param {number[]} indexes */
function gutterText(indexes) {
  return gutterTallies().map(tally => {
    const {weight, count} = costOfLines(tally, indexes);
    const {unit, width} = data.events[tally.event];
    const amount = data.showsOneEvent ? weightText(weight, tally.event) : unit && count;
    const text = `${amount} ${shareText(weight, tally.total).padStart(TOTAL_WIDTH - 1)}`;
    return (weight || count ? text : '').padStart(width);
  }).join('');
}

/** @param {number[]} indexes */
function heatClass(indexes) {
  const tally = tallyOf();
  if (!hottestLines.has(tally)) {
    hottestLines.set(tally, tally.lines.weight.slice(1).reduce((a, b) => Math.max(a, b), 0));
  }
  const {weight} = costOfLines(tally, indexes);
  return `h${weight ? heatBeside(weight, Number(hottestLines.get(tally))) : 0}`;
}

/**
 * @param {HTMLElement} line
 * @param {number} index
 */
function showLineFigures(line, index) {
  const tally = tallyOf();
  const self = gutterText([index]);
  const total = hasStacks && tally.totals().isCall[index] ? tally.totals().lines[index] : 0;
  if (line.firstElementChild?.localName === 'b') line.firstElementChild.remove();
  line.className = heatClass([index]) + (line.id === state.line ? ' marked' : '');
  if (!self.trim() && !total) return;
  const gutter = make('b', '', `${self} ${(self.trim() && line.dataset.letter) || ' '}`);
  if (total) {
    gutter.append(make('span', `total t${heatBeside(total, tally.total)}`,
      figureText(total, tally).padStart(TOTAL_WIDTH)));
  }
  line.prepend(gutter);
}

/** @param {HTMLElement} heading */
function showFunctionFigures(heading) {
  const [tally, row] = [tallyOf(), Number(heading.dataset.row)];
  const names = [hasStacks && data.rows[row].isMine && 'charged', 'self', hasStacks && 'total'];
  one('span', heading).textContent = names.flatMap(figure =>
    (figure ? `${figure} ${figureText(figuresOfColumn({figure})[row], tally)}` : [])).join(', ');
}

/**
 * @param {HTMLElement} part  A file, or a fold that has just been unpacked.
 */
function showFigures(part) {
  if (!isRecounted) {
    for (const line of all('[data-heat]', part)) {
      line.classList.replace(line.classList[0],
        String(line.dataset.heat).split(' ')[Number(state.event)]);
    }
    return;
  }
  const [file, from = 0, to = Infinity] = part.id.split('-');
  const lines = linesByFile().get(file === 'unplaced' ? '' : file) || [];
  /** @type {(first: number, last: number) => number[]} */
  const between = (first, last) =>
    lines.filter(([number]) => !(number < first || number > last)).map(([, index]) => index);
  for (const [number, index] of lines) {
    const isWithin = number >= Number(from) && number <= Number(to);
    const line = isWithin && document.getElementById(`${file}-${number}`);
    if (line) showLineFigures(line, index);
  }
  for (const fold of all('details', part)) {
    const [, first, last] = fold.id.split('-').map(Number);
    const indexes = between(first, last);
    one('summary b', fold).textContent = gutterText(indexes);
    one('summary', fold).className = heatClass(indexes);
  }
  all('h4', part).forEach(showFunctionFigures);
  for (const sum of all('h3 > span', part)) {
    const {weight} = costOfLines(tallyOf(), between(0, Infinity));
    sum.textContent =
      `${shareText(weight, tallyOf().total)} (${weightText(weight, Number(state.event))})`;
  }
  if (file === 'unplaced') showUnplaced();
}

/** @param {HTMLElement} file */
function refreshFile(file) {
  if (staleFiles.delete(file)) showFigures(file);
}

/** @param {number} pause  In milliseconds.  The first is long, to let the screen be drawn. */
function refreshFilesLater(pause = 200) {
  const slot = 10;
  clearTimeout(gutterTimer);
  one('main').ariaBusy = staleFiles.size ? 'true' : null;
  if (!staleFiles.size) return;
  gutterTimer = setTimeout(() => {
    // Behind the flame graph, this readies the table too.
    if (isRecounted) tallyOf().totals();
    const end = performance.now() + slot;
    for (const file of staleFiles) if (performance.now() < end) refreshFile(file);
    refreshFilesLater(2 * slot);
  }, pause);
}

function refreshFilesInSight() {
  if (state.view !== 'source') return;
  [...staleFiles].filter(file => {
    const {top, bottom} = file.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  }).forEach(refreshFile);
}

function startGutters() {
  addEventListener('scroll', refreshFilesInSight);
  followers.push(before => {
    if (countsOthers(before) && (isRecounted || before.event !== state.event)) {
      for (const file of all('article')) staleFiles.add(file);
      one('#placements').hidden = isNarrowed() || Boolean(state.event);
    }
    refreshFilesInSight();
    refreshFilesLater();
  });
}
