"""Programs for the tests of named copies, and perf with a cache of its own."""

import functools
import os
import re

from mlton_support import mlton_map
from ocaml_programs import compile_ocaml
from support import DATA, MLMAP, run, scratch, write

# The depth of a recursion, and the amount of work.
SHORT, LONG = ("3", "200"), ("3", "100000")


@functools.cache
def ocaml_program(*flags, compiler="ocamlopt"):
    sources = {"stack.ml": (DATA / "copy" / "stack.ml").read_text()}
    return compile_ocaml(sources, *(flags or ["-g"]), compiler=compiler)


@functools.cache
def mlton_program(*options):
    folder = write(scratch(), "stack.sml", (DATA / "copy" / "stack.sml").read_text()).parent
    mlton_map(folder, *options, "stack.sml")
    return folder / "stack"


@functools.cache
def named_copy(program):
    """It has the program's name, in a folder of its own."""
    copy = scratch() / program.name
    run(MLMAP, f"--named-copy={copy}", program)
    return copy


def text_of(*command, **options):
    return run(*command, **options).stdout.decode(errors="replace")


def gdb(program, *commands, arguments=SHORT):
    steps = [word for command in commands for word in ("-ex", command)]
    command = ["gdb", "-nx", "-q", "-batch", *steps, "--args", program, *arguments]
    return text_of(*command, env={"DEBUGINFOD_URLS": ""})


def backtrace(text):
    return re.findall(r"^#\d+ +(?:0x\w+ in )?(\S+) \(", text, re.M)


class Recording:
    def __init__(self, program, *options):
        self.home = scratch()
        self.env = {"HOME": str(self.home), "DEBUGINFOD_URLS": ""}
        self.data = self.home / "perf.data"
        self.record(program, *options)

    def record(self, program, *options):
        event = "cpu-clock" if os.geteuid() else "cpu-clock:u"
        self.run("perf", "record", "-e", event, *options, "-o", self.data, program, *LONG)

    def run(self, *command, **options):
        return text_of(*command, env=self.env, cwd=self.home, **options)

    def perf(self, *words):
        return self.run("perf", *words, "-i", self.data)

    def symbols(self):
        return set(re.findall(r"\[\.\] (\S+)", self.perf("report", "--stdio")))
