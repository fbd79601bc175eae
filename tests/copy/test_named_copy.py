"""mlmap --named-copy: the file that it writes, and what it refuses."""

import os
import re
import shutil
import unittest

from mlton_support import CC, DUMP_SUFFIX, recorded_program, sample
from named_copy_support import (SHORT, backtrace, gdb, mlton_program, named_copy, ocaml_program,
                                text_of)
from ocaml_programs import compile_ocaml
from support import MLMAP, needs, run, scratch, write


def changed(program, *command):
    """A copy of PROGRAM that COMMAND has edited."""
    path = scratch() / program.name
    shutil.copy(program, path)
    run(*command, path, cwd=path.parent)
    return path


def functions(program):
    """The names of its sized code symbols."""
    return re.findall(r"^\w+ \w+ [tT] (.*)$", text_of("nm", "-S", program), re.M)


def code_of(program):
    out = scratch() / "text"
    run("objcopy", "-O", "binary", "-j", ".text", "-j", ".rodata", "-j", ".data", program, out)
    return out.read_bytes()


class Copies:
    def test_same_code_build_id_map_and_output(self):
        program = self.program()
        before = program.read_bytes()
        copy = scratch() / program.name
        run(MLMAP, f"--named-copy={copy}", program)
        self.assertEqual(program.read_bytes(), before)
        self.assertEqual(code_of(copy), code_of(program))
        for options in ["--build-id"], []:
            self.assertEqual(text_of(MLMAP, *options, copy), text_of(MLMAP, *options, program))
        self.assertEqual(text_of(copy, *SHORT), text_of(program, *SHORT))
        self.assertEqual(copy.read_bytes(), named_copy(program).read_bytes())

    def test_a_copy_of_a_copy_is_the_same_file(self):
        copy, again = named_copy(self.program()), scratch() / "again"
        run(MLMAP, f"--named-copy={again}", copy)
        self.assertEqual(again.read_bytes(), copy.read_bytes())

    def test_it_runs_after_strip_and_can_be_named_again(self):
        for flag in "--strip-all", "--strip-debug":
            with self.subTest(flag):
                stripped = changed(named_copy(self.program()), "strip", flag)
                for program in stripped, named_copy(stripped):
                    self.assertEqual(text_of(program, *SHORT), text_of(self.program(), *SHORT))
                self.assertIn(self.NAME, functions(named_copy(stripped)))

    @needs("gdb")
    def test_a_stripped_original(self):
        copy = named_copy(changed(self.program(), "strip"))
        self.assertEqual(backtrace(gdb(copy, f"break {self.NAME}", "run", "bt"))[:2], self.STACK)


@needs("ocamlopt")
class OCaml(Copies, unittest.TestCase):
    program = staticmethod(ocaml_program)
    NAME, STACK = "Stack.distances.visit", ["Stack.distances.visit", "Stack.entry"]

    def test_functions_of_one_name_get_their_lines(self):
        names = functions(named_copy(self.program()))
        self.assertEqual([name for name in names if name.startswith("Stack.distances")],
                         ["Stack.distances", "Stack.distances.visit",
                          "Stack.distances.visit.(fun):13", "Stack.distances.visit.(fun):14"])
        self.assertNotRegex(text_of("nm", named_copy(self.program())), r" [tT] caml[A-Z]")

    @needs("gdb", "llvm-dwarfdump")
    def test_other_forms_of_debug_information(self):
        for form in "zlib", "zlib-gnu":
            with self.subTest(form):
                packed = changed(self.program(), "objcopy", f"--compress-debug-sections={form}")
                run("llvm-dwarfdump", "--verify", named_copy(packed))
                self.assertIn("stack.ml, line 10", gdb(named_copy(packed), f"break {self.NAME}"))
        with self.subTest("a separate file"):
            debug = changed(self.program(), "objcopy", "--only-keep-debug")
            bare = changed(self.program(), "objcopy", "-S", f"--add-gnu-debuglink={debug}")
            (bare.parent / ".debug").mkdir()
            shutil.move(debug, bare.parent / ".debug")
            self.assertIn("stack.ml, line 10", gdb(named_copy(bare), f"break {self.NAME}"))

    @needs("gdb")
    def test_c_code_keeps_its_debug_information(self):
        sources = {"stub.c": "long twice(long tagged)\n{\n    return 2 * tagged - 1;\n}\n",
                   "main.ml": 'external twice : int -> int = "twice"\n'
                              "let[@inline never] f n = twice n + 1\nlet () = print_int (f 2)\n"}
        flags = "-ccopt", "-O0 -g -Wl,--emit-relocs"
        copy = named_copy(compile_ocaml(sources, "-g", *flags))
        self.assertRegex(gdb(copy, "break twice", "run", "bt"),
                         r"#0  twice \(tagged=5\) at stub.c:3\n#1 .* Main.f \(\) at \S*main.ml:2\n")

    def test_plugins_load(self):
        sources = {"host.ml": "let[@inline never] triple n = 3 * n\n",
                   "main.ml": "let () = Dynlink.loadfile Sys.argv.(1)\n"}
        host = compile_ocaml(sources, "-g", "-linkall", "dynlink.cmxa")
        write(host.parent, "plugin.ml", "let () = print_int (Host.triple 14)\n")
        run("ocamlopt", "-g", "-shared", "plugin.ml", "-o", "plugin.cmxs", cwd=host.parent)
        plugin = host.parent / "plugin.cmxs"
        for program in named_copy(host), changed(named_copy(host), "strip"):
            for library in plugin, named_copy(plugin):
                self.assertEqual(text_of(program, library), "42")


