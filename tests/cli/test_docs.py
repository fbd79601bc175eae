"""Every command of the README and docs/ works, and their links lead somewhere.

The recordings are live, so nothing here looks at which function was hot.
"""

import os
import re
import shutil
import unittest
from pathlib import Path

from support import BUILD, DATA, PERMITTED_FRAMES, SOURCE
from support import needs, perf_records, run, scratch, write

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
OURS = ("mlfilt", "mlmap", "mlton-map", "mlrecord", "mlreport", "mlannotate", "mlcompare")
FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")

# What a test cannot run, and why.
NOT_RUN = {
    r"\./bootstrap ": "it runs this test; test_demo has what the demo shows",
    r"mlrecord .*-p PID": "test_record_join and test_record_heap join processes of their own",
    r"sudo ": "it changes the machine",
    r"(\w+=\S+ )*make -C build (check|quick)\b": "these are the tests",
    r"make -C build bench\b": "the benchmark takes minutes",
    r"tests/fuzz/run ": ".ci/run fuzz runs it",
    r"autoreconf |\./configure |make( install)?$": "release.py builds and installs",
    r"make -C build dist$|contrib/make-deb ": "release.py makes the packages",
}
# OProfile needs hardware counters, so a report that it once printed stands in.
STAND_INS = {
    "opreport": f"cat '{DATA}/reports/opreport/ocaml413-two-events-l-accumulated.txt'",
    FLAMEGRAPH.name: f'perl {FLAMEGRAPH} "$@"',
}
# Where a command is one of these, it needs that.  Any other that is missing is a failure.
TOOLS = {name: name for name in "ocamlopt dune mlton mlprof perf go gdb objcopy".split()}
TOOLS |= {"mlcompare": BUILD / "mlcompare"}
TOOLS |= {"mlton-map": "mlton", "mlrecord": BUILD / "mlrecord", FLAMEGRAPH.name: FLAMEGRAPH}
# The files that the pages take for granted.
SAMPLES = {
    "prog.ml": "contrib/demo/ocaml/prog.ml",
    "prog.sml": "contrib/demo/mlton/prog.sml",
    "bin/main.ml": "contrib/demo/ocaml/prog.ml",
    **{name: name for name in ("COPYING", "contrib/tuning/words.ml", "contrib/tuning/words.sml")},
    "contrib/tuning/stock.ml": "contrib/tuning/stock.ml",
}
DUNE_FILES = {"dune-project": "(lang dune 2.0)\n", "bin/dune": "(executable (name main))\n"}

FENCE = r"(?ms)^```(\w*)\n(.*?)^```$"
PROGRAM = "|".join([*OURS, *TOOLS, *STAND_INS, "make", "sudo", "apt-get", r"(\.|tests|contrib)/\S+"])
LIKE_A_COMMAND = rf"\s*(\$ )?(\w+=\S+ )*({PROGRAM})( |$)"
# What other tools say depends on the machine, so only their status counts.
COMPLAINT = rf"(?im)^({'|'.join(OURS)}|bash): .*(error|fail|cannot|stale|another build|not used)"


def commands(text):
    """Each line of a block of shell, and what looks like a command in any other block but output."""
    found = []
    for block in re.finditer(rf"{FENCE}|^    ([^\n]*)", text):
        language, body, indented = block.groups()
        for line in (indented or body or "").replace("\\\n", "").splitlines():
            is_output = language == "text" and not line.startswith("$ ")
            if language in ("sh", "bash") or (re.match(LIKE_A_COMMAND, line) and not is_output):
                found.append(re.sub(r"^\s*\$ |(^|\s)#.*", "", line).strip())
    return [command for command in found if command]


def is_excused(command):
    return any(re.match(pattern, command) for pattern in NOT_RUN)


def prose(page):
    return re.sub(FENCE, "", page.read_text())


def missing_tool(command):
    words = re.findall(r"(?:^|[|;&] +)(\S+)", command)
    # mlrecord's events need the same permission as perf's.
    for word in words + ["perf"] * command.startswith("mlrecord -e"):
        tool = TOOLS.get(word)
        if tool and not (tool.exists() if isinstance(tool, Path) else shutil.which(tool)):
            return word
        if word == "perf" and not perf_records():
            return "permission for perf record"
    return None


