"""mlmap on each form that a binary takes, on files that are none, and its maps in mlfilt."""

import functools
import itertools
import os
import random
import re
import shutil
import struct
import unittest
from pathlib import Path

from ocaml_programs import compile_ocaml, functions, map_of, named, parse_map, symbol_addresses
from support import MLFILT, MLMAP, mlfilt, needs, run, scratch, write

SOURCE = """\
module Graph = struct
  let make n =
    List.init n (fun i ->
      let total = ref 0 in
      for j = 1 to 40_000 do total := (!total * 31 + i + j) land 0xffff done;
      [ !total ])
end
let () = print_int (List.length (Graph.make 3_000))
"""
LAMBDA = ("Test.Graph.make.(fun)", "test.ml", 3)
LAMBDA_SHOWN = "Test.Graph.make.(fun) [test.ml:3]"
needs_ocaml = needs("ocamlopt", "nm", "objcopy", "readelf", "strip")


@functools.cache
def built(*link_flags):
    options = [word for flag in link_flags for word in ("-ccopt", flag)]
    return compile_ocaml({"test.ml": SOURCE}, "-g", *options)


def copy_of(*link_flags):
    return Path(shutil.copy(built(*link_flags), scratch()))


def lambda_symbol():
    return named(map_of(built()), LAMBDA[0]).symbol


def build_id(program):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", program).stdout.decode())[1]


def section(program, name):
    """Its address, offset and size."""
    pattern = rf" {re.escape(name)} +\w+ +(\w+) (\w+) (\w+)"
    found = re.search(pattern, run("readelf", "-WS", program).stdout.decode())
    return [int(number, 16) for number in found.groups()]


def split_off_debug_file(program, debug_file, *options):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", *options, program, debug_file)
    run("strip", program)


