"""--to=folded, json and csv, and --stats, with the programs that read them."""

import csv
import io
import json
import random
import re
import shutil
import unittest
from pathlib import Path

from support import DATA, MLANNOTATE, MLFILT, mlfilt, needs, run
from test_merge import map_file, opreport, perf_report

FLAMEGRAPH = shutil.which("flamegraph.pl") or "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
GROUPED = DATA / "reports/perf/perf72-ocaml54-raw-group-n-period.txt"
INLINED = (
    "#!mlfilt-map 1\n#!caller 1\tmain\ta.sml:20\n#!caller 2\tbuild\ta.sml:12\tin=1\n"
    "L_1\tTree.insert\ta.sml:4\tin=2\nL_2\tTree.insert\ta.sml:4\tin=2\nL_3\tmain\ta.sml:20\n"
)


def sample(period, *symbols, event="cycles", command="prog"):
    frames = "".join(f"\t{0x4052DC:16x} {symbol}+0x8 (/bin/prog)\n" for symbol in symbols)
    return f"{command} 15370   992.998602: {period:10} {event}: \n{frames}\n"


def stacks(text):
    return {stack: int(n) for stack, _, n in (line.rpartition(" ") for line in text.splitlines())}


class Folded(unittest.TestCase):
    def test_stacks_are_weighted_by_period(self):
        script = (
            sample(5, "camlT__f_1", "main")
            + sample(70, "T.f_1", "main")
            + sample(300, "camlT__f_2", "main")
            + sample(4000, "camlT__f_1", command="my prog")
        )
        self.assertEqual(
            stacks(mlfilt(script, "--to=folded")),
            {"prog;main;T.f_1": 75, "prog;main;T.f_2": 300, "my prog;T.f_1": 4000},
        )

    def test_one_event_at_a_time(self):
        script = sample(5, "f") + sample(7, "g", event="page-faults:u") + sample(1, "f")
        done = run(MLFILT, "--to=folded", stdin=script)
        self.assertEqual(done.stdout, b"prog;f 6\n")
        self.assertIn(b"'page-faults:u'; choose with --event", done.stderr)
        self.assertEqual(mlfilt(script, "--to=folded", "--event=page-faults:u"), "prog;g 7\n")
        done = run(MLFILT, "--to=folded", "--event=x", stdin=script, status=1)
        self.assertIn(b"no event 'x'", done.stderr)

    def test_an_empty_frame_is_unknown(self):
        folded = stacks(mlfilt("a; 1\na;;b 20\n;a 300\n", "--merge"))
        self.assertEqual(folded, {"a;[unknown]": 1, "a;[unknown];b": 20, "[unknown];a": 300})

    def test_an_image_before_a_backtick_chooses_the_map(self):
        names = "-m", map_file("#!image a\nL_1\tf\n")
        self.assertEqual(mlfilt("a`L_1+0x4;b`L_1 3\n", *names), "a`f+0x4;b`L_1 3\n")
        self.assertEqual(mlfilt("a`L_1+0x4;b`L_1 3\n", *names, "--to=folded"), "a`f;b`L_1 3\n")

    def test_inlining_becomes_frames(self):
        report = opreport([([5], "prog", "L_1"), ([3], "prog", "L_2"), ([1], "prog", "L_3")])
        self.assertEqual(
            stacks(mlfilt(report, "-m", map_file(INLINED), "--to=folded")),
            {"main [a.sml:20];build [a.sml:12];Tree.insert [a.sml:4]": 8, "main [a.sml:20]": 1},
        )

    def test_merge_sums_equal_stacks(self):
        names = map_file("L_1\tA.f\nL_2\tA.f\nL_3\tA.g\n")
        text = "prog;L_3;L_1 5\nprog;L_3;L_2 3\nprog;L_3 1\n"
        self.assertEqual(mlfilt(text, "-m", names, "--merge"), "prog;A.g 1\nprog;A.g;A.f 8\n")
        self.assertEqual(mlfilt(text, "-m", names, "--merge=module"), "prog;A 9\n")

    def test_random_recordings_keep_their_total_in_every_merge(self):
        symbols = ["camlT__f_1", "T.g_2", "camlT__$3b_3", "L_1", "L_3", "mark", "a(int, int)"]
        for seed in range(10):
            rng = random.Random(seed)
            periods = [rng.randrange(1, 10 ** rng.randint(1, 12)) for _ in range(200)]
            script = "".join(sample(n, *rng.choices(symbols, k=rng.randrange(6))) for n in periods)
            for by in "function", "module", "file", "category":
                flags = ["-m", map_file(INLINED), f"--merge={by}"]
                folded = mlfilt(script, *flags, "--to=folded")
                self.assertEqual(sum(stacks(folded).values()), sum(periods), (seed, by))
                rows = json.loads(mlfilt(script, *flags, "--to=json"))["rows"]
                for counter, total in ("cycles period", sum(periods)), ("cycles samples", 200):
                    self.assertEqual(sum(row["counters"][counter] for row in rows), total)

    @needs("perl")
    @unittest.skipUnless(Path(FLAMEGRAPH).exists(), "missing flamegraph.pl")
    def test_flamegraph_takes_the_stacks_whole(self):
        names = map_file("L_1\tA.f'\ta b.sml:4\nL_2\tA.(;)\ta.sml:5\nL_3\tstep 2\n")
        script = sample(100, "L_1", "L_2") + sample(200, "L_3", "L_2") + sample(400, "T.*._3")
        done = run("perl", FLAMEGRAPH, stdin=mlfilt(script, "-m", names, "--to=folded"))
        boxes = re.findall(r"<title>(.*) \(([\d,]+) samples", done.stdout.decode())
        self.assertEqual(done.stderr, b"")
        self.assertEqual(sorted(int(n) for _, n in boxes), [100, 200, 300, 400, 700, 700])
        self.assertIn(("A.f\u2032 [a b.sml:4]", "100"), boxes)


