"""Which function and line of the base is which of today's build."""

import json
import re
import unittest

from report_support import MLREPORT, MS, report_of
from support import MLANNOTATE, run, scratch, write


class Build:
    """FUNCTIONS maps a short name to the full one, its first line, the later lines of its code, and
    perhaps its size.  In a stack, "main@2" is on main's line 2."""

    def __init__(self, functions, file="p.ml"):
        self.folder, self.functions = scratch(), functions
        text = f"#!mlfilt-map 1\n#!language ocaml\n#!source 1\t{file}\t{self.folder}\n"
        for number, (short, (name, first, lines, *size)) in enumerate(functions.items(), 1):
            rows = ",".join(f"{4 * at:x}:{line}" for at, line in enumerate([first, *lines]))
            text += f"camlP__{short}_1\t{name}\t{file}:{first}\tat={number}000\tsize={(size or [80])[0]}\tsource=1\trows={rows}\n"
        write(self.folder, "p.map", text)
        write(self.folder, file, "let _ = ()\n" * 40)

    def frame(self, text):
        short, _, line = text.partition("@")
        _, first, lines, *_ = self.functions[short]
        return f"\t1000 camlP__{short}_1+{4 * [first, *lines].index(int(line or first)) + 1:#x} (/opt/p)\n"

    def record(self, stacks):
        script = "".join(
            f"p 7 1.000001: {MS} cpu-clock: \n{''.join(map(self.frame, reversed(stack.split(';'))))}\n" * count
            for stack, count in stacks.items()
        )
        run(MLREPORT, "-m", "p.map", "--to=pprof", "-o", "p.pprof", stdin=script, cwd=self.folder)
        return self.folder / "p.pprof"


