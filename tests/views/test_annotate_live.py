"""mlannotate on programs that are compiled and recorded now."""

import os
import re
import shutil
import unittest
from collections import Counter

from annotate_support import annotate, lines_of, profile, record
from support import BUILD, DATA, PERMITTED_FRAMES, SOURCE, needs, run, scratch, write


@needs("perf")
class Ocaml(unittest.TestCase):
    def check_against_perf(self, compiler, *options):
        root = scratch()
        shutil.copy(DATA / "annotate/sieve.ml", root)
        run(compiler, "-g", "sieve.ml", "-o", "sieve", cwd=root)
        _, script = record(root, "./sieve", *options)
        document = profile(root, report=script, names=("-e", "sieve"))
        ours = {
            line: share
            for (path, line), share in lines_of(document, "percents").items()
            if path == "sieve.ml"
        }

        table = run(
            "perf",
            "report",
            "-i",
            "perf.data",
            "--stdio",
            "--no-children",
            "-g",
            "none",
            "--sort",
            "srcline",
            cwd=root,
        ).stdout.decode()
        perfs = Counter()
        for share, line in re.findall(r"([\d.]+)% +sieve\.ml:(\d+)", table):
            perfs[int(line)] += float(share)
        self.assertGreater(sum(share > 1 for share in perfs.values()), 3, table)
        for line in {*perfs, *ours}:
            self.assertAlmostEqual(ours.get(line, 0), perfs[line], delta=1, msg=f"line {line}")
        self.assertEqual(document["counts"], [script.count(b" cpu-clock:")])

    @needs("ocamlopt")
    def test_lines_agree_with_perf(self):
        self.check_against_perf("ocamlopt")

    @needs("ocamlopt")
    def test_lines_agree_with_call_chains_too(self):
        self.check_against_perf("ocamlopt", "-g", *PERMITTED_FRAMES)

    @needs("ocamlopt5")
    def test_lines_agree_with_ocaml_5(self):
        self.check_against_perf("ocamlopt5")

    @needs("dune")
    def test_dunes_sources_are_found_from_anywhere(self):
        root = scratch().resolve()
        write(root, "dune-project", "(lang dune 2.0)\n")
        write(root, "bin/dune", "(executable (name sieve))\n")
        shutil.copy(DATA / "annotate/sieve.ml", root / "bin")
        run("dune", "build", "--root", ".", "./bin/sieve.exe", cwd=root)
        program = root / "_build/default/bin/sieve.exe"
        _, script = record(root, program)
        for here, path in (root, "bin/sieve.ml"), (scratch(), f"{root}/bin/sieve.ml"):
            done = annotate(here, "--to=quickfix", report=script, names=("-e", program))
            self.assertIn(f"\n{path}:19:3: note: ", "\n" + done.out)
            self.assertNotIn("sieve.ml", "".join(done.warnings))


@needs("perf", "mlton")
class Mlton(unittest.TestCase):
    def record_phases(self, *options):
        root = scratch()
        shutil.copy(DATA / "mlton/phases.sml", root)
        run(
            "bash",
            SOURCE / "contrib/mlton-map",
            *options,
            "phases.sml",
            cwd=root,
            env={"PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}"},
        )
        printed, script = record(root, "./phases")
        seconds = {name: float(time) for name, time, _ in map(str.split, printed.splitlines())}
        timers = {name: 100 * time / sum(seconds.values()) for name, time in seconds.items()}
        return timers, profile(root, report=script, names=("-m", "phases.map"))

    def test_functions_have_their_timers_shares(self):
        timers, document = self.record_phases()
        shares, resolutions = lines_of(document, "percents"), lines_of(document, "resolution")
        for name, line in ("fib", 4), ("ackermann", 6), ("chains.collatz", 12), ("orbit", 23):
            self.assertAlmostEqual(shares["phases.sml", line], timers[name], delta=5, msg=name)
            self.assertEqual(resolutions["phases.sml", line], "function")

    def test_the_branch_that_runs_is_marked(self):
        _, document = self.record_phases("-profile-branch", "true")
        shares, resolutions = lines_of(document, "percents"), lines_of(document, "resolution")
        orbit = next(f for f in document["functions"] if f["name"] == "orbit")
        self.assertEqual(orbit["line"], 23)
        self.assertEqual(resolutions["phases.sml", 27], "branch")
        self.assertGreater(shares["phases.sml", 27], orbit["percents"][0] / 2)
        self.assertNotIn(("phases.sml", 25), shares)
