"""What mlannotate shows of stacks, and of a base."""

import json
import re
import unittest

from annotate_support import (
    TOWER,
    annotate,
    gutter_total,
    lines_of,
    stack,
    to_pprof,
    tower,
    tower_map,
    tower_script,
)
from support import BUILD, needs, run, write

CALLS = {3: 60, 6: 30, 9: 60, 10: 30, 15: 10, 16: 90}
# Self, charged and total.
FUNCTIONS = {
    "Tower.lay": (30, 70, 70),
    "Tower.survey": (0, 30, 30),
    "Tower.build": (0, 0, 90),
    "Tower.main": (0, 0, 100),
}


def view(root, *arguments):
    return annotate(root, *arguments, "script.txt").out


def document(root, *arguments):
    return json.loads(view(root, "--to=json", *arguments))


def calls_in(text):
    return {int(n): float(share) for share, n in re.findall(r"\( *([\d.]+)%\) +(\d+) \|", text)}


def functions_in(text):
    found = re.findall(r"-- (\S+): self ([\d.]+)%, charged ([\d.]+)%, total ([\d.]+)%", text)
    return {name: tuple(map(float, shares)) for name, *shares in found}


def calls_of(document):
    return {call["line"]: call["total"] for call in document["files"][0]["calls"]}


class Stacks(unittest.TestCase):
    def test_the_source_view_counts_a_recursion_once(self):
        text = view(tower())
        self.assertEqual(calls_in(text), CALLS)
        self.assertEqual(functions_in(text), FUNCTIONS)
        self.assertEqual(gutter_total(text), 100)
        self.assertNotRegex(text, r"Tower\.\w+: total")

    def test_a_function_that_only_calls_is_shown_at_its_definition(self):
        text = view(tower(), "--context=0", "--threshold=50")
        self.assertRegex(text, r"-- Tower\.main: .*\n +14 \| let main")
        self.assertNotIn("Tower.survey", text)

    def test_without_stacks_a_function_has_one_figure(self):
        text = annotate(tower(), report=stack(3, "lay+14")).out
        self.assertIn("-- Tower.lay: total 100.00% (3 samples)\n", text)
        self.assertNotIn("harged", text)

    def test_json(self):
        found = document(tower())
        self.assertEqual({line: n["count"] for line, n in calls_of(found).items()}, CALLS)
        definitions = {each["name"]: each for each in found["definitions"]}
        for name, figures in FUNCTIONS.items():
            counts = tuple(definitions[name][key]["count"] for key in ("self", "charged", "total"))
            self.assertEqual(counts, figures, name)
        self.assertEqual(
            {name: each["own_lines"] for name, each in definitions.items()},
            dict(zip(FUNCTIONS, ([2, 3], [6], [9, 10], [15, 16]))),
        )
        callers = definitions["Tower.lay"]["callers"]
        self.assertCountEqual(
            [(each["name"], each["line"], each["total"]["count"]) for each in callers],
            [("Tower.lay", 3, 60), ("Tower.build", 9, 60), ("Tower.main", 15, 10)],
        )

    def test_copies_and_notes_have_self_time_alone(self):
        root = tower()
        notes = view(root, "--to=quickfix", "--tree=T")
        self.assertEqual(notes, "tower.ml:2:3: note: 30.00% (30 samples) in Tower.lay, by line\n")
        self.assertEqual(re.findall(r"[\d.]+%", (root / "T/tower.ml").read_text()), ["30.00%"] * 2)

    def test_a_pprof_file_gives_the_same_with_no_map(self):
        root = tower()
        to_pprof(root, "ml.pprof", tower_script())
        expected = view(root)
        (root / "prog.map").unlink()
        self.assertEqual(annotate(root, "ml.pprof", names=()).out, expected)


