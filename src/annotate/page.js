'use strict';

const table = document.querySelector('#functions table');
const body = table.tBodies[0];
const rows = [...body.rows];
const titles = [...table.tHead.rows[0].cells];

function sortBy(title) {
  const numeric = title.classList.contains('n');
  const was = title.getAttribute('aria-sort');
  const descending = was ? was === 'ascending' : numeric;
  const keyOf = cell =>
    numeric ? Number(cell.style.getPropertyValue('--p') || cell.textContent) : cell.textContent;
  const compare = numeric ? (a, b) => a - b : new Intl.Collator('en', {numeric: true}).compare;
  const keyed = rows.map(row => [keyOf(row.cells[title.cellIndex]), row]);
  keyed.sort(([a], [b]) => (descending ? compare(b, a) : compare(a, b)));
  body.replaceChildren();
  for (const [, row] of keyed) body.append(row);
  for (const other of titles) other.removeAttribute('aria-sort');
  title.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
}

for (const title of titles) {
  const button = document.createElement('button');
  button.append(...title.childNodes);
  title.append(button);
  title.addEventListener('click', () => sortBy(title));
}
titles[0].setAttribute('aria-sort', 'descending');
const shares = [...body.querySelectorAll('.share')].map(cell => Number(cell.style.getPropertyValue('--p')));
table.style.setProperty('--most', shares.reduce((a, b) => Math.max(a, b), 0.01));

const search = document.querySelector('#functions input');
const categories = [...document.querySelectorAll('#categories button')];
let category = null;

function filter() {
  const wanted = search.value.trim().toLowerCase();
  for (const row of rows) {
    const [name, place, kind] = [...row.cells].slice(-3).map(cell => cell.textContent);
    row.hidden = !`${name} ${place}`.toLowerCase().includes(wanted) ||
      (category !== null && kind !== category.textContent);
  }
}

search.hidden = false;
search.addEventListener('input', filter);
for (const button of categories) {
  button.addEventListener('click', () => {
    category = category === button ? null : button;
    for (const each of categories) each.setAttribute('aria-pressed', each === category);
    filter();
  });
}

// A cold function's line is folded away.
body.addEventListener('click', event => {
  const link = event.target.closest('a');
  if (!link) return;
  document.querySelector(link.hash).closest('details')?.setAttribute('open', '');
  body.querySelector('.chosen')?.classList.remove('chosen');
  link.closest('tr').classList.add('chosen');
});

const common = 'and as do else end exception fun functor if in include let of open rec sig ' +
  'struct then type val while with ';
const ocaml = 'assert begin class done downto external for function inherit lazy match method ' +
  'module mutable new object to try when';
const sml = 'andalso case datatype fn handle infix infixr local op orelse raise signature ' +
  'structure where withtype';

// Comments nest and span lines, so a file is read from its top.
function highlight(article) {
  const name = article.querySelector('h3').firstChild.data.trim();
  const dialect = /\.ml[ily]?$/.test(name) ? ocaml : /\.(sml|sig|fun|ML)$/.test(name) ? sml : null;
  if (!dialect) return;
  const keywords = new Set((common + dialect).split(' '));
  const tokens = /\(\*|\*\)|'\\?"'|\\.|[A-Za-z_][\w']*|[^]/gu;
  let depth = 0;
  let inString = false;

  function kindOf(token) {
    if (inString || (!depth && token === '"')) {
      if (token === '"') inString = !inString;
      return 'string';
    }
    if (token === '(*') depth++;
    if (!depth) return keywords.has(token) ? 'keyword' : '';
    if (token === '*)') depth--;
    return 'comment';
  }

  for (const code of article.querySelectorAll('code')) {
    const runs = [];
    for (const token of code.textContent.match(tokens) ?? []) {
      const kind = kindOf(token);
      if (runs.at(-1)?.className === kind) runs.at(-1).textContent += token;
      else runs.push({className: kind, textContent: token});
    }
    code.replaceChildren();
    for (const run of runs) {
      code.append(run.className ? Object.assign(document.createElement('span'), run) : run.textContent);
    }
  }
}

const watcher = new IntersectionObserver(entries => {
  for (const {target, isIntersecting} of entries) {
    if (!isIntersecting) continue;
    watcher.unobserve(target);
    highlight(target);
  }
});
const [first, ...others] = document.querySelectorAll('article');
if (first) highlight(first);
for (const article of others) watcher.observe(article);
