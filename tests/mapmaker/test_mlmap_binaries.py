"""What other assemblers, linkers, machines and compilers do differently."""

import re
import shutil
import unittest

from ocaml_programs import compile_ocaml, map_of, named, parse_map, reassemble
from support import MLMAP, needs, run, scratch, write

TEXT = "\n\nmodule M = struct\n  let go x =\n    [ x ]\nend\n"
LONG = "Unit." + "Long_module." * 7 + "f"

# A unit as the arm64 back end writes it, with its scope in pieces of 80 bytes.
ARM64 = f"""
    .text
    .globl camlUnit__code_begin, camlUnit__f_1, camlUnit__frametable
    .type camlUnit__f_1, %function
camlUnit__code_begin:
camlUnit__f_1:
    blr x1
1:  ret
    .size camlUnit__f_1, . - camlUnit__f_1
    .data
    .align 3
camlUnit__frametable:
    .quad 1, 1b
    .short 17, 0
    .long 2f - .
2:  .long 3f - . + (9 << 26), 7 << 12
4:  .asciz "unit.ml"
    .align 2
3:  .long 4b - .
    .asciz "{LONG[:80]}"
    .asciz "{LONG[80:]}"
    .align 3
"""


@needs("aarch64-linux-gnu-as", "aarch64-linux-gnu-ld")
class Arm64(unittest.TestCase):
    def test_long_scopes_and_pointers_that_are_left_to_the_loader(self):
        folder = write(scratch(), "unit.s", ARM64).parent
        run("aarch64-linux-gnu-as", "unit.s", "-o", "unit.o", cwd=folder)
        for flags in ([], ["--no-apply-dynamic-relocs"]):
            run("aarch64-linux-gnu-ld", "-pie", "-e", "0", *flags, "unit.o", cwd=folder)
            self.assertEqual(map_of(folder / "a.out")["camlUnit__f_1"].shown, (LONG, "unit.ml", 7))


@needs("ocamlopt", "objcopy", "strip", "nm")
class Tools(unittest.TestCase):
    def test_sizes_are_those_of_the_symbol_table(self):
        program = compile_ocaml({"u.ml": TEXT}, "-g")
        listing = run("nm", "-S", program).stdout.decode()
        sizes = re.findall(r"(?m)^\w+ 0*(\w+) T (\S+)$", listing)
        entries = map_of(program)
        self.assertGreater(len(sizes), 500)
        self.assertEqual([(entries[s].attributes["size"], s) for _, s in sizes], sizes)

    def test_a_debuglink_is_followed_from_the_file_and_not_a_link_to_it(self):
        program, link = compile_ocaml({"u.ml": TEXT}, "-g"), scratch() / "prog"
        expected = run(MLMAP, program).stdout
        run("objcopy", "--only-keep-debug", "prog", "prog.debug", cwd=program.parent)
        run("objcopy", "--strip-all", "--add-gnu-debuglink=prog.debug", "prog", cwd=program.parent)
        link.symlink_to(program)
        self.assertEqual(run(MLMAP, link).stdout, expected)

    @needs("dwz")
    def test_folders_that_dwz_moved_to_a_shared_file(self):
        program, debug = compile_ocaml({"u.ml": TEXT}, "-g"), scratch()
        line = f"\tu.ml\t{program.parent}\n".encode()
        twin, shared = shutil.copy(program, scratch()), debug / ".dwz/common.debug"
        shared.parent.mkdir()
        run("dwz", "-m", shared, "-M", "/usr/lib/debug/.dwz/common.debug", program, twin)
        self.assertNotIn(line, run(MLMAP, program).stdout)
        self.assertIn(line, run(MLMAP, "--debug-dir", debug, program).stdout)

    @needs("clang")
    def test_a_line_table_without_a_unit(self):
        program = reassemble("u.ml", TEXT, str, assembler=("clang", "-c"))
        done = run(MLMAP, program)
        entry = named(parse_map(done.stdout), "U.M.go")
        self.assertEqual((entry.line, done.stderr), (4, b""))
        self.assertIn(":5", entry.attributes["rows"])

    def test_a_plugin_with_the_symbols_of_5_1_and_the_older_frametable(self):
        if run("ocamlopt", "-version").stdout >= b"5.1":
            self.skipTest("needs OCaml 5.0 or older")
        plugin = reassemble("u.ml", TEXT, lambda s: re.sub(r"camlU__(go_)", r"camlU.\1", s), "-shared")
        run("strip", plugin)
        entry = named(map_of(plugin), "U.M.go")
        self.assertEqual((entry.symbol[:8], entry.line), ("camlU.go", 5))

    def test_oxcaml_is_named_as_the_cause(self):
        program = reassemble("u.ml", TEXT, lambda s: re.sub(r"(camlU__go_\d+)", r"\1_7_code", s))
        self.assertIn(b"OxCaml, whose frametables cannot be read", run(MLMAP, program).stderr)