class Choosing(unittest.TestCase):
    def test_focus(self):
        text = view(tower(), "--focus=Tower.survey")
        self.assertEqual(calls_in(text), {6: 100, 10: 100, 16: 100})
        self.assertEqual(gutter_total(text), 30)
        self.assertIn("--focus left 30.00% of the profile", text)

    def test_hide_gives_the_time_to_the_line_of_the_call(self):
        root = tower()
        self.assertEqual(
            lines_of(document(root, "--hide=compare_val|caml_")),
            {("tower.ml", 2): 30, ("tower.ml", 3): 40, ("tower.ml", 6): 30},
        )
        text = view(root, "--hide=Tower.lay")
        self.assertEqual(functions_in(text)["Tower.build"], (20, 60, 90))
        self.assertNotIn("Tower.lay", text)

    def test_mine(self):
        text = view(tower(), "--mine=Tower.build", "--mine=Tower.main")
        charged = {name: figures[1] for name, figures in functions_in(text).items()}
        self.assertEqual(charged, dict(zip(FUNCTIONS, (0, 0, 90, 10))))
        self.assertIn("Mine: what matches --mine 'Tower.build' or 'Tower.main'.", text)

    def test_a_folded_recursion_keeps_the_figures_of_functions(self):
        self.assertEqual(functions_in(view(tower(), "--fold-recursion")), FUNCTIONS)


class Base(unittest.TestCase):
    def setUp(self):
        """Since the base, every line has moved down by 4, and comparing has become slower."""
        self.root = tower()
        to_pprof(self.root, "before.pprof", tower_script())
        write(self.root, "tower.ml", "\n" * 4 + TOWER)
        write(self.root, "prog.map", tower_map(down=4))
        write(self.root, "script.txt", tower_script(down=4, comparing=130))

    def test_a_line_is_as_far_into_its_function_as_it_was(self):
        found = document(self.root, "--base=before.pprof")
        slower = {6, 10, 16}
        self.assertEqual(
            {line: (n["base"], n["amount"], n["noise"]) for line, n in calls_of(found).items()},
            {
                line + 4: (n * 10**6, (n + 100 * (line in slower)) * 10**6, line not in slower)
                for line, n in CALLS.items()
            },
        )
        self.assertEqual(lines_of(found, "self")["tower.ml", 6]["base"], 30 * 10**6)

    def test_a_call_that_has_moved_shows_no_change(self):
        root = tower()
        names = tower_map() + "camlTower__entry\tTower.entry\ttower.ml:1\tsource=1\trows=0:15,10:16\n"
        write(root, "prog.map", names)
        to_pprof(root, "before.pprof", stack(50, "compare_val", "ENTRY").replace("ENTRY", "camlTower__entry+0x4"))
        write(root, "script.txt", stack(50, "compare_val", "ENTRY").replace("ENTRY", "camlTower__entry+0x14"))
        calls = calls_of(document(root, "--base=before.pprof"))
        self.assertEqual({line: n["amount"] - n["base"] for line, n in calls.items()}, {16: 0})

    def test_the_source_view(self):
        text = view(self.root, "--base=before.pprof")
        self.assertIn("Change from the base: +100 ms in all.", text)
        self.assertRegex(text, r"\( 65\.00%\) +\+100 ms +10 \| +compare l l")
        self.assertRegex(text, r"\( 30\.00%\) +\+?0(\.0)? ms~ +13 \| +let l = lay n")
        self.assertRegex(text, r"-- Tower\.survey: .* total 65\.00% \(\+100 ms\)\n")

    def test_a_call_that_has_gone_is_shown(self):
        write(self.root, "script.txt", stack(90, "lay+14", "build+14", "main+24", down=4))
        text = view(self.root, "--base=before.pprof")
        self.assertRegex(text, r"-30(\.0)? ms +14 \| +survey l")
        self.assertEqual(
            re.findall("only in the base: (.*)", text), ["Tower.survey [tower.ml:5], -30 ms"]
        )


@needs("callgrind_annotate")
class Callgrind(unittest.TestCase):
    def test_inclusive_costs_are_mlreports_totals(self):
        root = tower()
        mutual = stack(7, "lay+14", "build+14", "lay+24", "build+14", "main+24")
        write(root, "script.txt", tower_script() + mutual + stack(2, "main+14"))
        view(root, "--to=callgrind", "-o", "out")
        options = "--inclusive=yes", "--threshold=100", "--auto=no"
        done = run("callgrind_annotate", *options, "out", cwd=root)
        self.assertEqual(done.stderr, b"")
        found = re.findall(r"(?m)^ *(\d+) \(.*?\) +\S+:(\S+)", done.stdout.decode())
        report = run(BUILD / "mlreport", "-m", "prog.map", "--to=json", "script.txt", cwd=root)
        totals = {row["name"]: row["total"] // 10**6 for row in json.loads(report.stdout)["rows"]}
        self.assertEqual(totals["Tower.lay"], 77)
        self.assertEqual({name: int(count) for count, name in found}, totals)
