"""--merge: what is added to what, and that nothing is lost on the way."""

import collections
import random
import re
import unittest

from support import CORPUS, DATA, MLFILT, mlfilt, run, scratch, write

MERGES = ("function", "module", "file", "category")
REPORTS = CORPUS / "reports" if CORPUS.is_dir() else DATA / "reports"
IMAGES = ("prog", "libc.so.6", "other")
RUNTIME = ("mark_slice", "caml_modify", "compare_val", "caml_apply2", "memmove", "memmove.part.0")


def opreport(rows, accumulated=False):
    """ROWS are (counts, image, symbol), with a count for each event."""
    totals = [sum(column) for column in zip(*(counts for counts, _, _ in rows))]
    text = "CPU: AMD64 generic, speed 2596.1 MHz (estimated)\n"
    for event in range(len(totals)):
        text += f"Counted EVENT{event} events (Some) with a unit mask of 0x00 (None) count 1000\n"
    titles = "samples  cum. samples  %        cum. %     " if accumulated else "samples  %        "
    text += titles * len(totals) + "image name               symbol name\n"
    running = [0] * len(totals)
    for counts, image, symbol in rows:
        for event, count in enumerate(counts):
            running[event] += count
            share, so_far = (100 * n / max(totals[event], 1) for n in (count, running[event]))
            if accumulated:
                text += f"{count:<9}{running[event]:<14}{share:7.4f}  {so_far:7.4f}    "
            else:
                text += f"{count:<9}{share:7.4f}  "
        text += f"{image:25}{symbol}\n"
    return text


def perf_report(rows, separator=None):
    """ROWS are (samples, period, command, image, symbol)."""
    total = sum(row[1] for row in rows)
    text = f"# Samples: 1K of event 'cycles'\n# Event count (approx.): {total}\n#\n"
    titles = ("Overhead", "Samples", "Period", "Command", "Shared Object", "Symbol")
    if separator:
        text += "# " + separator.join(titles) + "\n"
        layout = separator.join((" {}", "{}", "{}", "{}", "{}", "{}")) + "\n"
    else:
        layout = "  {:>8}  {:>12}  {:>12}  {:8}  {:13}  {:40}\n"
        ruler = ("." * width for width in (8, 12, 12, 8, 13, 40))
        text += "#" + layout.format(*titles)[1:] + "#" + layout.format(*ruler)[1:] + "#\n"
    for samples, period, command, image, symbol in rows:
        share = f"{100 * period / total:.2f}%"
        text += layout.format(share, samples, period, command, image, f"[.] {symbol}")
    return text


def merged_counts(report, *arguments):
    """Of a one-event opreport table, as (name, count) in order."""
    lines = mlfilt(report, *arguments).split("symbol name\n")[1].splitlines()
    return [(line[43:], int(line.split()[0])) for line in lines]


def merge(symbols, *arguments, image="prog"):
    """Each symbol has a power of two, so a sum says which were added."""
    rows = [([1 << n], image, symbol) for n, symbol in enumerate(symbols)]
    return merged_counts(opreport(rows), *(arguments or ["--merge"]))


def map_file(text):
    return write(scratch(), "names.map", text)


