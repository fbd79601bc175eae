"""A damaged report is counted in full, or refused with a line and a cause."""

import bz2
import collections
import gzip
import json
import lzma
import random
import re
import unittest

from report_oracle import read
from support import DATA, MLANNOTATE, MLFILT, mlfilt, run
from test_export import sample, stacks
from test_merge import map_file, opreport, perf_report

PREFIXES = ("bench-1  | ", "[19:24:0{}] ", "2026-01-31T09:30:0{}.1234567Z ", "{}:", "run.txt:")
INSERTED = (
    "Warning:\nProcessed 13790 events and lost 37 chunks!\n\n",
    "Check IO/CPU overload!\n",
    "Failed to open /opt/prog, continuing without symbols\n",
    "...\n",
    "\n",
)
# A line that carries a sample's or row's own count.  No other line does.
COUNTED = {
    "script": r"\d\.\d{6}: ",
    "perf": r"\[[.kguH]\] ",
    "opreport": r"^\w+ +[\d ]*\d+\.\d{3,4} ",
    "gprof": r"^ *(\d+\.\d\d +){3}",
    "mlprof": r"\d\.\d%",
    "folded-": r" \d+$",
}


def prefix(lines, draw):
    text = draw.choice(PREFIXES)
    start = draw.choice((0, draw.randrange(len(lines))))
    end = draw.choice((start + 1, len(lines)))
    return [text.format(n % 10) * (start <= n < end) + line for n, line in enumerate(lines)]


def wrap(lines, draw):
    width = draw.randrange(20, 130)
    return [re.sub(rf"(.{{{width}}})(?=.)", "\\1\n", line) for line in lines]


def break_a_line(lines, draw, text="\n"):
    at = draw.choice([n for n, line in enumerate(lines) if len(line) > 2])
    column = draw.randrange(1, len(lines[at]) - 1)
    return [*lines[:at], lines[at][:column] + text + lines[at][column:], *lines[at + 1 :]]


def warn_within_a_line(lines, draw):
    return break_a_line(lines, draw, draw.choice(INSERTED[:3]))


def join(lines, draw):
    at = draw.randrange(len(lines) - 1)
    return [*lines[:at], lines[at][:-1] + draw.choice(("", " ")), *lines[at + 1 :]]


def warn_at_an_end(lines, draw):
    at = draw.randrange(len(lines))
    return [*lines[:at], lines[at][:-1] + draw.choice(INSERTED[:3]) + "\n", *lines[at + 1 :]]


def insert(lines, draw):
    at = draw.randrange(len(lines) + 1)
    return [*lines[:at], draw.choice(INSERTED), *lines[at:]]


def kind_of(path):
    kinds = (kind for kind in ("script", "folded-", "gprof", "mlprof") if kind in path.name)
    return next(kinds, path.parent.name)


def totals(text):
    """The sum of each counter that is not worked out from the others, or else the message."""
    done = run(MLFILT, "--to=json", stdin=text, status=None)
    if done.returncode:
        assert (done.returncode, done.stdout) == (1, b"")
        return done.stderr.decode()
    sums = collections.Counter()
    for row in json.loads(done.stdout)["rows"]:
        for title, value in row["counters"].items():
            # A table that has lost its heading has lost the names of its events.
            unit = re.search(r"(samples|period|self seconds|raw|percent)( #\d+)?$", title)
            if unit:
                sums[unit[1]] += value or 0
    if sums.keys() - {"percent"}:
        del sums["percent"]
    return {unit: round(value, 4) for unit, value in sums.items()}


class RealReports(unittest.TestCase):
    ROUNDS = 3

    @classmethod
    def setUpClass(cls):
        texts = {path: read(path) for path in sorted(DATA.glob("reports/*/*.txt"))}
        found = [(path, text, totals(text)) for path, text in texts.items()]
        cls.reports = [
            (path, re.findall(r".*\n", text), clean)
            for path, text, clean in found
            if kind_of(path) in COUNTED and isinstance(clean, dict)
            and not re.search("diff|callgraph|hierarchy", path.name)
        ]

    def check(self, text, expected, outcomes):
        got = totals(text)
        outcomes[type(got)] += 1
        if isinstance(got, str):
            self.assertRegex(got, r"standard input:\d+: .{30}|no samples found")
        else:
            self.assertEqual(got, expected)

    def test_a_prefix_a_wrap_a_join_or_a_warning_changes_no_total(self):
        outcomes = collections.Counter()
        for path, lines, clean in self.reports:
            for damage in prefix, wrap, break_a_line, warn_within_a_line, warn_at_an_end, insert, join:
                for seed in range(self.ROUNDS):
                    with self.subTest(f"{path.name} {damage.__name__} {seed}"):
                        draw = random.Random(f"{path.name} {seed}")
                        self.check("".join(damage(lines, draw)), clean, outcomes)
        self.assertGreater(min(outcomes[str], outcomes[dict]), 50)

    def test_a_lost_line_takes_only_its_own_samples(self):
        outcomes = collections.Counter()
        for path, lines, clean in self.reports:
            counted = [n for n, line in enumerate(lines) if re.search(COUNTED[kind_of(path)], line)]
            for seed in range(self.ROUNDS):
                at = random.Random(f"{path.name} {seed}").randrange(len(lines))
                with self.subTest(f"{path.name} line {at + 1}"):
                    expected = clean
                    if at in counted:
                        twice = totals("".join(lines[: at + 1] + lines[at:]))
                        if isinstance(twice, str):
                            continue
                        expected = {u: round(2 * clean[u] - twice[u], 4) for u in clean}
                    self.check("".join(lines[:at] + lines[at + 1 :]), expected, outcomes)
        self.assertGreater(outcomes[dict], 30)


