"""Compile an OCaml program, record it with perf, and filter what perf really prints."""

import functools
import re
import shlex
import shutil
import unittest

from report_oracle import RAW, Check
from support import DATA, MLFILT, PERMITTED_FRAMES, mlfilt, needs, run, scratch, write


def perf(*arguments, cwd):
    """With a pipe for standard input, perf would read its recording from there."""
    return run("sh", "-c", 'perf "$@" </dev/null', "sh", *arguments, cwd=cwd).stdout.decode()


@functools.cache
def recorded(compiler):
    folder = scratch()
    shutil.copy(DATA / "live" / "loom.ml", folder)
    run(compiler, "-g", "loom.ml", "-o", "loom", cwd=folder)
    for name, flags in {
        "perf.data": "-e cpu-clock",
        "group.data": "-e {cpu-clock,task-clock} --sample-cpu",
        "chains.data": "-e cpu-clock -F 300 --call-graph dwarf,2048 " + " ".join(PERMITTED_FRAMES),
    }.items():
        perf("record", "-N", "-o", name, *flags.split(), "./loom", "100", cwd=folder)
    return folder


class Pipeline:
    def test_the_hot_function_is_named_with_and_without_perfs_demangling(self):
        for flag in ("", "--no-demangle"):
            with self.subTest(flag):
                pipeline = (
                    f"perf report --stdio {flag} </dev/null | tee before | {shlex.quote(MLFILT)}"
                )
                done = run("bash", "-o", "pipefail", "-c", pipeline, cwd=recorded(self.compiler))
                before, after = (
                    recorded(self.compiler) / "before"
                ).read_text(), done.stdout.decode()
                hottest = re.findall(r"\[\.\] (.*)", after)[:2]
                # perf may blame a unit's first function on the marker at its address.
                self.assertIn(
                    sorted(hottest), (["Loom.(<+>)", f"Loom.{f}"] for f in ("spin", "code_begin"))
                )
                self.assertEqual(bool(re.search(RAW, before)), bool(flag))
                Check(self, before, after, True).everything()


@needs("perf", "ocamlopt")
class OCaml4(Pipeline, unittest.TestCase):
    compiler = "ocamlopt"


@needs("perf", "ocamlopt5")
class OCaml5(Pipeline, unittest.TestCase):
    compiler = "ocamlopt5"


@needs("perf", "ocamlopt", "nm")
class Options(unittest.TestCase):
    """With a map of long names, so that columns must grow and no symbol can pass for its name."""

    @classmethod
    def setUpClass(cls):
        cls.folder = recorded("ocamlopt")
        symbols = re.findall(r"[Tt] (caml[A-Z]\S+)", run("nm", cls.folder / "loom").stdout.decode())
        lines = (f"{symbol}\t{'long' * 20}{number}\n" for number, symbol in enumerate(symbols))
        cls.map = write(cls.folder, "names", "#!image loom\n" + "".join(lines))

    def check(self, start, *options):
        for command in (f"{start} {option}" for option in options):
            with self.subTest(command):
                before = perf(*command.split(), cwd=self.folder)
                after = mlfilt(before, "-m", self.map)
                self.assertIn("longlong", after)
                self.assertEqual(
                    self.skeleton(after, r"(?:long){20}\d+"), self.skeleton(before, self.SYMBOL)
                )
                if not re.search(r"-q|--hierarchy|script|annotate|-t ::", command):
                    Check(self, before, after, True).tables()

    SYMBOL = r"(?:caml)?(?:Loom|Std\w+|Camlinternal\w+)(?:\.|__)[^\s,;]*?(?:_\d+|entry|code_begin)"

    @staticmethod
    def skeleton(text, name):
        return re.sub(r"\.{4,}| ", "", re.sub(name, "NAME", text)).split("\n")

    def test_sort_keys_and_fields(self):
        self.check(
            "report --stdio",
            "--sort sym,dso -v",
            "--sort time,sym,pid",
            "--sort sym,dso_size,symbol_size",
            "--sort sym,dso --stdio-color always",
            "--sort sym,dso --header -I",
            "--fields sym,dso",
            "--fields sym,sample",
            "--fields period,sym,overhead",
            "--show-cpu-utilization --sort sym,dso",
            "-i group.data --sort sym,cpu -n --show-total-period",
            "-i group.data --sort sym,cpu -q",
        )

    def test_separators(self):
        self.check(
            "report --stdio",
            "--sort sym,dso -v -t ,",
            "--fields pid,sym,overhead -t ,",
            "--fields sym,overhead -q -t ,",
            "--fields sample,sym,dso -q -t ,",
            "-i group.data --sort sym,dso -t ; -q",
            "--sort sym,dso -t ::",
        )

    def test_hierarchies(self):
        self.check(
            "report --stdio --hierarchy",
            "--sort sym,dso",
            "--sort dso,sym -q",
            "--sort dso,sym -t ,",
            "--sort {comm,dso},sym",
            "--sort comm,{sym,dso}",
            "-i group.data -n",
            "-i chains.data --no-inline",
        )

    def test_call_chains(self):
        self.check(
            "report --stdio -i chains.data --no-inline",
            "--sort sym,dso",
            "-q",
            "-t ,",
            "-g graph,0.5,caller,function,count",
            "-g flat,0.5,caller,function,period",
            "-g fractal,5,caller --stdio-color always",
            "-g folded",
            "-g folded -t ,",
            "-g folded -q",
            "--sort dso",
            "--sort comm",
            "--sort comm -q -g folded",
        )

    def test_diff(self):
        self.check(
            "diff perf.data perf.data",
            "perf.data",
            "--sort sym,dso",
            "-c wdiff:1,1 -F -p",
            "-t ,",
            "-q --sort sym,dso -c ratio",
        )

    def test_script(self):
        self.check(
            "script",
            "-F sym,ip",
            "-F comm,sym,ip",
            "-F event,sym,ip",
            "-F period,sym,ip,symoff",
            "-F time,sym,ip",
            "-F -dso",
            "-F +misc --ns --header",
            "-F +insn,+insnlen",
            "-i group.data",
            "-i chains.data --no-inline",
        )

    @needs("objdump")
    def test_annotate(self):
        self.check("annotate -d loom --percent-limit 5", "--stdio", "--stdio2")