@needs_ocaml
class Forms(unittest.TestCase):
    def check_same_map(self, program, *options):
        done = run(MLMAP, *options, program)
        self.assertEqual((done.stdout, done.stderr), (run(MLMAP, built()).stdout, b""))

    def check_same_names(self, program):
        names = [{e.symbol: e.shown for e in functions(map_of(p))} for p in (program, built())]
        self.assertIn(LAMBDA, names[0].values())
        self.assertEqual(*names)

    def test_header(self):
        self.assertEqual(
            run(MLMAP, built()).stdout.decode().splitlines()[:4],
            [
                "#!mlfilt-map 2",
                "#!image prog",
                "#!build-id " + build_id(built()),
                "#!language ocaml",
            ],
        )

    def test_not_position_independent(self):
        self.check_same_names(built("-no-pie"))

    def test_static(self):
        self.check_same_names(built("-static"))

    @needs("ld.gold")
    def test_gold(self):
        self.check_same_names(built("-fuse-ld=gold"))

    @needs("ld.lld")
    def test_lld_which_leaves_pointers_to_the_loader(self):
        self.check_same_names(built("-fuse-ld=lld"))

    def test_compressed_sections(self):
        for scheme in ("zlib", "zlib-gnu"):
            program = copy_of()
            run("objcopy", "--compress-debug-sections=" + scheme, program)
            self.assertLess(program.stat().st_size, built().stat().st_size)
            self.check_same_map(program)

    def test_debuglink(self):
        for place in ("prog.debug", ".debug/prog.debug"):
            program = copy_of()
            split_off_debug_file(program, program.parent / place, "--compress-debug-sections")
            run("objcopy", f"--add-gnu-debuglink={program.parent / place}", program)
            self.check_same_map(program)

    def test_a_debug_file_of_another_build_is_not_used(self):
        program = copy_of()
        debug_file = program.parent / "prog.debug"
        split_off_debug_file(program, debug_file)
        run("objcopy", f"--add-gnu-debuglink={debug_file}", program)
        run("objcopy", "--only-keep-debug", built("-no-pie"), debug_file)
        done = run(MLMAP, program)
        self.assertIn(b"no line table", done.stderr)
        self.assertNotIn(b"rows=", done.stdout)

    def test_debug_file_by_build_id(self):
        program, folder, digits = copy_of(), scratch(), build_id(built())
        split_off_debug_file(program, folder / ".build-id" / digits[:2] / f"{digits[2:]}.debug")
        self.check_same_map(program, "--debug-dir", folder)

    def test_a_debug_file_alone_gives_lines_and_advice(self):
        debug_file = scratch() / "prog.debug"
        split_off_debug_file(copy_of(), debug_file)
        os.utime(debug_file, (0, 0))  # older than its source, which then is not read
        done = run(MLMAP, debug_file)
        self.assertIn(b"give the program itself", done.stderr)
        self.assertEqual(
            parse_map(done.stdout)[lambda_symbol()].shown, ("Test.(fun)", "test.ml", 3)
        )

    def test_without_g_it_names_the_flag(self):
        done = run(MLMAP, compile_ocaml({"test.ml": SOURCE}))
        self.assertRegex(done.stderr.decode(), r"^mlmap: .*for Test.*ocamlopt -g\n$")

    def test_the_image_is_the_file_that_runs(self):
        link = scratch() / "link"
        link.symlink_to(built())
        self.assertIn(b"#!image prog\n", run(MLMAP, link).stdout)
        self.assertIn(b"#!image my server\n", run(MLMAP, "--image", "bin/my server", link).stdout)

    def test_build_id_option(self):
        self.assertEqual(
            run(MLMAP, "--build-id", built()).stdout.decode(), build_id(built()) + "\n"
        )
        self.assertEqual(run(MLMAP, "--build-id", built("-Wl,--build-id=none")).stdout, b"\n")

    def test_every_alias_is_listed(self):
        program = copy_of()
        symbol = lambda_symbol()
        offset = symbol_addresses(program)[symbol] - section(program, ".text")[0]
        run("objcopy", f"--add-symbol=a_twin=.text:{offset},global,function", program)
        self.assertEqual(run(MLFILT, "-e", program, "a_twin").stdout.decode(), LAMBDA_SHOWN + "\n")
        self.assertEqual(map_of(program)["caml_startup__code_begin"].name, "caml_program")

    def test_a_symbol_defined_twice_gets_neither_name(self):
        program = copy_of()
        other = named(map_of(program), "Test.Graph.make").symbol
        offset = symbol_addresses(program)[other] - section(program, ".text")[0]
        run("objcopy", f"--add-symbol={lambda_symbol()}=.text:{offset},local,function", program)
        self.assertRegex(run(MLFILT, "-e", program, lambda_symbol()).stdout, rb"^Test.fun_\d+\n$")


@needs_ocaml
class Output(unittest.TestCase):
    def test_it_is_the_same_from_any_folder_and_environment(self):
        odd = {"LC_ALL": "C", "MALLOC_PERTURB_": "165"}
        again = run(MLMAP, "prog", cwd=copy_of().parent, env=odd).stdout
        self.assertEqual(again, run(MLMAP, built()).stdout)

    def test_o_replaces_the_file_and_does_not_write_into_it(self):
        path = write(scratch(), "prog.map", "old\n")
        with path.open() as reader:
            self.assertEqual(run(MLMAP, "-o", path, built()).stdout, b"")
            self.assertEqual(reader.read(), "old\n")
        self.assertEqual(path.read_bytes(), run(MLMAP, built()).stdout)
        self.assertEqual(os.listdir(path.parent), ["prog.map"])

    def test_a_failure_keeps_the_old_file(self):
        path = write(scratch(), "prog.map", "old\n")
        run(MLMAP, "-o", path, "--rssa", "dump", built(), status=1)
        done = run("sh", "-c", 'ulimit -f 8; exec "$@"', "sh", MLMAP, "-o", path, built(), status=1)
        self.assertIn(b"File too large", done.stderr)
        self.assertEqual((os.listdir(path.parent), path.read_text()), (["prog.map"], "old\n"))

    def test_o_never_replaces_the_program(self):
        program = copy_of()
        self.assertIn(b"replace the input", run(MLMAP, "-o", program, program, status=2).stderr)
        self.assertEqual(program.read_bytes(), built().read_bytes())

    def test_wrong_usage(self):
        for arguments in ([], ["a", "b"], ["--image=", "a"], ["--no-such-option"]):
            self.assertIn(b"--help", run(MLMAP, *arguments, status=2).stderr)


