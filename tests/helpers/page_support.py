"""A user of the HTML page, with a mouse and keys, in each browser."""

import atexit
import functools
import shutil
import sys
import unittest

from support import BUILD, DATA, MLANNOTATE, SOURCE, needs, run, scratch

sys.path.append(str(SOURCE / "bench"))
from browser import TOOLS, Browser  # noqa: E402

WIDE = 1280, 700
NAMES = "#functions tbody .name"
FIND = """
const [selector, text] = arguments;
const it = [...document.querySelectorAll(selector)].find(each => !text ||
  each.textContent === text || (each.matches('.frame') && each.firstChild.data === text));
if (!it) throw new Error(`no ${selector} reads ${text}`);
"""
# A point where the element is uppermost, or null.
POINT = """
const point = () => {
  const box = it.getClientRects()[0];
  const at = box && [Math.ceil(box.x + Math.min(3, box.width / 2)),
    Math.round(box.y + Math.min(8, box.height / 2))];
  const top = at && document.elementFromPoint(...at);
  return top && it.contains(top) ? at : null;
};
"""
# The texts whose contrast with what is behind them is less than WCAG's 4.5.
FAINT_TEXTS = """
const canvas = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
const known = new Map();
const light = color => {
  if (!known.has(color)) {
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(c => c / 255)
      .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
    known.set(color, 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05);
  }
  return known.get(color);
};
const behind = element => {
  const color = getComputedStyle(element).backgroundColor;
  return color === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : color;
};
const kinds = new Set();
const kindOf = it => it ? `${kindOf(it.parentElement)} ${it.tagName}.${it.className}` : '';
return [...document.querySelectorAll('body :not(script)')].filter(element => {
  if (![...element.childNodes].some(node => node.data && node.data.trim())) return false;
  if (kinds.size === kinds.add(kindOf(element)).size) return false;
  const ratio = light(getComputedStyle(element).color) / light(behind(element));
  return Math.max(ratio, 1 / ratio) < 4.5;
}).map(element => element.parentElement.className + ' ' + element.outerHTML);
"""


@functools.cache
def recorded_plant(*options, workers=2):
    """A folder with plant.ml, ml.pprof and page.html."""
    root = scratch()
    shutil.copy(DATA / "live/plant.ml", root)
    libraries = "-I", "+threads", "unix.cmxa", "threads.cmxa"
    run("ocamlopt", "-g", *libraries, "plant.ml", "-o", "plant", cwd=root)
    # In so short a run, the default rate leaves the leak with a dozen samples.
    fine = ["-c", 100_000] * ("--heap" in options)
    run(BUILD / "mlrecord", *options, *fine, "./plant", 0.4, workers, cwd=root)
    run(MLANNOTATE, "--to=html", "-o", "page.html", "ml.pprof", cwd=root)
    return root


@functools.cache
def browser_of(kind):
    browser = Browser(kind, scratch())
    atexit.register(browser.close)
    browser.resize(*WIDE)
    return browser


def in_each_browser(tests):
    """Replace a class of tests by one for each browser, in its module."""
    for kind, tools in TOOLS.items():
        name = f"{tests.__name__}In{kind.title()}"
        fields = {"kind": kind, "__module__": tests.__module__}
        made = type(name, (tests, unittest.TestCase), fields)
        setattr(sys.modules[tests.__module__], name, needs(*tools)(made))
    return tests


class PageUser:
    def setUp(self):
        self.browser = browser_of(self.kind)
        self.value, self.press = self.browser.value, self.browser.press

    def tearDown(self):
        self.assertEqual(self.value("errors"), [])
        self.assertEqual(self.value("performance.getEntriesByType('resource').length"), 0)
        if self.kind == "chromium":
            # It has the requests that the page's policy refused, and errors while loading.
            self.assertEqual(self.browser.call("/se/log", type="browser"), [])

    def await_page(self):
        self.browser.wait_until("document.body.matches('.ready')")
        self.browser.run("window.errors = []; onerror = error => { errors.push(error); }")
        self.settle()

    def settle(self):
        """Wait for the frames and the files that are off the screen."""
        self.browser.wait_until("!document.querySelector('[aria-busy]')")

    def narrow_window(self):
        self.addCleanup(self.browser.resize, *WIDE)
        self.browser.resize(900, 700)

    def open(self, path, address=""):
        self.browser.load(path, address)
        self.await_page()

    def reload(self):
        self.browser.call("/refresh")
        self.await_page()

    def back(self):
        before = self.address()
        self.browser.run(
            "const done = new Promise(then => addEventListener('popstate', () => then()));"
            "history.back(); return done"
        )
        self.assertNotEqual(self.address(), before)

    def address(self):
        return self.value("location.hash")

    def each(self, selector, expression):
        return self.browser.run(
            f"return [...document.querySelectorAll(arguments[0])].map(it => {expression})", selector
        )

    def texts(self, selector):
        return self.each(selector, "it.textContent")

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def is_on_screen(self, selector, text=None):
        return self.browser.run(FIND + POINT + "return point() !== null", selector, text)

    def click(self, selector, text=None, times=1):
        scroll = "if (!point()) it.scrollIntoView({block: 'center'}); return point()"
        point = self.browser.run(FIND + POINT + scroll, selector, text)
        self.assertTrue(point, f"{selector} {text} cannot be clicked")
        # A browser takes two clicks on one spot for a double click, unless the mouse has left it.
        self.browser.use_mouse((0, 0), point, *["Down", "Up"] * times)

    def drag(self, selector, start, end):
        """Between two fractions of an element's width."""
        box = self.each(selector, "it.getBoundingClientRect().toJSON()")[0]
        first, last = ((round(box["x"] + at * box["width"]), round(box["y"]) + 9) for at in (start, end))
        self.browser.use_mouse(first, "Down", last, "Up")

    def chips(self):
        """What the page says is chosen, by its kind."""
        return dict(self.each(".chip", "[it.dataset.kind, it.querySelector('b').textContent]"))

    def undo(self, kind):
        self.click(f".chip[data-kind='{kind}']")

    def has_focus(self, selector):
        return self.browser.run("return document.activeElement.matches(arguments[0])", selector)

    def press_until(self, key, selector):
        for _ in range(60):
            if self.has_focus(selector):
                return
            self.press(key)
        self.fail(f"{key} does not reach {selector}")

    def assert_marked(self, line):
        self.assertEqual(self.each(".marked", "it.id"), [line])
        self.assertTrue(self.is_on_screen(".marked code"))

    def table(self):
        """The rows that are listed, each as the texts of its cells."""
        return self.each("#functions tbody tr", "[...it.cells].map(cell => cell.textContent)")

    def frame_names(self, selector=".frame"):
        self.settle()
        return self.each(selector, "it.firstChild.data")

    def frames(self):
        """(name, level, width in percent) of each frame, callers first."""
        self.settle()
        found = "[it.firstChild.textContent, +it.ariaLevel, parseFloat(it.style.width)]"
        return [tuple(frame) for frame in self.each(".frame", found)]

    def assert_readable_in_both_themes(self):
        papers = set()
        for media in "not all", "all":
            self.browser.run(
                "[...document.styleSheets[0].cssRules].find(rule => rule.media)"
                ".media.mediaText = arguments[0]",
                media,
            )
            papers.add(self.value("getComputedStyle(document.body).backgroundColor"))
            self.assertEqual(self.browser.run(FAINT_TEXTS)[:3], [])
        self.assertEqual(len(papers), 2)
