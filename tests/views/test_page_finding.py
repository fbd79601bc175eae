"""What is sought on the page is found, and what is chosen is seen, kept and undone."""

import shutil
from pathlib import Path

from annotate_support import LOOM, annotate, project
from page_support import NAMES, PageUser, in_each_browser
from record_support import needs_mlrecord
from support import BUILD, MLANNOTATE, run, scratch, write

DEEP = "".join(f"step{n};" for n in range(150))
STORE = f"""main;Store.build;Store.grow 400
main;Store.build;Store.build_all 100
main;Cart.fill;Store.grow 200
main;Cart.fill;Stdlib.(|>) 50
main;{DEEP}Deep.leaf 249
main;Cart.fill;Cart.sliver 1
"""
COLLECTING = """caml_program;camlShop__fill_10;camlStdlib__List__map_20;caml_call_gc;mark_slice 20
caml_program;camlShop__fill_10;caml_call_gc;caml_oldify_one;memmove 10
caml_program;camlShop__sort_11;caml_call_gc;sweep_slice 5
caml_program;camlShop__sort_11;caml_call_gc;caml_final_do_calls;camlShop__last_12 15
caml_program;camlShop__sort_11 50
"""
# Types each name into the search and presses Enter.  Gives the names whose frames were not reached.
SEEK_EACH = """
const field = document.querySelector('#flame input');
return arguments[0].filter(name => {
  field.focus();
  field.value = name;
  field.dispatchEvent(new Event('input'));
  field.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', cancelable: true}));
  const frame = document.activeElement;
  const box = frame.getBoundingClientRect();
  return !frame.matches('.frame.match') || frame.firstChild.data !== name || box.top >= innerHeight;
});
"""


