"""The page of a comparison: of mlcompare's runs, and of two builds with different functions."""

import functools
import json

from page_support import NAMES, PageUser, in_each_browser
from record_support import needs_mlrecord
from support import BUILD, MLANNOTATE, run, scratch, write

SPIN = "let[@inline never] {} n =\n  let s = ref 0 in for i = 1 to n do s := !s * 3 + i done; !s\n"
MAIN = "let () = print_int (Keep.steady 40_000_000 + Edit.{} 60_000_000 + Edit.shrinks {})\n"


@functools.cache
def compared():
    """Edit.before is no longer called, and has moved from line 1 to line 6."""
    root = scratch()
    write(root, "keep.ml", SPIN.format("steady") + "let () = ignore (steady 120_000_000)\n")
    for program, edit, main in [
        ("old", SPIN.format("before") + SPIN.format("shrinks"), MAIN.format("before", 200_000_000)),
        (
            "new",
            "(* edited *)\n" + "".join(map(SPIN.format, ["after", "shrinks", "before"])),
            MAIN.format("after", 20_000_000),
        ),
    ]:
        write(root, "edit.ml", edit)
        write(root, "main.ml", main)
        run("ocamlopt", "-g", "keep.ml", "edit.ml", "main.ml", "-o", program, cwd=root)
    run(BUILD / "mlcompare", "--runs=8", "-o", "runs", "./old", "./new", cwd=root)
    run(MLANNOTATE, "--to=html", "-o", "page.html", "--base=runs/1.pprof", "runs/2.pprof", cwd=root)
    command = BUILD / "mlreport", "--to=json", "--base=runs/1.pprof", "runs/2.pprof"
    return root, json.loads(run(*command, cwd=root).stdout)["rows"]


@in_each_browser
@needs_mlrecord("ocamlopt")
class Changes(PageUser):
    def setUp(self):
        super().setUp()
        root, self.rows = compared()
        self.open(root / "page.html")

    def test_real_changes_come_first_with_their_intervals(self):
        real = [row["name"] for row in self.rows if not row["noise"]]
        noise = [row["name"] for row in self.rows if row["noise"]]
        self.assertEqual(real[0], "Edit.shrinks")
        names = self.each(NAMES, "it.firstChild.textContent")
        self.assertEqual(names, (real + noise)[: len(names)])
        change = r"-[\d,]+ ms \xb1 [\d,.]+ ms"
        self.assertRegex(self.text("#answer"), rf"real change is in Edit.shrinks at edit.ml:5: {change}")
        self.assertRegex(self.table()[0][0], f"^{change}$")
        self.assertEqual(len(self.texts("#rows td:first-child :is(.more, .less)")), len(real))
        self.assertEqual(self.texts("#rows .muted td:first-child :is(.more, .less)"), [])
        self.assertTrue(self.texts("#rows .muted"))

        self.assertRegex(self.texts("#categories li")[0], f"^program .*%{change}$")
        self.assertRegex(self.texts("h3")[0], f"^edit.ml .*{change}$")
        self.assertRegex("\n".join(self.texts("h4")), f"Edit.shrinks .*{change}")
        self.press("t", "Enter")
        self.assertRegex(self.text(".callers .n"), f"^{change}$")
        self.assert_readable_in_both_themes()
        self.click("#functions th button", "Total")
        is_real = self.each("#rows td:nth-child(3)", "!!it.querySelector('.more, .less')")
        self.assertEqual(is_real, sorted(is_real, reverse=True))

    def test_what_is_new_or_gone_is_marked_and_leads_to_todays_source(self):
        badges = dict(self.each(".name:has(.badge)", "[it.firstChild.textContent, it.lastChild.textContent]"))
        self.assertEqual((badges["Edit.after"], badges["Edit.before"]), ("new", "gone"))
        self.assertNotIn("Edit.shrinks", badges)
        self.click("#functions a", "Edit.before")
        self.assertEqual(self.text("tr.chosen .place"), "edit.ml:6")
        self.assertEqual(self.text(".marked code"), "let[@inline never] before n =")
        self.assertRegex(self.text("h4:has(+ .marked)"), "^Edit.before .*gone$")
