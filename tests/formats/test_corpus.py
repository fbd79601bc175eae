"""Every sample report, held to the invariants of report_oracle."""

import re
import unittest
from xml.etree import ElementTree

from report_oracle import Check, label_map, label_name, read, reports
from support import DATA, MLFILT, mlfilt, run, scratch, write

# What the profiler cut short, or wrote its separator into.
DAMAGED = {
    "widths": r"\S{20}(?!\S)",
    "sep-bar": r"Vec\.(?:<\.>|[*+]\.)_",
    "sep-underscore": r"caml",
}


def sample(name):
    return read(DATA / "reports" / name)


class Corpus(unittest.TestCase):
    def test_every_report_keeps_all_but_its_symbols(self):
        labels = label_map(*map(read, reports()))
        symbols = 0
        for path in reports():
            with self.subTest(path.name):
                done = run(MLFILT, "-m", labels, "--input", path)
                self.assertEqual(done.stderr, b"")
                left = [text for kind, text in DAMAGED.items() if kind in path.name]
                after = done.stdout.decode(errors="surrogateescape")
                symbols += Check(
                    self, read(path), after, path.parent.name == "perf", *left
                ).everything()
        self.assertGreater(symbols, 800)

    def test_the_check_notices_each_kind_of_damage(self):
        before = sample("perf/perf61-mlton-sort-sym-dso.txt")
        after = mlfilt(before, "-m", label_map(before))
        for damaged in (
            before,
            after.replace("254", "255"),
            after.replace("\n", "", 1),
            after.replace("]  ", "] ", 1),
            after.replace(".f", ".g", 1),
            after.replace("..........", ".........", 1),
            re.sub(r" \{\w+\}", lambda original: " " * len(original[0]), after),
        ):
            with self.assertRaises(AssertionError):
                Check(self, before, damaged, True).everything()

    def test_the_check_knows_where_an_original_belongs(self):
        rows = "    50.00%  [.] L_1\n    30.00%  [.] L_98\n    20.00%  [.] L_2\n"
        heading = "# Overhead  Symbol\n# ........  ..........\n"
        for before, right, wrong in (
            (heading + rows, " {L_1}", " {L_2}"),
            (rows, " {L_98}", " {L_1}"),
            ("L_1 calls L_98\n", "", " {L_98}"),
        ):
            after = mlfilt(before, "-m", label_map(before))
            Check(self, before, after, True).everything()
            name = "%s [%s]" % label_name(wrong.strip(" {}"))
            for damaged in {after.replace(right, ""), after.replace(name, name + wrong, 1)} - {after}:
                with self.assertRaises(AssertionError):
                    Check(self, before, damaged, True).everything()
            self.assertIn(right, after)


class Layouts(unittest.TestCase):
    def test_xml_is_escaped(self):
        before = sample("opreport/fakec-callgraph-xml.txt")
        before = before.replace("camlPervasives__$5e_136", "camlP__$3c$26$3e_136")
        names = [
            data.get("name") for data in ElementTree.fromstring(mlfilt(before)).iter("symboldata")
        ]
        self.assertIn("P.(<&>)", names)

    def test_gprof_index_keeps_its_columns(self):
        before = sample("other/gprof-fakec.txt").split("Index by function name")[1]
        after = mlfilt(sample("other/gprof-fakec.txt")).split("Index by function name")[1]
        self.assertNotIn("camlTest", after)
        starts = [
            [match.start() for match in re.finditer(r"\[\d+\]", text)] for text in (before, after)
        ]
        self.assertEqual(*([b - a for a, b in zip(s[-3:], s[-2:])] for s in starts))

    def test_early_mlprof_is_padded_only_if_it_was(self):
        labels = write(scratch(), "x.map", "x_1\tParser.statement\n")
        self.assertEqual(
            mlfilt("3 ticks total\nx_1 66.67%\nforward (C function) 33.33%\n", "-m", labels),
            "3 ticks total\nParser.statement 66.67%\nforward (C function) 33.33%\n",
        )
        self.assertEqual(
            mlfilt("30 ticks total\nx_1     96.67%\ngc       3.33%\n", "-m", labels),
            "30 ticks total\nParser.statement 96.67%\ngc                3.33%\n",
        )