class Reader:
    """Someone who types a page's commands into a folder that has the samples."""

    def __init__(self):
        self.folder, tools = scratch(), scratch()
        self.output = tools / "output"
        for name, source in SAMPLES.items():
            write(self.folder, name, (SOURCE / source).read_bytes())
        for name, text in DUNE_FILES.items():
            write(self.folder, name, text)
        for name, script in STAND_INS.items():
            write(tools, name, f"#!/bin/sh\n{script}\n").chmod(0o755)
        path = f"{tools}:{BUILD}:{SOURCE / 'contrib'}:{os.environ['PATH']}"
        self.environment = {"PATH": path, "HOME": str(self.folder)}

    def files(self):
        states = {path: path.lstat() for path in self.folder.rglob("*") if path.is_file()}
        return {(path, s.st_ino, s.st_ctime_ns) for path, s in states.items() if s.st_size}

    def sources(self):
        return {path: path.read_bytes() for path in self.folder.glob("*.*ml")}

    def type(self, command):
        command = command.replace("--call-graph", " ".join([*PERMITTED_FRAMES, "--call-graph"]))
        files, sources = self.files(), self.sources()
        # Not pipes, which perf and mlreport would read in place of a recording.
        bash = ["bash", "-eo", "pipefail", "-c", f'exec </dev/null >"$1"; {command}', "bash"]
        done = run(*bash, self.output, cwd=self.folder, env=self.environment)
        errors = done.stderr.decode(errors="replace")
        assert not re.search(COMPLAINT, errors), f"{command} said: {errors}"
        assert self.output.stat().st_size or self.files() != files, f"{command} gave nothing"
        assert not command.startswith("sed ") or self.sources() != sources, f"{command} missed"


class Commands(unittest.TestCase):
    """Has a test for each page that shows a command to run."""


def add_test(page):
    @needs()
    def test(self):
        reader = Reader()
        for command in to_run:
            if missing := missing_tool(command):
                self.skipTest(f"missing {missing}, from `{command}` on")
            reader.type(command)

    if to_run := [command for command in commands(page.read_text()) if not is_excused(command)]:
        setattr(Commands, f"test_{page.stem.lower()}", test)


for each_page in PAGES:
    add_test(each_page)


class Text(unittest.TestCase):
    def test_commands_are_found_in_every_kind_of_block(self):
        text = "```sh\nnew a \\\n  b  # why\n```\n\n    mlmap c\n    9% d\n\n```\n$ perf e\n9% f\n```\n"
        self.assertEqual(commands(text), ["new a   b", "mlmap c", "perf e"])

    def test_every_excuse_is_needed(self):
        shown = [command for page in PAGES for command in commands(page.read_text())]
        for pattern in NOT_RUN:
            self.assertTrue(any(re.match(pattern, command) for command in shown), pattern)

    def test_no_command_on_a_sample_hides_in_prose(self):
        for page in PAGES:
            for span in re.findall(r"`([^`]*)`", prose(page)):
                if re.match(LIKE_A_COMMAND, span) and re.search(r" (\./)?(prog|words)\b", span):
                    self.assertIn(span, commands(page.read_text()), page.name)

    def test_options_in_prose_exist(self):
        for page in PAGES:
            for program, rest in re.findall(rf"`({'|'.join(OURS)}) ([^`|]*)", prose(page)):
                manual = (SOURCE / f"man/{program}.1").read_text().replace("\\-", "-")
                for option in re.findall(r"(?<!\S)--[\w-]+", rest):
                    self.assertRegex(manual, rf"{option}(?![\w-])", f"{page.name}: {program}")


class Links(unittest.TestCase):
    def links(self, page):
        found = re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", re.sub(r"`[^`]*`", "", prose(page)))
        return [(page.parent / name if name else page, anchor) for name, anchor in found]

    def anchors(self, page):
        headings = re.findall(r"(?m)^#+ (.*)", prose(page))
        return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

    def test_targets_exist(self):
        for page in PAGES:
            for target, anchor in self.links(page):
                self.assertTrue(target.exists(), f"{page.name} links to {target}")
                if anchor:
                    self.assertIn(anchor, self.anchors(target), page.name)

    def test_the_readme_lists_every_page(self):
        self.assertLessEqual(set(PAGES[1:]), {target for target, _ in self.links(PAGES[0])})
