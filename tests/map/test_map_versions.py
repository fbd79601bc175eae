"""Each version of the map format: old maps still open, and what version 2 adds is checked."""

import unittest

from support import DATA, MLFILT, mlfilt, run, scratch, write

FRAMES = (
    "#!source 1\ta.ml\n#!source 2\tb.ml\n"
    "#!caller 1\tA.f\ta.ml:3\tsource=1\n"
    "#!caller 2\tB.g\tb.ml:7\tstamp=c4\tin=1\tcall=4\tsource=2\n"
    "#!caller 3\tB.h\tb.ml:1\tin=2\tcall=9@2\tsource=2\n"
    "camlA__f_1\tA.f\ta.ml:3\tsource=1\trows=0:3,8:8@2^2,1c:2@2^3,20:5\n"
)


def a_map(text):
    return write(scratch(), "a.map", text)


class Version1(unittest.TestCase):
    def test_a_map_of_the_first_release(self):
        names = mlfilt("camlOld__total_89 camlOld__fun_166\n", "-m", DATA / "maps/format-1.map")
        self.assertEqual(names, "Old.total [old.ml:5] Old.(fun) [old.ml:6]\n")

    def test_a_name_that_reads_like_a_later_attribute(self):
        self.assertEqual(mlfilt("L_1\n", "-m", a_map("#!mlfilt-map 1\nL_1\tcall=3\n")), "call=3\n")


class Version2(unittest.TestCase):
    def test_a_symbol_keeps_its_one_name(self):
        for header in ("#!mlfilt-map 2\n", ""):
            self.assertEqual(mlfilt("camlA__f_1\n", "-m", a_map(header + FRAMES)), "A.f [a.ml:3]\n")

    def test_a_mixed_block_keeps_its_one_name(self):
        path = a_map("#!mlfilt-map 2\nL_1\tf\ta.sml:1\tmixed=1\nL_2\tmixed=1\n")
        self.assertEqual(mlfilt("L_1 L_2\n", "-m", path), "f [a.sml:1] mixed=1\n")

    def test_faults(self):
        for version, line, cause in (
            (2, "L_2\tf\trows=0:1^2", "^2 has no '#!caller'"),
            (2, "L_2\tf\trows=0:1^", "OFFSET:LINE"),
            (2, "L_2\tf\trows=0:1^1@1", "OFFSET:LINE"),
            (2, "L_2\tf\tin=1\tcall=3", "call= belongs on a '#!caller' line"),
            (2, "#!caller 2\tg\tcall=3", "that has in="),
            (2, "#!caller 2\tg\tin=1\tcall=3x", "a bad value"),
            (2, "#!caller 2\tg\tin=1\tcall=3@1", "source 1 has no '#!source'"),
            (2, "#!caller 2\tg\tsource=1", "source 1 has no '#!source'"),
            (2, "L_2\tf\tmixed=yes", "a bad value"),
            (1, "L_2\tf\tmixed=1", "needs '#!mlfilt-map 2'"),
            (1, "L_2\tf\trows=0:1^1", "needs '#!mlfilt-map 2'"),
            (1, "#!caller 2\tg\tin=1\tcall=3", "needs '#!mlfilt-map 2'"),
        ):
            with self.subTest(line):
                path = a_map(f"#!mlfilt-map {version}\n#!caller 1\tf\n{line}\n")
                errors = run(MLFILT, "-m", path, status=1).stderr.decode()
                self.assertIn("a.map:3: ", errors)
                self.assertIn(cause, errors)