class Rows(unittest.TestCase):
    def test_json_has_every_field(self):
        report = opreport([([6, 1], "prog", "L_1"), ([2, 3], "prog", "L_2")])
        document = json.loads(mlfilt(report, "-m", map_file(INLINED), "--merge", "--to=json"))
        counters = {"EVENT0 samples": 8, "EVENT0 percent": 100}
        counters |= {"EVENT1 samples": 4, "EVENT1 percent": 100}
        row = {"table": 1, "symbols": ["L_1", "L_2"], "name": "Tree.insert", "file": "a.sml"}
        row |= {"line": 4, "image": "prog", "command": None, "category": "program", "keys": {}}
        self.assertEqual(document, {"version": 1, "rows": [row | {"counters": counters}]})

    @needs("jq")
    def test_jq_and_csv_give_the_reports_totals(self):
        text = GROUPED.read_text()
        total = sum(int(line.split()[2]) for line in text.splitlines() if re.match(r" +\d", line))
        for flags in [], ["--merge"], ["--merge=category"]:
            query = '[.rows[].counters["cpu-clock samples"]] | add'
            self.assertEqual(
                int(run("jq", query, stdin=mlfilt(text, "--to=json", *flags)).stdout), total
            )
            rows = csv.DictReader(io.StringIO(mlfilt(text, "--to=csv", *flags)))
            self.assertEqual(sum(int(row["cpu-clock samples"]) for row in rows), total)

    def test_any_bytes_in_a_name_leave_the_output_valid(self):
        rng = random.Random(3)
        allowed = [byte for byte in range(256) if byte not in b"\n\r\t \x1b"]
        names = [b"f" + bytes(rng.choices(allowed, k=12)) + b"x" for _ in range(200)]
        report = b"samples  %        symbol name\n"
        report += b"".join(b"1         0.5000  " + name + b"\n" for name in names)
        self.assertEqual(len(json.loads(mlfilt(report, "--to=json").decode())["rows"]), 200)
        table = list(csv.reader(io.StringIO(mlfilt(report, "--to=csv").decode())))
        self.assertEqual([len(row) for row in table], [len(table[0])] * 201)

    def test_no_cell_is_a_formula(self):
        names = ["=1+1", "+f", "-f", "@SUM(A1)", 'a",=1']
        lines = (f"L_{n}\t{name}\t{name}:1\n" for n, name in enumerate(names))
        report = perf_report([(1, 1, "=cmd", "@prog", f"L_{n}") for n in range(len(names))])
        out = mlfilt(report, "-m", map_file("".join(lines)), "--to=csv")
        rows = list(csv.DictReader(io.StringIO(out)))
        self.assertEqual([row["name"].lstrip("'") for row in rows], names)
        self.assertEqual([c for row in rows for c in row.values() if re.match(r"[-+=@]", c)], [])


class Stats(unittest.TestCase):
    def test_shares_of_symbols_and_samples(self):
        counts = {"camlT__f_1": 60, "L_1": 10, "L_9": 25, "memmove": 5}
        report = opreport([([count], "prog", symbol) for symbol, count in counts.items()])
        for flags in [], ["--merge"], ["--to=folded"]:
            flags = ["-m", map_file(INLINED), *flags]
            done = run(MLFILT, "--stats", *flags, stdin=report)
            self.assertEqual(done.stdout.decode(), mlfilt(report, *flags))
            self.assertIn(b"symbols: 50.0% named (2 of 4), 25.0% left opaque (1 of 4)", done.stderr)
            self.assertIn(b"EVENT0: 70.0% named, 25.0% left opaque, 5.0% readable", done.stderr)


class EveryWriter(unittest.TestCase):
    def test_a_symbol_cannot_drive_the_terminal(self):
        symbol = "a\033]0;b\007c\u009b2Jd\033[2Je"
        names = "-m", map_file("L_1\tf\ta.sml:1\n")
        commands = [[MLFILT, "--merge"]] + [[MLFILT, f"--to={to}"] for to in ("folded", "json", "csv")]
        commands += [
            [MLANNOTATE, f"--to={to}"] for to in ("source", "html", "json", "callgrind", "quickfix")
        ]
        for text in (
            sample(5, symbol, command=symbol[:12], event=symbol) + sample(5, "L_1"),
            f"main;{symbol} 5\nmain;L_1 5\n",
            opreport([([5], symbol, symbol), ([5], "p", "L_1")]),
            perf_report([(5, 5, "p", "p", symbol), (5, 5, "p", "p", "L_1")]),
        ):
            for command in commands:
                with self.subTest(f"{command[1]} {text!r}"):
                    out = run(*command, *names, stdin=text).stdout.decode()
                    self.assertNotRegex(out, "[\033\007\u009b]")
                    if command[0] == MLFILT:
                        self.assertIn("2Jd", out)

    def test_mlprof_says_what_its_raw_figures_are(self):
        rows = "function  cur      raw   \n-------- ------ ---------\nf        100.0% (100,001)\n"
        for title, unit in ("100,001 ticks", "counts"), ("9 bytes allocated (0 bytes by GC)", "bytes"):
            (event,) = json.loads(run(MLANNOTATE, "--to=json", stdin=f"{title}\n{rows}").stdout)["events"]
            self.assertEqual(event["unit"], unit)
