"""The README's commands do what it says, and the documents' links lead somewhere."""

import os
import re
import shutil
import unittest
from pathlib import Path

from support import BUILD, DATA, SOURCE, needs, scratch, shell, write

FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
BLOCKS = re.findall(r"(?s)```sh\n(.*?)```", (SOURCE / "README.md").read_text())


class Commands(unittest.TestCase):
    def run_blocks(self, source):
        """Run the blocks that compile SOURCE, and give what each pipeline prints."""
        work, tools = scratch(), scratch()
        shutil.copy(source, work)
        # OProfile needs hardware counters, so a report that it once printed stands in.
        report = DATA / "reports/opreport/ocaml413-two-events-l-accumulated.txt"
        write(tools, "opreport", f"#!/bin/sh\ncat '{report}'\n").chmod(0o755)
        write(tools, FLAMEGRAPH.name, f'#!/bin/sh\nperl {FLAMEGRAPH} "$@"\n').chmod(0o755)
        path = f"{tools}:{BUILD}:{SOURCE / 'contrib'}:{os.environ['PATH']}"
        outputs = {}
        for command in "".join(block for block in BLOCKS if source.name in block).splitlines():
            output = shell(command, work, PATH=path, HOME=str(work))
            if "|" in command or command.startswith(("mlreport", "mlannotate perf")):
                redirected = re.search(r" > (\S+)$", command)
                outputs[command] = (work / redirected[1]).read_text() if redirected else output
        self.assertTrue(outputs)
        return outputs.items()

    def test_every_block_is_run(self):
        # Every other test runs under bootstrap.
        for block in BLOCKS:
            self.assertRegex(block, r"prog\.s?ml|\A(\./bootstrap (demo|check|build)\b.*\n)+\Z")

    @needs("ocamlopt", "perf", BUILD / "mlrecord")
    @unittest.skipUnless(FLAMEGRAPH.exists(), "missing flamegraph.pl")
    def test_ocaml(self):
        for command, output in self.run_blocks(SOURCE / "contrib/demo/ocaml/prog.ml"):
            expected = "Prog.distances" if "--callers" in command else "Prog.distances.visit"
            if "opreport" in command:
                expected = "Test.fib"
            elif "--merge=category" in command:
                expected = "major GC"
            elif "--base" in command:
                expected = "Change: "
            self.assertIn(expected, output, command)
            self.assertNotRegex(output, r"(?<!\{)\bcaml[A-Z]", command)

    @needs("mlton", "perf")
    def test_mlton(self):
        for command, output in self.run_blocks(SOURCE / "contrib/demo/mlton/prog.sml"):
            self.assertIn("Tree.insert [prog.sml:11]", output, command)
            self.assertNotRegex(output, r"(?<!\{)\bL_\d", command)


class Tuning(unittest.TestCase):
    @needs("ocamlopt", BUILD / "mlrecord")
    def test_the_guide_finds_the_function_and_measures_the_gain(self):
        work = scratch()
        shutil.copy(SOURCE / "COPYING", work)
        shutil.copytree(SOURCE / "contrib/tuning", work / "contrib/tuning", copy_function=shutil.copyfile)
        blocks = re.findall(r"(?s)```sh\n(.*?)```", (SOURCE / "docs/tuning.md").read_text())
        path = f"{BUILD}:{os.environ['PATH']}"
        _, table, callers, change = (shell(block, work, PATH=path) for block in blocks)
        self.assertRegex(table, r"Mostly in\n +9\d\.\d%.* Words.find ")
        self.assertRegex(callers, r"called by\n.* Words.count, at .*words.ml:15\n")
        self.assertRegex(change, r"(?s)\(-9\d\.\d%\).*\(charged\)\n[^\n]* Words.find ")


class Links(unittest.TestCase):
    def links(self, page):
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
        return {page.parent / target for target in re.findall(r"\]\(([\w./-]+)[#)]", prose)}

    def test_targets_exist(self):
        for page in (SOURCE / "README.md", *SOURCE.glob("docs/*.md")):
            self.assertEqual([link for link in self.links(page) if not link.exists()], [], page)

    def test_the_readme_lists_every_page(self):
        self.assertEqual(set(SOURCE.glob("docs/*.md")) - self.links(SOURCE / "README.md"), set())
