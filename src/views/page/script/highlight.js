// Keywords, comments and strings, for each file when it first comes on screen.

const LINES_AT_ONCE = 200;
const COMMON_KEYWORDS = 'and as do else end exception fun functor if in include let of open rec ' +
  'sig struct then type val while with ';
const DIALECTS = [
  {files: /\.ml[ily]?$/, keywords: 'assert begin class done downto external for function inherit ' +
    'lazy match method module mutable new object to try when'},
  {files: /\.(sml|sig|fun|ML)$/, keywords: 'andalso case datatype fn handle infix infixr local ' +
    'op orelse raise signature structure where withtype'},
];
const TOKENS = /\(\*|\*\)|'\\?"'|\\.|[A-Za-z_][\w']*|[^]/gu;

/**
 * Comments nest and span lines, so the result must be given a file's tokens from its top.
 * @param {Set<string>} keywords
 * @returns {(token: string) => string}
 */
function tokenClassifier(keywords) {
  let depth = 0;
  let inString = false;
  return token => {
    if (inString || (!depth && token === '"')) {
      if (token === '"') inString = !inString;
      return 'string';
    }
    if (token === '(*') depth++;
    if (!depth) return keywords.has(token) ? 'keyword' : '';
    if (token === '*)') depth--;
    return 'comment';
  };
}

/**
 * @param {HTMLElement} code
 * @param {(token: string) => string} kindOf
 */
function highlightLine(code, kindOf) {
  const runs = [{kind: '', text: ''}];
  for (const token of String(code.textContent).match(TOKENS) || []) {
    const kind = kindOf(token);
    if (runs[runs.length - 1].kind === kind) runs[runs.length - 1].text += token;
    else runs.push({kind, text: token});
  }
  if (runs.length === 1) return;
  code.replaceChildren();
  for (const {kind, text} of runs) code.append(kind ? make('span', kind, text) : text);
}

/**
 * A long file is done in pieces, between which the page answers.
 * @param {Element} article
 */
async function highlight(article) {
  const name = String(one('h3', article).childNodes[0].textContent).trim();
  const dialect = DIALECTS.find(each => each.files.test(name));
  if (!dialect) return;
  const kindOf = tokenClassifier(new Set((COMMON_KEYWORDS + dialect.keywords).split(' ')));
  let done = 0;
  for (const part of all('.lines > p, details:not(:has(details))', article)) {
    unpackFold(part);
    for (const code of all('code', part)) {
      highlightLine(code, kindOf);
      if (++done % LINES_AT_ONCE === 0) await new Promise(resume => setTimeout(resume));
    }
  }
}

function startHighlighting() {
  const watcher = new IntersectionObserver(entries => {
    for (const {target} of entries.filter(entry => entry.isIntersecting)) {
      watcher.unobserve(target);
      highlight(target);
    }
  });
  const [first, ...others] = all('article');
  if (first) highlight(first);
  for (const article of others) watcher.observe(article);
}
