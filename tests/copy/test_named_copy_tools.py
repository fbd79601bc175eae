"""What perf, gdb, addr2line, valgrind and the checkers of ELF and DWARF make of a named copy."""

import functools
import re
import shlex
import time
import unittest

from mlton_support import mlton_map
from named_copy_support import (SHORT, Recording, backtrace, gdb, mlton_program, named_copy,
                                ocaml_program, text_of)
from support import MLMAP, needs, run, scratch, write

# All but fib is inlined into the top level, which has no place.
TOP_LEVEL = """\
fun fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)
fun left n = 1 + fib n
fun run n = print (Int.toString (left n) ^ "\\n")
val () = run (9 + length (CommandLine.arguments ()))
"""


@functools.cache
def recording_of_copy(program):
    return Recording(named_copy(program))


def findings(*command):
    """Without the numbers of sections and symbols, which differ in a copy."""
    lines = text_of(*command, status=None).splitlines()
    lines = [line for line in lines if not line.startswith(("Verifying", "No errors"))]
    return {re.sub(r"\[ ?\d+\]|symbol \d+", "", line) for line in lines}


class Tools:
    """HOT has many samples.  The symbols of HOLDERS have code that addr2line shows as INLINED."""

    @property
    def copy(self):
        return named_copy(self.program())

    @needs("perf")
    def test_perf_report(self):
        symbols = recording_of_copy(self.program()).symbols()
        self.assertIn(self.HOT, symbols)
        self.assertEqual([name for name in symbols if re.match(self.RAW, name)], [])

    @needs("perf", "tmux")
    def test_perf_tui(self):
        recording = recording_of_copy(self.program())
        tmux = functools.partial(recording.run, "tmux", "-S", scratch() / "socket")
        report = shlex.join(["perf", "report", "--tui", "-i", str(recording.data)])
        tmux("-f", "/dev/null", "new-session", "-d", "-x", "160", "-y", "50", report)
        self.addCleanup(tmux, "kill-server", status=None)
        deadline = time.monotonic() + 120
        while "[.]" not in tmux("capture-pane", "-p") and time.monotonic() < deadline:
            time.sleep(0.1)
        self.assertIn(f"[.] {self.HOT}", tmux("capture-pane", "-p"))

    @needs("perf", "objdump")
    def test_perf_annotate_shows_the_source_and_every_sample(self):
        text = recording_of_copy(self.program()).perf("annotate", "--stdio", "-n", self.HOT)
        self.assertIn(f"<{self.HOT}>:", text)
        self.assertIn(self.HOT_SOURCE, text)
        shown = sum(map(int, re.findall(r"^ +(\d+) +: +[0-9a-f]+: ", text, re.M)))
        self.assertEqual(shown, sum(map(int, re.findall(r"\((\d+) samples", text))))

    @needs("perf")
    def test_perf_cache_serves_old_and_new_recordings_until_it_is_undone(self):
        program = self.program()
        before, recording = program.read_bytes(), Recording(program)
        raw = recording.symbols()
        self.assertNotIn(self.HOT, raw)
        temporary = scratch()
        said = run(MLMAP, "--perf-cache", program, env={**recording.env, "TMPDIR": str(temporary)})
        self.assertIn(self.HOT, recording.symbols())
        self.assertEqual(program.read_bytes(), before)
        self.assertEqual(list(temporary.iterdir()), [])

        recording.run("sh", "-c", said.stderr.decode().split("to undo that: ")[1])
        self.assertEqual(recording.symbols(), raw)
        recording.run(MLMAP, "--perf-cache", program)
        recording.record(program)
        self.assertIn(self.HOT, recording.symbols())

    @needs("addr2line")
    def test_addr2line_gives_inlined_functions(self):
        rows = [row.split() for row in text_of("nm", "-S", self.copy).splitlines()]
        code = [range(int(row[0], 16), int(row[0], 16) + int(row[1], 16))
                for row in rows if row[-1] in self.HOLDERS]
        addresses = "".join(f"{address:x}\n" for piece in code for address in piece)
        answers = text_of("addr2line", "-fisp", "-e", self.copy, stdin=addresses)
        self.assertRegex(answers, self.INLINED)

    @needs("valgrind", "callgrind_annotate")
    def test_callgrind(self):
        out = scratch() / "callgrind.out"
        run("valgrind", "--tool=callgrind", "--separate-recs=1", f"--callgrind-out-file={out}",
            self.copy, *SHORT)
        table = text_of("callgrind_annotate", "--auto=no", "--threshold=100", out)
        self.assertRegex(table, rf":{re.escape(self.HOT)}\s")
        self.assertRegex(out.read_text(), r"\nc?f[lie]=.*stack\.s?ml\n")
        self.assertNotRegex(table, r":(caml[A-Z]|L_\d)")

    @needs("llvm-dwarfdump", "eu-elflint")
    def test_checkers_find_nothing_new(self):
        for checker in ("llvm-dwarfdump", "--verify"), ("eu-elflint",), ("eu-elflint", "--gnu-ld"):
            with self.subTest(checker):
                new = findings(*checker, self.copy) - findings(*checker, self.program())
                self.assertEqual(new, set())