@needs("mlton")
class MLton(Copies, unittest.TestCase):
    program = staticmethod(mlton_program)
    NAME, STACK = "Tree.insert", ["Tree.insert", "grow"]

    @needs("gdb")
    def test_a_plain_build_has_the_stack_of_compiled_functions(self):
        folder = scratch()
        run("mlton", "-output", folder / "plain", self.program().with_suffix(".sml"))
        stack = backtrace(gdb(named_copy(folder / "plain"), "break insert", "run", "bt"))
        self.assertEqual(stack, ["insert", *["descend"] * 4, "main"])

    def test_no_labels_are_left(self):
        self.assertNotRegex(text_of("nm", named_copy(self.program())), r" [tT] (L|loop)_\d+\n")


@needs(CC[0], "nm")
class Files(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.program = recorded_program(sample("prog.rssa"))

    def refusal(self, *arguments, status=1, prefix=()):
        """The message.  An earlier FILE stays as it was, and no other appears."""
        folder = write(scratch(), "FILE", "earlier").parent
        done = run(*prefix, MLMAP, *arguments, cwd=folder, status=status)
        self.assertEqual({path.name: path.read_text() for path in folder.iterdir()},
                         {"FILE": "earlier"})
        return done.stderr.decode()

    def test_the_copy_needs_no_dump(self):
        copy = named_copy(self.program)
        self.assertEqual(text_of(MLMAP, copy), text_of(MLMAP, self.program))
        self.assertIn("SetFn.insert", functions(copy))

    def test_a_copy_with_the_originals_dump(self):
        copy, again = named_copy(self.program), scratch() / "again"
        dump = f"--rssa={self.program}{DUMP_SUFFIX}"
        self.assertEqual(text_of(MLMAP, dump, copy), text_of(MLMAP, self.program))
        run(MLMAP, dump, f"--named-copy={again}", copy)
        self.assertEqual(again.read_bytes(), copy.read_bytes())

    def test_no_input_is_replaced(self):
        link, soft = scratch() / "link", scratch() / "soft"
        os.link(self.program, link)
        soft.symlink_to(self.program)
        for path in self.program, link, soft:
            self.assertIn("would replace the input",
                          self.refusal(f"--named-copy={path}", self.program, status=2))
        self.assertIn("one of the inputs",
                      self.refusal(f"--named-copy={self.program}{DUMP_SUFFIX}", self.program))

    def test_a_hard_link_of_the_old_file_is_not_written_through(self):
        old = write(scratch(), "old", "earlier")
        os.link(old, old.parent / "copy")
        run(MLMAP, f"--named-copy={old.parent / 'copy'}", self.program)
        self.assertEqual(old.read_text(), "earlier")
        self.assertTrue(os.access(old.parent / "copy", os.X_OK))

    def test_a_failed_write(self):
        size = named_copy(self.program).stat().st_size - 1
        limit = "prlimit", f"--fsize={size}"
        self.assertRegex(self.refusal("--named-copy=FILE", self.program, prefix=limit),
                         "FILE: .*File too large")

    def test_refusals(self):
        for path in "-", ".", "/dev/stdout":
            self.assertIn("regular file", self.refusal(f"--named-copy={path}", self.program))
        self.assertIn("No such file", self.refusal("--named-copy=no/FILE", self.program))
        self.assertIn("not an ELF", self.refusal("--named-copy=FILE", __file__))
        for flag in "--embed", "--build-id", "-omap":
            self.assertIn("goes with none",
                          self.refusal("--named-copy=FILE", flag, self.program, status=2))
        c_program = scratch() / "c"
        run(*CC, "-x", "c", "-o", c_program, "-", stdin="int main(void) { return 0; }")
        self.assertIn("to give names to", self.refusal("--named-copy=FILE", c_program))

    def test_perf_cache_needs_a_build_id_and_perf(self):
        prefix = "env", f"HOME={scratch()}", f"PATH={scratch()}"
        self.assertIn("cannot run 'perf", self.refusal("--perf-cache", self.program, prefix=prefix))
        bare = changed(self.program, "objcopy", "-R", ".note.gnu.build-id")
        self.assertIn("no build id", self.refusal("--perf-cache", bare, prefix=prefix))