def changes(base, now, *options):
    """Each row's line, amounts then and now, and whether it is merged."""
    rows = report_of(f"--base={base}", now, *options, cwd=now.parent)["rows"]
    found = [(r["line"], r["base"]["charged"] // MS, r["charged"] // MS, r["merged"]) for r in rows]
    return sorted(row for row in found if row[1] or row[2])


MAIN = {"main": ("P.entry", 1, [30])}


def lambdas(*lines, sizes=(80,) * 4, name="P.f.(fun)"):
    return Build(MAIN | {short: (name, line, [], size) for short, line, size in zip("abcd", lines, sizes)})


class Siblings(unittest.TestCase):
    def test_a_stray_sample_on_a_cold_lambda_pairs_nothing_wrongly(self):
        base = lambdas(3, 4, 5).record({"main;a": 1, "main;b": 500})
        now = lambdas(13, 14, 15).record({"main;b": 500, "main;c": 1})
        self.assertEqual(changes(base, now), [(3, 1, 0, False), (14, 500, 500, False), (15, 0, 1, False)])

    def test_the_gain_is_on_the_lambda_that_has_no_samples_left(self):
        base = lambdas(3, 4, 5).record({"main;a": 400, "main;b": 300, "main;c": 200})
        now = lambdas(13, 14, 15, sizes=(8, 80, 80)).record({"main;b": 300, "main;c": 200})
        self.assertEqual(changes(base, now), [(3, 400, 0, False), (14, 300, 300, False), (15, 200, 200, False)])

    def test_of_two_functions_of_one_name_each_keeps_its_time(self):
        base = lambdas(3, 8, name="P.find").record({"main;a": 400})
        now = lambdas(13, 18, name="P.find").record({"main;b": 400})
        self.assertEqual(changes(base, now), [(3, 400, 0, False), (18, 0, 400, False)])

    def test_they_are_merged_if_one_was_added_though_it_has_no_samples(self):
        base = lambdas(3, 4).record({"main;a": 400, "main;b": 100})
        now = lambdas(13, 14, 15).record({"main;b": 400, "main;c": 100})
        self.assertEqual(changes(base, now), [(14, 500, 500, True)])
        self.assertIn(b"P.f.(fun) [p.ml:14] (merged)", run(MLREPORT, f"--base={base}", now).stdout)

    def test_they_are_merged_if_they_have_changed_places(self):
        base = lambdas(3, 4, sizes=(20, 80)).record({"main;a": 400, "main;b": 100})
        now = lambdas(3, 4, sizes=(80, 20)).record({"main;a": 100, "main;b": 400})
        self.assertEqual(changes(base, now), [(3, 500, 500, True)])

    def test_they_are_merged_if_no_map_lists_them_all(self):
        folder = scratch()
        write(folder, "base", "p;camlP__find_10 1\np;camlP__find_20 500\n")
        write(folder, "now", "p;camlP__find_21 500\np;camlP__find_31 1\n")
        (row,) = [row for row in report_of("--base=base", "now", cwd=folder)["rows"] if "find" in row["name"]]
        self.assertEqual((row["base"]["self"], row["self"], row["merged"]), (501, 501, True))


class Files(unittest.TestCase):
    def test_a_file_may_have_another_folder_or_be_the_only_one(self):
        for old, new in ("old/p.ml", "new/p.ml"), ("old.ml", "new.ml"):
            base, now = (Build(MAIN, file).record({"main": 100}) for file in (old, new))
            self.assertEqual(changes(base, now), [(1, 100, 100, False)])


CALLEES = {short: (f"P.{short}", line, []) for line, short in enumerate("abc", 20)}


def line_changes(base, now):
    """By line below 20, the change that the source view shows: a number, or None for a blank."""
    text = run(MLANNOTATE, "--all", f"--base={base}", now, cwd=now.parent).stdout.decode()
    found = re.findall(r"(?m)^.*%\)? +(?:([-+]?[\d.]+) ms~?)? +(\d+) \|", text)
    return {int(line): float(change) if change else None for change, line in found if int(line) < 20}


class Lines(unittest.TestCase):
    def hoisted(self, lines_before, lines_after):
        """The call of c moves from the end of a loop to above it."""
        base = Build(CALLEES | {"f": ("P.f", 2, lines_before)})
        now = Build(CALLEES | {"f": ("P.f", 2, lines_after)})
        return (
            base.record({"f@4;a": 100, "f@5;b": 200, "f@6;c": 400, "f@3": 50}),
            now.record({"f@3;c": 10, "f@5;a": 100, "f@6;b": 200, "f@4": 50}),
        )

    def test_calls_that_have_moved_are_paired_by_callee(self):
        for lines_after in [3, 4, 5, 6, 4], [3, 4, 5, 6, 3]:
            base, now = self.hoisted([3, 4, 5, 6, 3], lines_after)
            self.assertEqual(line_changes(base, now), {3: -390, 4: None, 5: 0, 6: 0})
            rows = [(2, 50, 50, True), (20, 100, 100, False), (21, 200, 200, False), (22, 400, 10, False)]
            self.assertEqual(changes(base, now, "--by=line"), rows)
            (row,) = report_of(f"--base={base}", now, "--callers=P.f")["rows"]
            calls = [(call["line"], call["base"]["total"] // MS, call["total"] // MS) for call in row["callees"]]
            self.assertEqual(calls, [(6, 200, 200), (5, 100, 100), (3, 400, 10)])

    def test_json_has_no_base_for_a_line_without_a_match(self):
        base, now = self.hoisted([3, 4, 5, 6, 3], [3, 4, 5, 6, 4])
        (file,) = json.loads(run(MLANNOTATE, "--to=json", f"--base={base}", now, cwd=now.parent).stdout)["files"]
        self.assertEqual([line["self"]["base"] for line in file["lines"] if line["line"] == 4], [None])

    def test_top_level_code_has_its_figure_or_a_blank(self):
        def top_level(*lines):
            return Build(CALLEES | {"main": ("P.entry", 1, list(lines))})

        base = top_level(5, 6).record({"main@5": 60, "main@6;a": 60})
        self.assertEqual(line_changes(base, top_level(5, 6).record({"main@5": 600, "main@6;a": 60})), {5: 540, 6: 0})
        self.assertEqual(line_changes(base, top_level(6, 7).record({"main@6": 60, "main@7;a": 600})), {6: None, 7: 540})


class Stacks(unittest.TestCase):
    def test_if_one_side_has_none_both_go_by_self_time(self):
        flat, deep = (Build(MAIN | CALLEES).record({stack: 500}) for stack in ("a", "main;b;a"))
        for base, now in (flat, deep), (deep, flat):
            done = run(MLREPORT, f"--base={base}", now, "--mine=P.b", "--to=json")
            rows = [(row["name"], row["base"]["self"], row["self"]) for row in json.loads(done.stdout)["rows"] if row["self"]]
            self.assertEqual(rows, [("P.a", 500 * MS, 500 * MS)])
            self.assertTrue(all(row["total"] == row["base"]["total"] for row in json.loads(done.stdout)["rows"]))
            self.assertIn(b"both are compared by self time", done.stderr)