class Refusals(unittest.TestCase):
    FLAT = "prog 4107 9.000001:       1000 cycles:      55b993509413 L_624+0x4 (/opt/prog)\n"

    def test_each_names_its_line_in_every_program_that_counts(self):
        table = perf_report([(6, 60, "p", "p", "L_624"), (4, 40, "p", "p", "L_625")])
        table = re.sub(r"(?m) +$", "", table)
        rows = opreport([([6], "p", "L_624"), ([4], "p", "L_625")])
        chain = sample(5, "f", "g")
        for text, line in (
            (self.FLAT + self.FLAT.replace("L_62", "L_62\n"), 2),
            (self.FLAT + self.FLAT.replace("9.000", "9.000\n"), 3),
            (self.FLAT + self.FLAT[:-6], 2),
            (self.FLAT + "[2026-01-31 09:30:00] " + self.FLAT, 2),
            (chain + chain.partition("\n")[2], 5),
            (chain + chain.replace("\t", "web | \t"), 6),
            (table.replace("L_625", "L_6\n25"), 9),
            (table.replace("40.00%", "4\n0.00%"), 8),
            (rows.replace("\n4 ", "\nweb | 4 "), 5),
            (self.FLAT + self.FLAT[:-1] + self.FLAT, 2),
            (self.FLAT + self.FLAT[:-1] + "Warning:\n\n" + self.FLAT, 2),
            (table.replace("L_624\n", "L_624"), 7),
            (rows.replace("L_624\n", "L_624"), 4),
            ("a;b 3\na;c 12a;d 5\n", 2),
            ("other;b 3\na;c 12other;d 5\n", 2),
            ("vma      samples  %        symbol name\n00001000 2        100.000  f\nlog:  00001004 2  100.000  g\n", 3),
            ("  %   cumulative   self\n time   seconds   seconds    calls  ms/ca\nll  name\n00   741.09  L_624\n", 1),
            (rows.replace("L_624\n", "f(int) 1  5.1e-04  p  g\n"), 4),
            ("function  cur\n raw\n---- ---\nfib 32.9% (\n0.26s)\n", 2),
            ("a;b;lo\nng 5\na;b 3\n", 1),
            ("a;b 3\na;c 12\n34\n", 3),
        ):
            for command in [MLFILT, "--merge"], [MLFILT, "--to=folded"], [MLANNOTATE]:
                with self.subTest(text):
                    done = run(*command, stdin=text, status=1)
                    self.assertRegex(done.stderr.decode(), f"input:{line}: .*a log prefix")
                    self.assertEqual(done.stdout, b"")
            self.assertEqual(mlfilt(text), text)

    def test_a_number_within_a_name_is_no_second_record(self):
        self.assertEqual(stacks(mlfilt("a;2 a day;f<1, 2u> 3\n", "--to=folded")), {"a;2 a day;f<1, 2u>": 3})
        self.assertEqual(totals(perf_report([(6, 100, "python 3.11", "p", "L_624")])), {"samples": 6, "period": 100})
        table = "# Overhead  Symbol  IPC   [IPC Coverage]\n# ........  ......  ....................\n#\n"
        self.assertEqual(totals(table + "   100.00%  [.] fg  0.87  [ 11.1%]\n"), {"percent": 100})

    def test_a_warning_between_two_samples_does_no_harm(self):
        for text in self.FLAT, sample(1000, "L_624"):
            folded = mlfilt(text + INSERTED[0] + text, "--to=folded")
            self.assertEqual(stacks(folded), {"prog;L_624": 2000})

    def test_other_encodings_name_their_tool(self):
        data = self.FLAT.encode()
        for saved, tool in (
            (gzip.compress(data), "zcat"),
            (bz2.compress(data), "bzcat"),
            (lzma.compress(data), "xzcat"),
            (self.FLAT.encode("utf-16"), "iconv -f UTF-16 "),
            (self.FLAT.encode("utf-16-le"), "iconv -f UTF-16LE"),
            (self.FLAT.encode("utf-16-be"), "iconv -f UTF-16BE"),
            (self.FLAT.encode("utf-32"), "iconv -f UTF-32"),
        ):
            self.assertIn(tool, run(MLFILT, "--merge", stdin=saved, status=1).stderr.decode())

    def test_a_last_line_that_may_be_cut_short_is_neither_named_nor_counted(self):
        names = "-m", map_file("L_62\tcool\nL_624\tfire\n")
        for text in (
            self.FLAT * 2,
            sample(1, "L_624", "L_624"),
            "\t            52dc L_624\n" * 2,
            opreport([([6], "p", "L_624"), ([4], "p", "L_624")]),
            perf_report([(6, 60, "p", "p", "L_624"), (4, 40, "q", "p", "L_624")]),
            "    60.00%  p  [.] L_624\n" * 2,
            "main;L_624 3\n" * 2,
        ):
            with self.subTest(text):
                cut = text[: text.rindex("L_624") + 4]
                done = run(MLFILT, *names, stdin=cut)
                self.assertRegex(done.stdout, rb"(?s)fire.*L_62$")
                self.assertIn(b"cut short", done.stderr)
                self.assertIn(b"cut short", run(MLFILT, *names, "--merge", stdin=cut, status=1).stderr)
                self.assertEqual(mlfilt(text.rstrip(), *names).count("fire"), 2)
        self.assertEqual(mlfilt("L_624\nL_62", *names), "fire\ncool")