@needs("ocamlopt")
class OCaml(Tools, unittest.TestCase):
    program = staticmethod(ocaml_program)
    HOT, HOT_SOURCE = "Stack.distances.visit.(fun):14", "mod 999983"
    RAW = r"caml[A-Z]|.*_\d+$|.*code_begin"
    HOLDERS = ["Stack.distances.visit.(fun):13"]
    INLINED = r"Stack.scramble at stack.ml:2\n \(inlined by\) Stack.distances.visit.\(fun\) at "

    @needs("gdb")
    def test_gdb(self):
        text = gdb(self.copy, "break Stack.distances.visit", "run", "list", "delete",
                   "break Stack.repeat", "continue", "bt")
        self.assertRegex(text, r"Breakpoint 1, Stack.distances.visit \(\) at \S*stack.ml:10\n")
        self.assertIn("11\t    if depth > 0 then", text)
        self.assertEqual(backtrace(text)[:6],
                         ["Stack.repeat", *["Stack.distances.visit"] * 4, "Stack.entry"])


@needs("ocamlopt5")
class OCaml5(OCaml):
    program = staticmethod(functools.partial(ocaml_program, compiler="ocamlopt5"))


@needs("mlton")
class MLton(Tools, unittest.TestCase):
    program = staticmethod(mlton_program)
    HOT, HOT_SOURCE = "Tree.insert", "fun insert (Leaf, k)"
    RAW = r"(L|loop)_\d+$|\.Lreturn"
    HOLDERS = ["scramble", "grow"]
    INLINED = r"scramble at stack.sml:12\n \(inlined by\) grow at stack.sml:14\n"

    @needs("gdb")
    def test_gdb(self):
        text = gdb(self.copy, "break Tree.insert", "run", "bt", "list Tree.size")
        self.assertRegex(text, r"Breakpoint 1, Tree.insert \(\) at \S*stack.sml:5\n")
        self.assertEqual(backtrace(text), ["Tree.insert", "grow", *["descend"] * 4, "<main>"])
        self.assertIn("8\t      fun size Leaf = 0", text)

    @needs("gdb", "llvm-dwarfdump")
    def test_a_function_inlined_into_the_top_level(self):
        folder = write(scratch(), "top.sml", TOP_LEVEL).parent
        mlton_map(folder, "top.sml")
        copy = named_copy(folder / "top")
        text = gdb(copy, "break fib", "run", "bt")
        self.assertEqual(backtrace(text), ["fib", "left", "run", "<main>"])
        self.assertRegex(text, r"run \(\) at \S*top.sml:3\n#3 .*<main> \(\)\n")
        verify = "llvm-dwarfdump", "--verify"
        self.assertLessEqual(findings(*verify, copy), findings(*verify, folder / "top"))

    @needs("gdb")
    def test_a_breakpoint_with_the_file_stops_once_for_each_call(self):
        text = gdb(self.copy, "break stack.sml:descend", "ignore 1 99", "run", "info breakpoints")
        self.assertIn("already hit 4 times", text)

    @needs("gdb")
    def test_the_whole_stack_from_inside_the_collector(self):
        text = gdb(self.copy, "break Tree.insert", "run", "delete", "break forwardObjptr",
                   "continue", "bt", arguments=("300", "100000"))
        self.assertRegex(" ".join(backtrace(text)),
                         r"^forwardObjptr .*GC_collect (Tree.insert )*grow (descend ){301}<main>$")

    @needs("gdb")
    def test_the_stack_is_right_at_every_instruction(self):
        """Through calls and returns, the depth changes by one at a time."""
        steps = ["stepi", "bt", "echo --\\n"] * 150
        text = gdb(self.copy, "break Tree.size", "run", "delete", *steps, arguments=("2", "50"))
        depths = []
        for stack in text.split("--\n")[:-1]:
            names = backtrace(stack)
            depths.append(names.count("Tree.size"))
            self.assertEqual(names[-4 - depths[-1]:],
                             ["Tree.size"] * depths[-1] + ["descend"] * 3 + ["<main>"])
        changes = [after - before for before, after in zip(depths, depths[1:]) if after != before]
        self.assertEqual(set(changes), {1, -1})