class Totals(unittest.TestCase):
    """Random reports, whose labels belong to functions that the test knows."""

    def setUp(self):
        self.functions = {
            f"L_{n}": (f"M{n % 3}.f{n % 12}", f"file{n % 2}.sml", n % 12 + 1) for n in range(60)
        }
        lines = (f"{label}\t{f}\t{file}:{n}\n" for label, (f, file, n) in self.functions.items())
        self.map = map_file("".join(lines))

    def draw(self, rng):
        symbols = [*self.functions, *RUNTIME, *(f"camlUnit__f_{n}" for n in range(5))]
        keys = [(image, symbol) for image in IMAGES for symbol in symbols]
        return rng.sample(keys, rng.randint(1, 80))

    def test_opreport_columns_keep_their_totals(self):
        for seed in range(25):
            rng = random.Random(seed)
            events, accumulated = rng.randint(1, 4), rng.random() < 0.5
            rows = [
                ([rng.choice((0, 1, rng.randrange(99999))) for _ in range(events)], *key)
                for key in self.draw(rng)
            ]
            rows[0] = ([5] * events, *rows[0][1:])
            step = 4 if accumulated else 2
            for by in MERGES:
                with self.subTest(seed=seed, by=by):
                    out = mlfilt(opreport(rows, accumulated), "-m", self.map, f"--merge={by}")
                    cells = [line.split() for line in out.splitlines()[events + 2 :]]
                    for event in range(events):
                        total = sum(counts[event] for counts, _, _ in rows)
                        self.check_event([row[event * step :][:step] for row in cells], total)
                    first = [int(row[0]) for row in cells]
                    self.assertEqual(first, sorted(first, reverse=True))

    def check_event(self, cells, total):
        running = 0
        for row in cells:
            running += int(row[0])
            shares = row[len(row) // 2 :]
            for share, count in zip(shares, (int(row[0]), running)):
                self.assertAlmostEqual(float(share), 100 * count / total, delta=0.00011)
            if len(row) == 4:
                self.assertEqual(int(row[1]), running)
        self.assertEqual(running, total)

    def test_perf_columns_keep_their_totals_for_each_command(self):
        for seed in range(25):
            rng = random.Random(seed)
            separator = rng.choice((None, None, ",", "|"))
            rows = [
                (rng.randrange(1, 999), rng.randrange(1, 10**10), rng.choice("ab"), *key)
                for key in self.draw(rng)
            ]
            total = sum(row[1] for row in rows)
            for by in MERGES:
                with self.subTest(seed=seed, by=by):
                    out = mlfilt(perf_report(rows, separator), "-m", self.map, f"--merge={by}")
                    lines = [line for line in out.splitlines() if not line.startswith("#")]
                    cells = [[cell.strip() for cell in line.split(separator)] for line in lines]
                    for command in "ab":
                        for column in 0, 1:
                            self.assertEqual(
                                sum(int(row[column + 1]) for row in cells if row[3] == command),
                                sum(row[column] for row in rows if row[2] == command),
                            )
                    for row in cells:
                        share = 100 * int(row[2]) / total
                        self.assertAlmostEqual(float(row[0][:-1]), share, delta=0.0051)
                    if not separator:
                        self.assertEqual(len({line.index("[.]") for line in lines}), 1)

    def test_each_row_is_the_sum_of_its_own_labels(self):
        rng = random.Random(7)
        rows = [([rng.randrange(1, 9999)], "prog", label) for label in self.functions]
        names = {
            "function": "{} [{}:{}]".format,
            "module": lambda function, file, line: function.split(".")[0],
            "file": lambda function, file, line: file,
        }
        for by, name in names.items():
            expected = collections.Counter()
            for (count,), _, label in rows:
                expected[name(*self.functions[label])] += count
            got = merged_counts(opreport(rows), "-m", self.map, f"--merge={by}")
            self.assertEqual(got, expected.most_common(), by)


class RealReports(unittest.TestCase):
    def test_opreport_tables_agree_with_a_recount(self):
        """Labels go to three functions by their last digit; all else must stay as it is."""
        rule = map_file("".join(f"/L_\\d*[{d}]/\tF{d}\n" for d in ("012", "345", "6789")))
        checked = 0
        for path in sorted((REPORTS / "opreport").glob("*.txt")):
            text = path.read_text()
            heading = re.search(r"^(?:samples  % +)+(?:\w+ name +)*symbol name\n", text, re.M)
            if not heading or "-----" in text or not re.search(r" L_\d+$", text, re.M):
                continue
            events = heading[0].count("samples")

            def recount(table, rename):
                sums = collections.defaultdict(lambda: [0] * events)
                for cells in map(str.split, table.partition(heading[0])[2].splitlines()):
                    *images, symbol = cells[2 * events :]
                    for event in range(events):
                        sums[(*images, rename(symbol))][event] += int(cells[2 * event])
                return {key: sum for key, sum in sums.items() if key[-1].startswith("F")}

            def function(symbol):
                groups = [d for d in ("012", "345", "6789") if symbol[-1] in d]
                return f"F{groups[0]}" if symbol.startswith("L_") else symbol

            with self.subTest(path.name):
                got = recount(mlfilt(text, "-m", rule, "--merge"), str)
                self.assertEqual(got, recount(text, function))
                checked += bool(got)
        self.assertGreater(checked, 0)

    def test_a_grouped_table_keeps_each_event_apart(self):
        text = (DATA / "reports/perf/perf72-ocaml54-raw-group-n-period.txt").read_text()

        def sums(table):
            rows = [
                line.split()[2:6] for line in table.splitlines() if "[.]" in line or "[k]" in line
            ]
            return [sum(map(int, column)) for column in zip(*rows)], len(rows)

        (before, many), (after, few) = sums(text), sums(mlfilt(text, "--merge=category"))
        self.assertEqual(after, before)
        self.assertLess(few, many)

    def test_two_tables_stay_two(self):
        text = (DATA / "reports/perf/perf72-ocaml54-raw-two-tables.txt").read_text()
        tables = [
            report.split("# Samples:")[1:] for report in (text, mlfilt(text, "--merge=module"))
        ]
        self.assertEqual(len(tables[1]), 2)
        for before, after in zip(*tables):
            shares = [
                sum(map(float, re.findall(r"^ +([\d.]+)%", t, re.M))) for t in (before, after)
            ]
            self.assertAlmostEqual(*shares, delta=0.001)

    def test_gprof_adds_seconds_and_not_calls(self):
        text = (
            "  %   cumulative   self              self     total           \n"
            " time   seconds   seconds    calls  ms/call  ms/call  name    \n"
            " 40.00      0.40     0.40        4   100.00   100.00  camlB__g_1\n"
            " 35.00      0.75     0.35        5    70.00    70.00  camlA__f_2\n"
            " 25.00      1.00     0.25       10    25.00    25.00  camlA__h_3\n"
        )
        rows = [line.split() for line in mlfilt(text, "--merge=module").splitlines()[2:]]
        self.assertEqual(rows[0], ["60.00", "0.60", "0.60", "?", "?", "?", "A"])
        self.assertEqual(rows[1], ["40.00", "1.00", "0.40", "4", "100.00", "100.00", "B"])

    def test_mlprof_adds_shares_and_raw_seconds(self):
        text = (DATA / "reports/other/mlprof-time-raw-show-line.txt").read_text()
        seconds = sum(map(float, re.findall(r"prog\.sml: \d+ .*\(([\d.]+)s\)", text)))
        self.assertRegex(
            mlfilt(text, "--merge=file"), rf"\nprog\.sml +[\d.]+% \({seconds:.2f}s\)\n"
        )


class Layout(unittest.TestCase):
    def test_grouped_values_grow_into_their_shared_padding(self):
        heading = "# Samples: 2K of events 'anon group { a, b }'\n#\n#       Overhead,Symbol\n"
        rows = " 9.00% 8.00%    ,[.] L_1\n 7.00% 6.00%    ,[.] L_2\n"
        merged = mlfilt(heading + rows, "-m", map_file("L_1\tf\nL_2\tf\n"), "--merge")
        self.assertEqual(merged, heading + " 16.00% 14.00%  ,[.] f\n")


class Identity(unittest.TestCase):
    def test_shadowed_functions_and_closures_stay_apart(self):
        self.assertEqual(
            merge(["camlT__f_1", "camlT__f_2", "camlT__fun_3", "camlT__fun_4"]),
            [("T.fun_4", 8), ("T.fun_3", 4), ("T.f {camlT__f_2}", 2), ("T.f {camlT__f_1}", 1)],
        )

    def test_copies_of_one_definition_merge_and_namesakes_do_not(self):
        names = map_file("a_1\tT.f\tt.ml:3\na_2\tT.f\tt.ml:3\na_3\tT.f\tt.ml:9\n")
        got = merge(["a_1", "a_2", "a_3"], "-m", names, "--merge")
        self.assertEqual(got, [("T.f [t.ml:9]", 4), ("T.f [t.ml:3]", 3)])
        got = merge(["a_1", "a_2", "a_3"], "-m", names, "--merge", "--no-location")
        self.assertEqual([count for _, count in got], [4, 3])

    def test_clones_merge(self):
        clones = ["work", "work.cold", "work.part.0", "work.constprop.12", "work.isra.0.cold"]
        self.assertEqual(merge([*clones, "worker"]), [("worker", 32), ("work", 31)])

    def test_offsets_merge(self):
        rows = [(n, n, "prog", "prog", f"camlT__f_1+0x{n}") for n in (1, 2)]
        self.assertRegex(mlfilt(perf_report(rows), "--merge"), r"#\n +100.00% +3 +3 .*\] T\.f *\n$")

    def test_images_stay_apart_except_in_a_category(self):
        report = opreport([([2], "one", "camlT__f_1"), ([1], "two", "camlT__f_1")])
        self.assertEqual(merged_counts(report, "--merge=module"), [("T", 2), ("T", 1)])
        self.assertEqual(merged_counts(report, "--merge=category"), [("program", 3)])


class Categories(unittest.TestCase):
    def test_the_runtime_is_split_by_job(self):
        expected = {
            "camlT__f_1": "program",
            "camlStdlib__List__map_1": "standard library",
            "caml_oldify_one": "minor GC",
            "mark_slice": "major GC",
            "caml_compact_heap": "GC compaction",
            "caml_alloc_shr": "allocation",
            "caml_modify": "write barrier",
            "compare_val": "compare and hash",
            "caml_apply2": "glue",
            "__gmpn_mul_1": "bignums",
            "memmove": "C library",
            "(no symbols)": "unknown",
        }
        got = merge(expected, "--merge=category")
        self.assertEqual(got[::-1], [(name, 1 << n) for n, name in enumerate(expected.values())])

    def test_generic_names_are_the_runtime_only_beside_ml_code(self):
        self.assertEqual(merge(["mark", "forward"], "--merge=category"), [("program", 3)])
        self.assertIn(("major GC", 1), merge(["mark", "camlT__f_1"], "--merge=category"))
        self.assertIn(("GC", 1), merge(["forward", "L_1"], "--merge=category"))

    def test_a_users_map_overrides(self):
        rules = map_file("/caml_modify|camlT__parse_\\d+/\tcategory=parsing\n")
        got = merge(
            ["caml_modify", "camlT__parse_1", "camlT__f_2"], "-m", rules, "--merge=category"
        )
        self.assertEqual(got, [("program", 4), ("parsing", 3)])


class WhatCannotBeAdded(unittest.TestCase):
    CHILDREN = (
        "# Children      Self  Symbol               \n"
        "# ........  ........  .....................\n"
        "#\n"
        "    90.00%    30.00%  [.] camlA__f_1\n"
        "            |\n"
        "            ---camlA__f_1\n"
        "\n"
        "    60.00%    45.00%  [.] camlB__g_2\n"
        "            |\n"
        "            ---camlB__g_2\n"
        "\n"
        "    25.00%    25.00%  [.] camlA__h_3\n"
        "            |\n"
        "            ---camlA__h_3\n"
        "\n"
    )

    def test_children_is_unknown_and_chains_follow_their_row(self):
        lines = mlfilt(self.CHILDREN, "--merge=module").splitlines()[3:]
        self.assertEqual(
            [" ".join(line.split()) for line in lines if line.strip(" |")],
            ["? 55.00% [.] A", "---A.f", "---A.h", "60.00% 45.00% [.] B", "---B.g"],
        )

    def test_refusals_name_the_option_and_write_nothing(self):
        for name, advice in (
            ("perf/perf61-mlton-hierarchy.txt", "without --hierarchy"),
            ("perf/perf61-ocaml413-top.txt", "perf record"),
            ("opreport/fakec-callgraph.txt", "without -c"),
            ("opreport/fakec-callgraph-xml.txt", "without --xml"),
            ("other/callgrind-annotate-ocaml413.txt", "plain mlfilt"),
            ("other/nm-ocaml54.txt", "no samples found"),
        ):
            done = run(MLFILT, "--merge", "--input", DATA / "reports" / name, status=1)
            self.assertEqual(done.stdout, b"")
            self.assertRegex(done.stderr.decode(), f"{name}.*{advice}")

    def test_a_threshold_is_reported(self):
        report = opreport([([60], "p", "camlT__f_1"), ([30], "p", "camlT__g_2"), ([10], "p", "h")])
        self.assertEqual(run(MLFILT, "--merge", stdin=report).stderr, b"")
        done = run(MLFILT, "--merge=module", stdin=report[: report.rindex("10 ")])
        self.assertRegex(done.stderr, rb"90\.0%.*lower bounds")
        self.assertRegex(done.stdout, rb"\n90 +90\.0000 +p +T\n")

    def test_sums_past_63_bits_are_refused(self):
        report = "samples  %        symbol name\n" + f"{2**62}  33.3333  camlT__f_1\n" * 3
        self.assertIn(b"2^63", run(MLFILT, "--merge", stdin=report, status=1).stderr)
