"""The HTML page of made-up profiles, in real browsers.  test_page_live.py has recorded ones."""

import json
import random
import re
import unittest

from annotate_support import LOOM, SCRIPT, YARN, annotate, project, sample
from page_support import NAMES, PageUser, in_each_browser
from support import scratch, write

MARKUP = "</script><img src=x onerror=\"document.title='run'\">&amp;<!--"
FAULTS = sample("camlLoom__weave_90+0x4", 9, event="faults") + sample(
    "clear_page_rep+0x7", 1, image="[kernel.kallsyms]", event="faults"
)


def chain(count, *frames, event="cpu-clock"):
    """FRAMES are from the innermost."""
    lines = "".join(f"\t 5510a0 {frame} (/bin/prog)\n" for frame in frames)
    return f"prog  7  1.500000:  1000 {event}: \n{lines}\n" * count


@in_each_browser
class Page(PageUser):
    def load(self, root, *arguments, address="", **options):
        annotate(root, "--to=html", "-o", "page.html", *arguments, **options)
        self.open(root / "page.html", address)

    def load_folded(self, text, address="#flame"):
        self.load(scratch(), report=text, names=(), address=address)

    def test_the_table_sorts(self):
        self.load(project())
        hottest = ["Loom.spin", "caml_oldify_one", "Loom.weave", "clear_page_rep"]
        self.assertEqual(self.texts(NAMES), hottest)
        for title, names in [
            ("Function", sorted(hottest, key=str.lower)),
            ("Samples", hottest),
            ("Samples", hottest[::-1]),
            ("Share", hottest),
        ]:
            self.click("#functions th button", title)
            self.assertEqual(self.texts(NAMES), names)

    def test_without_stacks_it_says_how_to_get_them(self):
        self.load(project(), address="#flame")
        self.assertIn("mlrecord PROGRAM", self.text(".advice"))
        self.assertEqual(self.each("#flame, #to-flame, #calls", "it.hidden"), [True] * 3)
        self.assertEqual(
            self.texts("#functions th"), ["Share", "Samples", "Function", "Where", "Category"]
        )
        heats = self.each("#f1-2, #f1-31, #f1-4, #f1-5", "getComputedStyle(it).backgroundColor")
        self.assertEqual(len(set(heats)), 4)
        self.assertEqual(
            self.texts("#categories li"), ["program 85.00%", "minor GC 12.00%", "kernel 3.00%"]
        )
        self.click("#categories button", "program")
        self.assertEqual(self.texts(NAMES), ["Loom.spin", "Loom.weave"])
        self.click("#functions input")
        self.press("WEA")
        self.assertEqual(self.texts(NAMES), ["Loom.weave"])
        self.click("#functions a", "Loom.weave")
        self.assert_marked("f1-31")

    def test_a_link_into_a_long_fold_opens_only_its_piece(self):
        self.load(project(text=LOOM + "(* cold *)\n" * 400), "--threshold=30", address="#f1-200")
        self.assert_marked("f1-200")
        self.assertEqual(self.each(".lines [open]", "it.id"), ["f1-9-431", "f1-169-208"])
        self.click("#functions a", "Loom.weave")
        self.assertEqual(self.texts(":target code"), ["  List.init n spin"])
        self.assert_marked("f1-31")

    def test_the_folds_of_a_large_page_are_unpacked_when_needed(self):
        root = project(text=LOOM + "(* cold *)\n" * 6000)
        write(root, "yarn.ml", YARN + "let cold = 0\n" * 300 + MARKUP + "</noscript>\n")
        self.load(root, "--threshold=30", address="#f2-304")
        self.assertIn("<noscript>", (root / "page.html").read_text())
        self.assert_marked("f2-304")
        self.assertEqual(self.texts(".marked code"), [MARKUP + "</noscript>"])
        self.browser.wait_until("!!document.querySelector('#f2-200 .keyword')")

    def test_heat_and_categories_follow_the_sorted_event(self):
        self.load(project(), report=SCRIPT + FAULTS)
        heats = "#f1-5, #f1-31", "it.classList[0]"
        self.assertEqual(self.each(*heats), ["h4", "h2"])
        self.click("#functions th button", "faults")
        for _ in "now", "after a reload":
            self.assertEqual(self.each(*heats), ["h0", "h4"])
            self.assertEqual(self.text("#categories h2"), "Categories: faults")
            self.assertEqual(
                self.texts("#categories li"), ["program 90.00%", "kernel 10.00%", "minor GC 0.00%"]
            )
            self.reload()
        self.press_until("Tab", "th:first-child button")
        self.press("Enter")
        self.assertEqual(self.each(*heats), ["h4", "h2"])

    def test_the_flame_graph_follows_the_sorted_event(self):
        report = chain(3, "spin+0x1", "main+0x1")
        report += chain(2, "touch+0x1", "main+0x1", event="faults")
        self.load(scratch(), report=report, names=())
        self.click("#functions th button", "faults")
        self.assertEqual(self.texts(NAMES)[0], "touch")
        self.press("f")
        self.assertEqual(self.frames(), [("all", 1, 100), ("main", 2, 100), ("touch", 3, 100)])

    def test_no_source_agrees_with_the_table(self):
        root = project()
        (root / "yarn.ml").unlink()
        self.load(root, report=SCRIPT + sample("caml_major_collection_slice+0x1", 25))
        self.assertEqual(self.text("#collector"), "GC as a whole 29.60%")
        rows = self.each("#unplaced tbody tr", "[...it.cells].map(cell => cell.textContent)")
        self.assertEqual(self.text("#unplaced h3 span"), "48.00% (60 samples)")
        self.assertEqual([row[1] for row in rows], ["25", "20", "12", "3"])
        self.assertEqual(rows.pop(1)[-1], "of 64.00% (80 samples); the rest is on lines")
        self.assertEqual(rows, [row for row in self.table() if row[-1] != "program"])

    def test_every_heat_and_change_is_readable(self):
        root = project(text=LOOM.replace("n spin", 'n spin (* a *) "b" let'))
        write(root, "base.txt", sample("camlLoom__weave_90+0x4", 90))
        self.load(root, "--base=base.txt")
        self.assertEqual(self.each("#f1-5, #f1-31", "it.className"), ["more4", "less4"])
        self.browser.wait_until("!!document.querySelector('#f1-31 .string')")
        self.browser.run(
            "const line = document.querySelector('#f1-31');"
            "for (const kind of ['h', 'more', 'less']) for (const heat of '1234')"
            "  line.after(Object.assign(line.cloneNode(true), {className: kind + heat}));"
        )
        self.assert_readable_in_both_themes()

    def test_a_long_table_scrolls_to_its_end_and_no_name_is_cut(self):
        stem = "Some_library.Its_functor.Make.a_long_function_name.inner"
        self.load_folded("".join(f"main;{stem}{n} {900 - n}\n" for n in range(600)), "")
        self.assertEqual(self.each(NAMES, "it.scrollWidth > it.clientWidth").count(True), 0)
        self.assertEqual(self.each(".scroll", "it.scrollWidth > it.clientWidth"), [False])
        self.press("t", "End")
        self.assertEqual(len(self.texts(NAMES)), int(self.text("#functions output")))
        self.assertTrue(self.is_on_screen("tr:focus"))
        self.press("/", "inner1")
        self.assertEqual(self.each(".scroll", "it.scrollTop"), [0])
        self.assertRegex(self.text("#functions output"), r"^111 of 60\d match$")

    def test_a_stack_of_thousands_of_frames_is_walked_by_zooming(self):
        self.load_folded("main;" + "even;odd;" * 2500 + "leaf 7\nmain;other 3\n")
        self.assertIn("deeper", self.text("#flame-note"))
        self.click(".frame[aria-level='101']")
        self.assertEqual(self.frames()[-1], ("even", 201, 100))
        self.assertLess(len(self.address()), 30)
        self.press("r", "u")
        self.assertEqual(
            [name for name, _, _ in self.frames()], ["all", "main", "even", "odd", "leaf", "other"]
        )

    def test_frames_and_searches_agree_with_random_stacks(self):
        draw = random.Random(15)
        stacks = {
            tuple(draw.choices(["fa", "fb", "fc"], k=draw.randint(1, 5))): draw.randint(50, 99)
            for _ in range(40)
        }
        total = sum(stacks.values())
        self.load_folded("".join(f"{';'.join(stack)} {n}\n" for stack, n in stacks.items()))
        for step in 1, -1:
            expected, found, path = {}, {}, []
            for stack, count in stacks.items():
                for depth in range(len(stack) + 1):
                    start = stack[::step][:depth]
                    expected[start] = expected.get(start, 0) + count
            for name, level, width in self.frames():
                path[level - 1 :] = [name]
                found[tuple(path[1:])] = round(width * total / 100)
            self.assertEqual(found, expected)
            self.press("i")
        self.press("/", "fa|FC")
        matched = sum(n for stack, n in stacks.items() if {"fa", "fc"} & set(stack))
        self.assertEqual(
            self.text("#flame output"),
            f"2 functions match: {100 * matched / total:.2f}% of the profile",
        )

    def test_an_address_of_another_page_is_harmless(self):
        for address in "#f9-9&fn=99&sort=77&event=5", "#flame&zoom=99.x&line=%22&fn=x", "#%":
            self.load_folded("main;leaf 7\n", address)
            self.press("f")
            self.assertEqual(len(self.frames()), 3)

    def test_markup_in_sources_and_names_stays_text(self):
        text, file = LOOM.replace("A loom.", MARKUP), '<b>"a".ml'
        root = project(loom=file, text=text)
        write(root, "prog.map", f"x\t{MARKUP}\t{file}:2\tcategory={MARKUP}\n")
        self.load(root, report=chain(1, "x+0x1", "x+0x2", event="<img>"))
        self.browser.wait_until("!!document.querySelector('.keyword')")
        self.assertEqual(self.texts("#f1 code"), text.splitlines())
        self.assertIn(MARKUP, self.texts(NAMES))
        self.assertEqual(self.texts("#categories button"), [MARKUP])
        self.click("#functions a", MARKUP)
        self.assertEqual(self.texts(".call .category"), [MARKUP] * 2)
        self.press("f", "Down", "Down")
        self.assertEqual(self.frame_names(), ["all", MARKUP, MARKUP])
        self.assertEqual(self.texts("img, h3 b"), [])


class Markup(unittest.TestCase):
    def test_without_its_script_every_link_has_its_line(self):
        page = annotate(project(), "--to=html").out.split("<script")[0]
        links = set(re.findall(r'href="#([^"]+)"', page))
        self.assertLessEqual({f"f1-{line}" for line in range(1, 32)}, links)
        self.assertLessEqual(links, set(re.findall(r' id="([^"]+)"', page)))

    def test_too_many_frames_are_cut_from_the_middles(self):
        stacks = "".join(f"main;f{n};{'a;b;' * 1500}leaf 1\n" for n in range(1400))
        page = annotate(scratch(), "--to=html", report=stacks, names=()).out
        data = json.loads(re.search(r'id="data">(.*?)</script>', page, re.S)[1])
        self.assertEqual((data["whole"]["limit"], data["samples"]["count"]), (1501, 1400))
        self.assertEqual(data["folded"]["limit"], 0)
        self.assertLess(len(page), 1_000_000)