@needs_ocaml
class Refusals(unittest.TestCase):
    def check(self, path, cause):
        for command in ([MLMAP, path], [MLFILT, "-e", path, "camlA__f_1"]):
            done = run(*command, status=1)
            self.assertEqual(done.stdout, b"")
            self.assertRegex(
                done.stderr.decode(),
                f"^{os.path.basename(command[0])}: {re.escape(str(path))}: .*{cause}.*\n$",
            )

    def test_foreign_files(self):
        for content, cause in (
            (b"", "empty"),
            (SOURCE, "not an ELF"),
            (b"#!/bin/sh\n", "a script"),
            (b"#!mlfilt-map 1\n", "a map"),
            (b"PERFILE2" + bytes(99), "recording by perf"),
            (b"!<arch>\n", "an archive"),
            (b"MZ" + bytes(99), "Windows"),
            (b"\xcf\xfa\xed\xfe" + bytes(99), "Mach-O"),
        ):
            self.check(write(scratch(), "file", content), cause)
        self.check(built().parent / "test.o", "an object file")

    def test_what_is_no_file(self):
        folder = scratch()
        os.mkfifo(folder / "fifo")
        self.check(folder / "none", "No such file")
        self.check(folder, "not a regular file")
        self.check(folder / "fifo", "not a regular file")

    def test_truncated(self):
        whole = built().read_bytes()
        for size in (4, 64, 5000, len(whole) // 2, len(whole) - 1):
            self.check(write(scratch(), "prog", whole[:size]), "truncated")

    @needs("ocamlc")
    def test_bytecode(self):
        for flags in ([], ["-custom"], ["-output-complete-exe"]):
            program = compile_ocaml({"test.ml": SOURCE}, *flags, compiler="ocamlc")
            self.check(program, "bytecode.*ocamlopt")

    def test_no_symbols(self):
        program = copy_of("-static")
        run("strip", program)
        self.check(program, "no symbols")

    def test_a_c_program_gets_addresses_and_a_note(self):
        done = run(MLMAP, MLFILT)
        self.assertIn(b"no code from ocamlopt or MLton", done.stderr)
        self.assertEqual(
            int(parse_map(done.stdout)["main"].attributes["at"], 16),
            symbol_addresses(MLFILT)["main"],
        )


@needs_ocaml
class Damage(unittest.TestCase):
    def frametable_offset(self):
        listing = run("nm", built()).stdout.decode()
        address, offset, _ = section(built(), ".data")
        return int(re.search(r"(\w+) . camlTest\W*_*frametable", listing)[1], 16) - address + offset

    def test_a_damaged_frametable_costs_only_its_units_paths(self):
        content = bytearray(built().read_bytes())
        struct.pack_into("<Q", content, self.frametable_offset(), 2**63)
        program = write(scratch(), "prog", bytes(content))
        os.utime(program, (0, 0))
        done = run(MLMAP, program)
        self.assertIn(b"some frametables are damaged", done.stderr)
        entries = parse_map(done.stdout)
        self.assertEqual(entries[lambda_symbol()].shown, ("Test.?.(fun)", "test.ml", 3))
        self.assertEqual(named(entries, "Stdlib.List.stable_sort.rev_merge").file, "list.ml")

    def test_a_damaged_line_table_is_warned_of(self):
        content = bytearray(built().read_bytes())
        _, offset, size = section(built(), ".debug_line")
        content[offset : offset + size] = b"\xfe" * size
        done = run(MLMAP, write(scratch(), "prog", bytes(content)))
        self.assertIn(b"cannot read all of its line table", done.stderr)
        self.assertEqual(parse_map(done.stdout)[lambda_symbol()].name, LAMBDA[0])

    def test_any_damage_gives_a_message_or_a_map_that_mlfilt_reads(self):
        whole, chance, folder = built().read_bytes(), random.Random(3), scratch()
        parts = [section(built(), name)[1:] for name in (".symtab", ".strtab", ".debug_line")]
        headers = struct.unpack_from("<Q", whole, 0x28)[0]
        parts += [(self.frametable_offset(), 300), (headers, len(whole) - headers)]
        for offset, size in parts * 8:
            content = bytearray(whole)
            for _ in range(1 + size // 500):
                content[offset + chance.randrange(size)] = chance.randrange(256)
            done = run(MLMAP, write(folder, "damaged", bytes(content)), status=None)
            self.assertIn(done.returncode, (0, 1) if done.stderr else (0,))
            if done.returncode == 0:
                run(MLFILT, "-m", write(scratch(), "map", done.stdout), "main")


@needs_ocaml
class InTheFilter(unittest.TestCase):
    def report(self, symbol):
        heading = "samples  %        image name               symbol name\n"
        return heading + f"9000     90.0000  prog                     {symbol}\n"

    def mapped(self):
        program = copy_of()
        run(MLMAP, "-o", "prog.map", "prog", cwd=program.parent)
        return program.parent

    def test_e_is_m_with_mlmaps_map(self):
        listing = run("nm", built()).stdout
        names = mlfilt(listing, "-e", built())
        self.assertIn(LAMBDA_SHOWN.encode(), names)
        self.assertEqual(names, mlfilt(listing, "-m", self.mapped() / "prog.map"))

    def test_the_map_in_the_current_folder_is_found(self):
        done = run(MLFILT, stdin=self.report(lambda_symbol()), cwd=self.mapped())
        self.assertEqual(done.stdout.decode(), self.report(LAMBDA_SHOWN))
        self.assertIn(b"using prog.map", done.stderr)

    def test_a_stale_map_is_refused_with_the_command_that_renews_it(self):
        folder = self.mapped()
        shutil.copy(built("-no-pie"), folder)
        for options in ([], ["-m", "prog.map"]):
            done = run(MLFILT, *options, stdin=self.report(lambda_symbol()), cwd=folder, status=1)
            self.assertNotIn(b"Graph", done.stdout)
        arguments = done.stderr.decode().split("renew it with: mlmap")[1].split()
        run(MLMAP, *arguments, cwd=folder)
        self.assertIn(LAMBDA_SHOWN, mlfilt(self.report(lambda_symbol()), cwd=folder))

    def test_categories_of_the_real_runtime(self):
        expected = {
            "caml_modify": "write barrier",
            "caml_oldify_one": "minor GC",
            "sweep_slice": "major GC",
            "do_compaction": "GC compaction",
            "caml_alloc_shr": "allocation",
            "do_compare_val": "compare and hash",
            "caml_string_compare": "compare and hash",
            "caml_apply2": "glue",
            "caml_page_table_lookup": "runtime",
            "extern_value": "runtime",
            lambda_symbol(): "program",
            named(map_of(built()), "Stdlib.List.rev_append").symbol: "standard library",
        }
        present = expected.keys() & set(run("nm", built()).stdout.decode().split())
        self.assertGreaterEqual(len(present), 5)
        for symbol in present:
            merged = mlfilt(self.report(symbol), "-e", built(), "--merge=category")
            self.assertTrue(merged.rstrip().endswith("  " + expected[symbol]), merged)

    @needs("perf")
    def test_a_live_profile_also_of_bare_addresses(self):
        layouts = ([], ["-static"], ["-static", "-Wl,-z,noseparate-code"])
        # Without the kernel's rows, the addresses are the longest names of the table.
        for flags, event in itertools.product(layouts, ("cpu-clock", "cpu-clock:u")):
            program = copy_of(*flags)
            run("strip", program)
            folder = program.parent
            run("perf", "record", "-N", "-o", "perf.data", "-e", event, "./prog", cwd=folder)
            command = ["perf", "--buildid-dir", scratch(), "report", "--stdio", "-i", "perf.data"]
            report = run(*command, cwd=folder).stdout.decode()
            self.assertEqual("[.] 0x" in report.split("[.] Test")[0], bool(flags))
            merged = mlfilt(report, "-e", built(*flags), "--merge")
            hottest = re.search(r"(?m)^ +([\d.]+)%.*\[\.\] (.*?) *$", merged)
            self.assertEqual(hottest[2], LAMBDA_SHOWN)
            self.assertGreater(float(hottest[1]), 70)
