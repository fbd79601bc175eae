"""Where samples land, and how sources are found."""

import json
import os
import random
import re
import unittest
from collections import Counter

from annotate_support import (
    LINES,
    LOOM,
    MAP,
    SCRIPT,
    YARN,
    annotate,
    gutter_total,
    lines_of,
    profile,
    project,
    sample,
)
from support import DATA, MLANNOTATE, needs, run, scratch, write

OPREPORT = "CPU: x\nCounted CYCLES events (c) with a unit mask of 0x00 (n) count 1\n"


class Placing(unittest.TestCase):
    def test_offsets_give_lines_and_inlined_code_its_own_file(self):
        document = profile(project())
        self.assertEqual(lines_of(document), LINES)
        self.assertEqual(set(lines_of(document, "resolution").values()), {"line"})
        spin = document["functions"][0]
        self.assertEqual((spin["name"], spin["line"], spin["counts"]), ("Loom.spin", 2, [80]))

    def test_perfs_own_form_of_a_symbol(self):
        document = profile(project(), report=sample("Loom.spin_81+0x10", 3))
        self.assertEqual(lines_of(document), {("loom.ml", 5): 3})

    def test_only_the_top_frame_of_a_call_chain_counts(self):
        chain = (
            "prog 7 1.5: 1000 cpu-clock:\n"
            "\t  1010 camlLoom__spin_81+0x10 (/bin/prog)\n"
            "\t  1044 camlLoom__weave_90+0x4 (/bin/prog)\n\n"
        )
        self.assertEqual(lines_of(profile(project(), report=chain * 2)), {("loom.ml", 5): 2})

    def test_percentages_follow_the_periods(self):
        report = sample("camlLoom__spin_81+0x8") + sample("camlLoom__spin_81+0x10", period=3000)
        document = profile(project(), report=report)
        self.assertEqual(lines_of(document, "percents"), {("loom.ml", 4): 25, ("loom.ml", 5): 75})

    def test_opreports_details(self):
        report = OPREPORT + (
            "vma      samples  %        symbol name\n"
            "00001000 10       100.000  camlLoom__spin_81\n"
            "  00001009 3        30.0000\n"
            "  00001012 7        70.0000\n"
        )
        document = profile(project(), report=report)
        self.assertEqual(lines_of(document), {("loom.ml", 4): 3, ("loom.ml", 5): 7})

    def test_a_table_of_symbols_lands_on_definitions(self):
        report = OPREPORT + "samples  %        symbol name\n9        90.0000  camlLoom__weave_90\n"
        document = profile(project(), report=report)
        self.assertEqual(lines_of(document, "resolution"), {("loom.ml", 30): "function"})
        self.assertEqual(document["percents"], [90])

    def test_an_offset_outside_the_function_is_not_given_a_line(self):
        for symbol in "camlLoom__spin_81+0x40", "camlLoom__spin_81.cold+0x10":
            document = profile(project(), report=sample(symbol))
            self.assertEqual(lines_of(document, "resolution"), {("loom.ml", 2): "function"})

    def test_labels_land_on_their_branch_or_function(self):
        root = scratch()
        write(root, "a.sml", "fun f 0 =\n  1\n  | f n =\n  2\n")
        write(root, "prog.map", "L_1\tf\ta.sml:1\nL_2\tf\ta.sml:4\tdefined=1\nL_3\tf\ta.sml:1\n")
        document = profile(root, report=sample("L_1+0x3") + sample("L_2+0x1", 4) + sample("L_3"))
        self.assertEqual(lines_of(document), {("a.sml", 1): 2, ("a.sml", 4): 4})
        self.assertEqual(
            lines_of(document, "resolution"), {("a.sml", 1): "function", ("a.sml", 4): "branch"}
        )
        self.assertEqual([(f["name"], f["counts"]) for f in document["functions"]], [("f", [6])])

    def test_the_reports_own_lines_need_no_map(self):
        root = scratch()
        write(root, "test.ml", "x\n" * 50)
        report = (DATA / "reports/opreport/ocaml413-l-details-debuginfo.txt").read_text()
        document = profile(root, report=report, names=())
        self.assertEqual(
            lines_of(document), {("test.ml", 7): 1225, ("test.ml", 10): 363, ("test.ml", 25): 599}
        )

    def test_the_map_knows_the_folder_of_a_reported_file(self):
        root = project(loom="src/loom.ml")
        write(root, "lib/twine.ml", YARN)
        with open(root / "prog.map", "a") as file:
            file.write(f"#!source 3\tlib/twine.ml\t{root}\n")
        report = "".join(
            sample("camlLoom__spin_81") + f"  {place}\n" for place in ("loom.ml:5", "twine.ml:3")
        )
        document = profile(root, report=report)
        self.assertEqual(lines_of(document), {("src/loom.ml", 5): 1, ("lib/twine.ml", 3): 1})

    def test_mlprofs_functions_of_one_name_stay_apart(self):
        root = scratch()
        write(root, "a.sml", "x\n" * 9)
        report = (
            "1.00 seconds of CPU time (0.00 seconds GC)\n"
            "  function    cur    raw  \n"
            "------------ ----- -------\n"
            "fn  a.sml: 2 60.0% (0.60s)\n"
            "fn  a.sml: 7 40.0% (0.40s)\n"
        )
        document = profile(root, report=report, names=())
        self.assertEqual(lines_of(document), {("a.sml", 2): 60, ("a.sml", 7): 40})

    def test_events_stay_apart_and_one_can_be_chosen(self):
        report = SCRIPT + sample("camlLoom__spin_81+0x20", 4, event="page-faults")
        document = profile(project(), "--event=page-faults", report=report)
        self.assertEqual([e["name"] for e in document["events"]], ["page-faults", "cpu-clock"])
        self.assertEqual(document["counts"], [4, 100])
        self.assertEqual(document["files"][0]["path"], "yarn.ml")
        done = annotate(project(), "--event=cycles", report=report, status=1)
        self.assertIn("'cpu-clock', 'page-faults'", done.warnings[0])

    def test_a_map_is_found_by_the_image(self):
        root = project()
        self.assertEqual(lines_of(profile(root, names=())), LINES)
        done = annotate(root, "--no-auto-map", names=())
        self.assertIn("-e PROGRAM", done.warnings[0])
        self.assertEqual(gutter_total(done.out), 100)

    def test_no_sample_is_lost_or_moved(self):
        for seed in range(25):
            with self.subTest(seed=seed):
                self.check_random_program(random.Random(seed))

    def check_random_program(self, rng):
        root, entries, report, expected = scratch(), [], [], Counter()
        lengths = [rng.randint(0, 60) for _ in range(3)] + [0]
        for number, length in enumerate(lengths[:-1]):
            write(root, f"m{number}.ml", "x\n" * length)
        for f in range(rng.randint(1, 20)):
            rows = [(rng.randrange(4), rng.randint(1, 70)) for _ in range(rng.randint(1, 6))]
            text = ",".join(f"{16 * i:x}:{line}@{m + 1}" for i, (m, line) in enumerate(rows))
            entries.append(
                f"s{f}\tM.f{f % 7}\tm{f % 4}.ml:{f + 1}\tsource={f % 4 + 1}\trows={text}"
            )
            for _ in range(rng.randint(1, 9)):
                offset, count = rng.randrange(16 * len(rows)), rng.choice([1, 2, 40])
                report += [sample(f"s{f}+0x{offset:x}")] * count
                m, line = rows[offset // 16]
                if line <= lengths[m]:
                    expected[f"m{m}.ml", line] += count
        report += [sample("mystery+0x1")] * rng.randrange(3)
        rng.shuffle(report)
        sources = [f"#!source {m + 1}\tm{m}.ml\t{root}" for m in range(4)]
        write(root, "prog.map", "\n".join(sources + entries) + "\n")

        def output(*arguments):
            return annotate(root, *arguments, report="".join(report))

        document = json.loads(output("--to=json").stdout)
        self.assertEqual(lines_of(document), expected)
        for lists in ["files", "unplaced"], ["functions"], ["categories"]:
            total = sum(item["counts"][0] for name in lists for item in document[name])
            self.assertEqual(total, len(report))
        view = f"--threshold={rng.choice([0, 1, 10])}", f"--context={rng.randrange(4)}"
        self.assertEqual(gutter_total(output(*view).out), len(report))
        notes = output("--to=quickfix", *view)
        counts = re.findall(r"\((\d+) samples?\)", notes.out + "".join(notes.warnings))
        self.assertEqual(sum(map(int, counts)), len(report))
        costs = re.findall(r"^\d+ (\d+)$", output("--to=callgrind").out, re.M)
        self.assertEqual(sum(map(int, costs)), len(report))


class Finding(unittest.TestCase):
    def paths(self, root, *arguments, **options):
        return sorted(file["path"] for file in profile(root, *arguments, **options)["files"])

    def test_the_compile_directory_from_elsewhere(self):
        root = project()
        paths = self.paths(scratch(), names=("-m", root / "prog.map"))
        self.assertEqual(paths, [f"{root}/loom.ml", f"{root}/yarn.ml"])

    def test_the_current_directory_and_include_after_a_move(self):
        root = project(loom="src/loom.ml", folder="/nowhere")
        self.assertEqual(self.paths(root), ["src/loom.ml", "yarn.ml"])
        (root / "src").rename(root / "moved")
        self.assertEqual(self.paths(root), ["yarn.ml"])
        self.assertEqual(self.paths(root, "-I", "moved"), ["moved/loom.ml", "yarn.ml"])

    def test_a_namesake_gives_way_to_the_file_that_fits(self):
        root = project(folder="/nowhere")
        write(root, "other/loom.ml", "let x = 1\n" * 40)
        self.assertEqual(self.paths(root, "-I", "other"), ["loom.ml", "yarn.ml"])

    def test_dunes_original_is_preferred_and_generated_files_are_found(self):
        for recorded in "{}/_build/default", "/workspace_root":
            root = project(loom="bin/loom.ml")
            write(root, "prog.map", MAP.format(loom="bin/loom.ml", folder=recorded.format(root)))
            write(root, "dune-project", "")
            write(root, "_build/default/bin/loom.ml", LOOM)
            (root / "yarn.ml").rename(root / "_build/default/yarn.ml")
            self.assertEqual(self.paths(root), ["_build/default/yarn.ml", "bin/loom.ml"])
            from_bin = self.paths(root / "bin", names=("-m", "../prog.map"))
            self.assertEqual(from_bin, [f"{root}/_build/default/yarn.ml", "loom.ml"])

    def test_sml_lib(self):
        root = scratch().resolve()
        write(root, "prog.map", "L_1\tList.foldl\t$(SML_LIB)/basis/list.sml:2\n")
        write(root, "m/lib/mlton/sml/basis/list.sml", "\nfun foldl f b l = b\n")
        (root / "m/bin").mkdir()
        found = ["m/lib/mlton/sml/basis/list.sml"]
        for arguments, env, paths in [
            ([], {}, []),
            ([], {"SML_LIB": "m/lib/mlton/sml"}, found),
            ([], {"PATH": f"{root}/m/bin"}, found),
            (["-I", "m/lib/mlton/sml"], {}, found),
        ]:
            env = {"SML_LIB": "", "PATH": "", **env}
            self.assertEqual(self.paths(root, *arguments, report=sample("L_1"), env=env), paths)

    def test_another_versions_standard_library_is_not_shown(self):
        root = scratch().resolve()
        write(
            root,
            "prog.map",
            "#!source 1\tlist.ml\t./stdlib\nrev_1\tStdlib.List.rev\tlist.ml:4\tsource=1\n",
        )
        write(root, "list.ml", "let mine = 1\n" * 9)
        write(root, "old/list.ml", "let rev l = l\n" + "\n" * 8)
        write(root, "new/list.ml", "\n" * 3 + "let rev l = l\n")
        for folder, paths in ("old", []), ("new", ["new/list.ml"]):
            env = {"OCAMLLIB": folder, "PATH": ""}
            self.assertEqual(self.paths(root, "-I.", report=sample("rev_1"), env=env), paths)

    def test_two_names_of_one_file_are_one_file(self):
        root = scratch()
        write(root, "a.ml", "let f = 1\n")
        write(root, "prog.map", f"x\tf\ta.ml:1\ny\tg\t{root}/a.ml:1\n")
        document = profile(root, report=sample("x") + sample("y"))
        self.assertEqual(lines_of(document), {("a.ml", 1): 2})


class Warnings(unittest.TestCase):
    def check(self, root, pattern, shown, reason):
        done = annotate(root)
        self.assertEqual(len(done.warnings), 1, done.warnings)
        self.assertRegex(done.warnings[0], pattern)
        self.assertEqual(gutter_total(done.out), 100)
        document = profile(root)
        self.assertEqual(sum(lines_of(document).values()), shown)
        self.assertEqual({item["reason"] for item in document["unplaced"]}, {"no-place", reason})

    def test_none_when_all_is_well(self):
        self.assertEqual(annotate(project()).warnings, [])

    def test_a_missing_file(self):
        root = project()
        (root / "loom.ml").unlink()
        self.check(root, r"loom\.ml: source not found.*-I", 20, "no-file")

    def test_a_missing_file_of_two_programs(self):
        root = scratch()
        write(root, "prog.map", "x\tf\ta.ml:1\n")
        done = annotate(root, report=sample("x", image="/one") + sample("x", image="/two"))
        self.assertEqual(len(done.warnings), 1)

    def test_a_pipe_in_a_sources_place_is_not_read(self):
        root = project()
        (root / "loom.ml").unlink()
        os.mkfifo(root / "loom.ml")
        self.check(root, r"loom\.ml: source not found", 20, "no-file")

    def test_a_file_past_the_limit(self):
        root = project()
        os.truncate(root / "loom.ml", 257 << 20)
        self.check(root, r"loom\.ml: .*source limit of 256 MiB", 20, "no-file")

    def test_lines_past_the_end(self):
        root = project(text="".join(LOOM.splitlines(True)[:4]))
        self.check(root, r"loom\.ml: line 31 is past the end", 30, "past-end")

    def test_a_file_newer_than_the_program(self):
        root = project()
        write(root, "prog", "")
        for name, time in ("yarn.ml", 1000), ("prog", 2000), ("loom.ml", 3000):
            os.utime(root / name, (time, time))
        self.check(root, r"loom\.ml: newer than prog", 85, "no-place")
        self.assertEqual([file["changed"] for file in profile(root)["files"]], [True, False])

    def test_a_file_newer_than_the_profile_though_it_was_rebuilt(self):
        root = project()
        write(root, "prog", "")
        for name, time in ("yarn.ml", 1000), ("script.txt", 2000), ("loom.ml", 3000), ("prog", 4000):
            os.utime(root / name, (time, time))
        (warning,) = annotate(root, "script.txt").warnings
        self.assertIn("loom.ml: newer than the profile", warning)


class Failures(unittest.TestCase):
    def test_wrong_usage(self):
        for arguments in (
            ["--to=pdf"],
            ["--threshold=1,5"],
            ["--threshold=nan"],
            ["--threshold=101"],
            ["--context=-1"],
            ["--color=maybe"],
            ["--tree="],
            ["a", "b"],
        ):
            self.assertEqual(annotate(project(), *arguments, status=2).out, "")

    def test_a_failure_leaves_the_output_file_alone(self):
        root = project()
        write(root, "out", "kept")
        self.assertIn("no samples", annotate(root, "-oout", report="hi\n", status=1).warnings[0])
        self.assertIn("absent", annotate(root, "-oout", "absent", status=1).warnings[0])
        self.assertEqual((root / "out").read_text(), "kept")

    def test_the_output_may_not_be_a_source(self):
        root = project()
        annotate(root, "-o", "./yarn.ml", status=1)
        self.assertEqual((root / "yarn.ml").read_text(), YARN)

    def test_the_output_may_not_be_a_report_the_map_or_the_program(self):
        root = project()
        write(root, "old.txt", SCRIPT)
        write(root, "bin/prog", "the program")
        write(root, "script.txt", SCRIPT.replace("/bin/prog", f"{root}/bin/prog"))
        os.link(root / "bin/prog", root / "hard")
        for name in "script.txt", "old.txt", "prog.map", "bin/prog", "hard":
            before = (root / name).read_bytes()
            done = annotate(root, "--base=old.txt", "-o", name, "script.txt", status=1)
            self.assertIn("input", done.warnings[-1])
            self.assertEqual((root / name).read_bytes(), before)

    @needs("ocamlopt")
    def test_the_output_may_not_be_the_program_that_gives_the_names(self):
        root = write(scratch(), "prog.ml", "let f x = x\n").parent
        run("ocamlopt", "-g", "prog.ml", "-o", "prog", cwd=root)
        before = (root / "prog").read_bytes()
        done = annotate(root, "-oprog", report="main 1\n", names=("-e", "prog"), status=1)
        self.assertIn("input", done.warnings[-1])
        self.assertEqual((root / "prog").read_bytes(), before)

    def test_a_full_disk(self):
        self.assertIn("write error", annotate(project(), "-o/dev/full", status=1).warnings[0])


class Sizes(unittest.TestCase):
    def test_all_the_functions_on_one_line(self):
        # To read the line once for each function would take minutes.
        root, numbers = scratch(), range(30_000)
        write(root, "a.ml", " " * 8_000_000 + "".join(f"let f{n} x = x " for n in numbers))
        write(root, "prog.map", "".join(f"s{n}\tA.f{n}\ta.ml:1\n" for n in numbers))
        write(root, "stacks", "".join(f"s0;s{n} 1\n" for n in numbers))
        command = 'ulimit -t 20; exec "$0" -m prog.map --to=quickfix stacks'
        done = run("sh", "-c", command, MLANNOTATE, cwd=root)
        self.assertIn(b"100.00% (30000 samples) in A.f0 and 29999 more", done.stdout)

    def test_the_event_limit(self):
        root = project()
        samples = [sample("camlLoom__spin_81+0x14", event=f"e{n}") for n in range(513)]
        self.assertEqual(profile(root, report="".join(samples[1:]))["counts"], [1] * 512)
        done = annotate(root, report="".join(samples), status=1)
        self.assertEqual(done.out, "")
        self.assertIn("513 events are more than the event limit of 512", done.warnings[-1])
