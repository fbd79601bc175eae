"""The HTML page, in a real browser."""

import contextlib
import json
import os
import subprocess
import time
import unittest

from annotate_support import LOOM, SCRIPT, annotate, project, sample
from support import needs, scratch, write

MARKUP = "</script><img src=x onerror=\"document.title='run'\">&amp;"


class Browser:
    """Headless Chromium, through the DevTools protocol on its descriptors 3 and 4."""

    def __init__(self):
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
            "--disable-background-networking",
            "--disable-component-update",
            "--remote-debugging-pipe",
            "--window-size=1400,500",
            f"--user-data-dir={scratch()}",
        ] + ["--no-sandbox"] * (os.geteuid() == 0)
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec timeout 300 chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.pending, self.events, self.serial, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Network", "Runtime", "Log":
            self.call(domain + ".enable")

    def close(self):
        self.session = {}
        with contextlib.suppress(EOFError):
            self.call("Browser.close")
        self.process.communicate()

    def receive(self):
        while b"\0" not in self.pending:
            more = self.process.stdout.read(65536)
            if not more:
                raise EOFError("Chromium has ended")
            self.pending += more
        text, self.pending = self.pending.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **params):
        self.serial += 1
        request = {"id": self.serial, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.serial:
            pass
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not self.value(condition):
            assert time.monotonic() < deadline, condition
            time.sleep(0.05)

    def load(self, path):
        self.events = []
        self.call("Page.navigate", url=path.as_uri())
        self.wait_until(f"document.readyState + location.href == 'complete{path.as_uri()}'")

    def value(self, expression):
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        return self.value(
            f"[...document.querySelectorAll({selector!r})].map(each => each.textContent)"
        )

    def click(self, selector, text):
        x, y = self.value(
            f"{{const all = [...document.querySelectorAll({selector!r})];"
            f"const it = all.find(each => each.textContent === {text!r});"
            "it.scrollIntoView({block: 'nearest'});"
            "const box = it.getBoundingClientRect(); [box.x + 3, box.y + box.height / 2]}"
        )
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)


@needs("chromium")
class Page(unittest.TestCase):
    NAMES = "#functions tr:not([hidden]) .name"

    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def load(self, root, *arguments, report=SCRIPT):
        annotate(root, "--to=html", "-o", "page.html", *arguments, report=report)
        self.browser.load(root / "page.html")

    def tearDown(self):
        requests = self.browser.seen("Network.requestWillBeSent")
        self.assertEqual([os.path.basename(r["request"]["url"]) for r in requests], ["page.html"])
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.seen("Log.entryAdded"), [])

    def test_the_table_sorts(self):
        self.load(project())
        hottest = ["Loom.spin", "caml_oldify_one", "Loom.weave", "clear_page_rep"]
        self.assertEqual(self.browser.texts(self.NAMES), hottest)
        for title, names in [
            ("Function", sorted(hottest, key=str.lower)),
            ("Samples", hottest),
            ("Samples", hottest[::-1]),
            ("Share", hottest),
        ]:
            self.browser.click("#functions th button", title)
            self.assertEqual(self.browser.texts(self.NAMES), names)

    def test_a_link_leads_to_its_line_even_if_that_is_folded(self):
        for view in "--all", "--threshold=30":
            self.load(project(), view)
            in_view = (
                "{const box = document.getElementById('f1-30').getBoundingClientRect();"
                "!!document.elementFromPoint(box.x + 5, box.y + 5)?.closest('#f1-30')}"
            )
            self.assertFalse(self.browser.value(in_view))
            self.browser.click("#functions a", "Loom.weave")
            self.browser.wait_until("!!document.querySelector(':target')")
            self.assertEqual(self.browser.texts(":target code"), ["let weave n ="])
            self.assertTrue(self.browser.value(in_view))

    def test_categories_are_shown_and_filter_the_table(self):
        self.load(project())
        self.assertEqual(
            self.browser.texts("#categories li"),
            ["program 85.00%", "minor GC 12.00%", "kernel 3.00%"],
        )
        self.browser.click("#categories button", "program")
        self.assertEqual(self.browser.texts(self.NAMES), ["Loom.spin", "Loom.weave"])
        self.browser.click("#functions input", "")
        self.browser.call("Input.insertText", text="WEA")
        self.assertEqual(self.browser.texts(self.NAMES), ["Loom.weave"])

    def test_lines_are_coloured_by_heat(self):
        self.load(project())
        colours = self.browser.value(
            "['f1-2', 'f1-31', 'f1-4', 'f1-5']"
            ".map(id => getComputedStyle(document.getElementById(id)).backgroundColor)"
        )
        self.assertEqual(len(set(colours)), 4)

    def test_markup_in_sources_and_names_stays_text(self):
        text, file = LOOM.replace("A loom.", MARKUP), '<b>"a".ml'
        root = project(loom=file, text=text)
        write(root, "prog.map", f"x\t{MARKUP}\t{file}:2\tcategory={MARKUP}\n")
        self.load(root, report=sample("x", image="/<img>", event="<img>"))
        self.browser.wait_until("!!document.querySelector('.keyword')")
        self.assertEqual(self.browser.texts("#f1 code"), text.splitlines())
        self.assertEqual(self.browser.texts(self.NAMES), [MARKUP])
        self.assertEqual(self.browser.texts("#categories button"), [MARKUP])
        self.assertEqual(self.browser.texts("img, h3 b"), [])