@in_each_browser
class Finding(PageUser):
    def load(self, stacks, address="#flame", *arguments):
        root = scratch()
        annotate(root, "--to=html", "-o", "page.html", *arguments, report=stacks, names=())
        self.open(root / "page.html", address)

    def seek(self, text):
        self.press("/", text, "Enter")

    def test_a_match_that_is_not_drawn_is_marked_and_reached(self):
        self.load(STORE)
        for name, hider in ("Deep.leaf", "step98"), ("Cart.sliver", "all"):
            self.press("/", name)
            self.assertEqual(self.frame_names(".hides"), [hider])
            self.assertIn("Enter goes there", self.text("#flame output"))
            self.press("Enter")
            self.assertEqual(self.frame_names(".match:focus"), [name])
        self.press("u", "/", "sliver")
        self.assertEqual(self.frame_names(".hides"), ["Cart.fill"])
        self.click(".to-match")
        self.assertEqual(self.chips(), {"search": "sliver", "zoom": "Cart.sliver"})
        self.press("u", "i")
        self.seek("step3")
        self.assertEqual(self.frame_names(".match:focus"), ["step3"])

    def test_names_as_people_type_and_paste_them(self):
        self.load(STORE, "")
        for text, names in [
            ('"store.build"', ["Store.build"]),
            ('"build"', ["Store.build"]),
            ("  40.0%  60.0%  Store.grow [lib/store.ml:12]  GC 3%", ["Store.grow"]),
            ("Stdlib.(|>)", ["Stdlib.(|>)"]),
            ("sliver|_ALL", ["Store.build_all", "Cart.sliver"]),
        ]:
            self.press("t", "/", text)
            self.assertEqual(self.texts(NAMES), names, text)
            self.press("Escape")

    def test_a_function_within_a_folded_recursion_is_found(self):
        self.load("main;walk;visit;walk;leaf 48\nmain;other 52\n", "#flame", "--fold-recursion")
        self.assertNotIn("visit", self.frame_names())
        self.press("/", "visit")
        self.assertRegex(self.text("#flame output"), "48.00% of the profile .* unfolds")
        self.press("Enter")
        self.reload()
        self.assertEqual(self.frame_names(".match"), ["visit"])

    def test_the_collector_has_one_figure_and_one_root(self):
        self.load(COLLECTING, "#flame", "--mine=^Shop")
        self.click("#collector button")
        self.assertEqual(self.text("#collector b"), "35.00%")
        self.assertEqual(self.text("#flame output"), "GC as a whole: 35.00% of the profile")
        self.press("Escape", "i")
        frames = self.frames()
        at = frames.index(("<GC as a whole>", 2, 35))
        self.assertEqual(frames[at + 1], ("Shop.fill", 3, 30))
        self.assertIn(("Shop.sort", 3, 5), frames[at:])
        self.assertNotIn("mark_slice", self.frame_names())
        self.seek("mark_slice")
        self.assertEqual(self.frame_names()[:3], ["all", "mark_slice", "caml_call_gc"])

    def test_a_category_is_seen_in_the_other_view_and_undone_there(self):
        self.load(COLLECTING, "")
        self.click("#categories button", "major GC")
        self.press("f", "/", "fill")
        self.assertEqual(self.chips(), {"category": "major GC", "search": "fill"})
        self.assertIn("0 functions in major GC match", self.text("#flame output"))
        self.undo("category")
        self.assertEqual(self.text("#flame output"), "1 function matches: 30.00% of the profile")
        self.back()
        self.assertIn("category", self.chips())

    def test_the_zoom_outlasts_a_double_click_inverting_and_folding(self):
        self.load(STORE + "main;Store.build;Store.build;Store.grow 10\n")
        self.click(".frame", "Cart.fill")
        self.click(".frame", "main", times=2)
        self.assertEqual(self.chips(), {"zoom": "main"})
        self.click(".frame", "Store.grow")
        for button in "#folded", "#inverted", "#folded":
            self.click(button)
            self.assertEqual(self.chips(), {"zoom": "Store.grow"})
        callers = [(name, round(width * 6.1)) for name, level, width in self.frames() if level == 3]
        self.assertEqual(callers, [("Store.build", 410), ("Cart.fill", 200)])
        self.click("#inverted")
        self.assertEqual(self.frame_names(), ["all", "main", "Store.build", "Store.grow"])

    def test_a_small_window_keeps_the_keys_in_sight(self):
        self.narrow_window()
        self.load(STORE, "")
        self.press("t", "Enter", "t")
        for _ in range(3):
            self.press(*["Down"] * 7)
            self.assertTrue(self.is_on_screen("tr:focus .name"))
        self.assertTrue(self.is_on_screen("#calls strong"))
        self.press("?")
        self.assertTrue(self.is_on_screen("#keys dt", "Charged"))
        self.assertTrue(self.is_on_screen("#keys kbd", "Esc"))
        self.press("Escape", "Escape")
        self.assertEqual(self.each("#calls", "it.hidden"), [True])
        self.assertTrue(self.is_on_screen("tr:focus .name"))

    def test_back_returns_to_the_hot_line_and_no_source_clears_it(self):
        root = project(text=LOOM + "(* cold *)\n" * 400)
        annotate(root, "--to=html", "-o", "page.html")
        self.open(root / "page.html")
        self.click("#functions a", "Loom.spin")
        self.click("#f1-35-431 > summary")
        self.click("#f1-355-394 > summary")
        self.browser.run("document.querySelector('#f1-380').scrollIntoView()")
        self.assertFalse(self.is_on_screen(".marked code"))
        self.back()
        self.assert_marked("f1-5")
        self.assertTrue(self.has_focus(".marked"))
        self.click(NAMES, "caml_oldify_one")
        self.assertEqual(self.texts(".marked"), [])
        self.assertIn("-I", self.text("#calls .no-source"))

    def test_the_first_screen_has_the_answer_and_each_figure_its_meaning(self):
        root = project(text=LOOM)
        write(root, "yarn.ml", "let cold = 0\n" * 3)
        annotate(root, "--to=html", "--all", "-o", "page.html")
        self.open(root / "page.html")
        self.assertRegex(self.text("#answer"), r"Loom.spin at loom.ml:5: 80.00%$")
        self.assertTrue(self.is_on_screen("#f1-5 code"))
        self.assertEqual(self.texts("th.n:not([title]), [data-shares]:not([title])"), [])
        self.load(COLLECTING, "", "--mine=^Shop")
        self.assertRegex(self.text("#answer"), r"most goes to Shop.sort: 55.00% \(GC 5.00%\)$")


@in_each_browser
@needs_mlrecord("ocamlopt.opt")
class Compiler(PageUser):
    def test_a_search_reaches_a_frame_of_every_function_in_the_table(self):
        root = scratch()
        library = Path(run("ocamlopt.opt", "-where").stdout.decode().strip())
        shutil.copy(library / "format.ml", root / "copy.ml")
        run(BUILD / "mlrecord", "ocamlopt.opt", "-w", "-a", "-c", "copy.ml", cwd=root)
        run(MLANNOTATE, "--to=html", "-o", "page.html", "ml.pprof", cwd=root)
        self.open(root / "page.html")
        self.press("t", "End")
        names = sorted({name for name in self.texts(NAMES) if not name.startswith("<")})
        self.assertGreater(len(names), 100)
        self.press("f")
        # Each third starts from another graph.
        for third, key in enumerate("uri"):
            self.press("Escape", "f", key)
            self.assertEqual(self.browser.run(SEEK_EACH, names[third::3]), [])
