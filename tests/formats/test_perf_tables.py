"""perf's less usual columns, and text copied from its interactive view."""

import json
import unittest

from support import mlfilt
from test_export import stacks
from test_merge import map_file


def table(titles, *rows):
    """Each column is as wide as its title, and those of symbols are wider."""
    widths = [30 if "Symbol" in title else len(title) for title in titles]

    def line(cells):
        aligned = (c.ljust(w) if w == 30 else c.rjust(w) for c, w in zip(cells, widths))
        return "  ".join(aligned).rstrip() + "\n"

    heading = "# " + line(titles) + "# " + line("." * width for width in widths) + "#\n"
    return heading + "".join("  " + line(row) for row in rows)


def merged(text):
    lines = mlfilt(text, "--merge=module").splitlines()
    return [" ".join(line.split()) for line in lines if "[.]" in line]


class Columns(unittest.TestCase):
    F, G = "[.] A.f_1", "[.] A.g_2"

    def test_latency_is_added_unless_it_includes_the_callees(self):
        for titles, first, second, expected in (
            ("Overhead Latency", "60 30", "40 70", "100.00% 100.00%"),
            ("Children Latency Self Latency", "50 50 30 20", "20 30 20 30", "? ? 50.00% 50.00%"),
            ("Children Latency", "50 50", "20 30", "? ?"),
            ("Overhead Latency", "60 100", "40 70", "100.00% ?"),
        ):
            rows = [
                [f"{n}.00%" for n in row.split()] + [symbol]
                for row, symbol in ((first, self.F), (second, self.G))
            ]
            text = table([title.rjust(8) for title in titles.split()] + ["Symbol"], *rows)
            self.assertEqual(merged(text), [expected + " [.] A"], titles)

    def test_averages_and_memory_breakdowns_are_not_added(self):
        text = "#           --- Mem Op ---  ------- D-TLB -------\n" + table(
            ["Overhead", "   Load  Store", " L1-Hit L2-Hit   Miss", " Weight1", "Symbol", "Socket"],
            ["60.00%", "40.0%  20.0%", "30.0%  20.0%  10.0%", "12.5", self.F, "000"],
            ["40.00%", "10.0%  30.0%", "40.0%   0.0%   0.0%", "3.0", self.G, "000"],
        )
        self.assertEqual(merged(text), ["100.00% ? ? ? ? ? ? [.] A 000"])
        named = mlfilt(text, "-m", map_file(f"A.f_1\t{'long' * 10}\n")).splitlines()
        self.assertEqual(named[2].rindex(" "), named[1].rindex(" "))
        self.assertEqual(named[2].rindex(" ") + 3, named[4].rindex(" "))
        self.assertEqual(named[2].split()[:5], text.splitlines()[2].split()[:5])

    def test_a_symbol_that_is_gone_has_lost_its_baseline(self):
        text = table(
            ["Baseline", "Delta Abs", "Symbol"],
            ["", "+50.00%", "[.] A.f_2"],
            ["55.00%", "", self.F],
            ["10.00%", "+2.00%", "[.] A.g_3"],
            ["7.00%", "", "[.] B.f_1"],
            ["3.00%", "", "[.] B.g_2"],
            ["1.00%", "", "[.] C.f_1"],
        )
        self.assertEqual(merged(text), ["65.00% -3.00% [.] A", "10.00% -10.00% [.] B", "1.00% [.] C"])

    def test_an_event_with_quotes_keeps_its_name(self):
        event = "cpu/name='a'/"
        report = f"# Samples: 1  of event '{event}'\n" + table(["Overhead", "Symbol"], ["9.00%", self.F])
        script = f"prog 4107 9.000001:       1000 {event}:            401000 f+0x4 (/p)\n"
        for text in report, script, mlfilt(script, "--merge"):
            (row,) = json.loads(mlfilt(text, "--merge", "--to=json"))["rows"]
            self.assertIn(event + " percent", row["counters"])


class InteractiveView(unittest.TestCase):
    SCREEN = (
        "Samples: 9K of event 'cycles', Event count (approx.): 81000000\n"
        "  Children      Self  Command  Shared Object  Symbol\n"
        "-   60.00%    50.00%  prog     prog           [.] A.f_1      \u25c6\n"
        "   - 41.00% A.f_1                                            \u2592\n"
        "      - B.g_2                                                \u2592\n"
        "           30.00% B.h_3                                      \u2592\n"
        "         + 11.00% A.g_4 (inlined)                            \u2592\n"
        "+   50.00%    50.00%  prog     prog           [.] A.g_4      \u2592\n"
        "                                                             \u2592\n"
    )

    def test_rows_and_open_chains_are_named(self):
        self.assertNotIn("_", mlfilt(self.SCREEN))

    def test_only_the_rows_count(self):
        folded = stacks(mlfilt(self.SCREEN, "--to=folded"))
        self.assertEqual(folded, {"prog;A.f_1": 5000, "prog;A.g_4": 5000})

    def test_a_name_that_reaches_the_scroll_bar_may_be_cut(self):
        row = "+   50.00%  prog  prog  [.] L_62\u2592\n"
        self.assertEqual(mlfilt(row, "-m", map_file("L_62\tcool\n")), row)
