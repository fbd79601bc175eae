"""The map that a program carries, and mlmap --if-ml."""

import gzip
import os
import random
import re
import shutil
import struct
import unittest

from mlton_support import CC, DUMP_SUFFIX, assemble, recorded_program, refusal, sample
from support import MLMAP, needs, run, scratch, write

SECTION = ".mlfilt.map"


def c_program(text, *flags):
    folder = write(scratch(), "prog.c", text).parent
    run(*CC, "-Wl,--build-id", *flags, "-o", "prog", "prog.c", cwd=folder)
    return folder / "prog"


@needs("objcopy", "strip", "readelf")
class Embedded(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.plain = recorded_program(sample("prog.rssa"))
        cls.map = run(MLMAP, cls.plain).stdout
        cls.carrier = cls.copy(cls.plain)
        run(MLMAP, "--embed", "--rssa", f"{cls.plain}{DUMP_SUFFIX}", cls.carrier)

    @staticmethod
    def copy(program, name="prog"):
        return shutil.copy(program, scratch() / name)

    def with_section(self, content):
        program = self.copy(self.plain)
        run("objcopy", "--add-section", f"{SECTION}={write(scratch(), 's', content)}", program)
        return program

    def test_it_outlasts_strip_and_a_stale_dump(self):
        program = self.copy(self.carrier)
        write(program.parent, "prog" + DUMP_SUFFIX, "stale")
        run("strip", program)
        for options in [], ["--if-ml"]:
            done = run(MLMAP, *options, program)
            self.assertEqual((done.stdout, done.stderr), (self.map, b""))

    def test_a_dump_that_is_given_comes_first(self):
        done = run(MLMAP, "--rssa", f"{self.plain}{DUMP_SUFFIX}", self.with_section("damaged"))
        self.assertEqual(done.stdout, self.map)

    def test_a_named_copy_carries_the_map_that_named_it(self):
        dump = ["--rssa", f"{self.plain}{DUMP_SUFFIX}"]
        for program, options in (self.carrier, []), (self.with_section("damaged"), dump):
            copy = scratch() / "prog"
            run(MLMAP, *options, f"--named-copy={copy}", program)
            self.assertEqual(run(MLMAP, copy).stdout, self.map)

    def test_the_image_is_the_present_name(self):
        program = self.copy(self.carrier, "elf")
        for options, name in ([], b"elf"), (["--image", "bin/a b"], b"a b"):
            expected = self.map.replace(b"#!image prog\n", b"#!image %s\n" % name)
            self.assertEqual(run(MLMAP, *options, program).stdout, expected)

    def test_the_section_is_gzip(self):
        path = scratch() / "section"
        run("objcopy", "--dump-section", f"{SECTION}={path}", self.copy(self.carrier))
        self.assertEqual(gzip.decompress(path.read_bytes()), self.map)

    def test_the_program_is_replaced_whole_and_what_is_loaded_stays(self):
        program = c_program("int main(void) { return 7; }")
        program.chmod(0o750)
        before, link = program.read_bytes(), program.with_name("link")
        os.link(program, link)
        names = {"link", "prog", "prog.c", "prog.map"}
        for _ in range(2):
            run(MLMAP, "--embed", "-o", f"{program}.map", program)
            self.assertEqual(link.read_bytes(), before)
            self.assertEqual(program.stat().st_mode & 0o777, 0o750)
            self.assertEqual(set(os.listdir(program.parent)), names)
            views = [run("readelf", "-Wlns", "-x.text", "-x.data", at) for at in (program, link)]
            self.assertEqual((views[0].stdout, views[0].stderr), (views[1].stdout, b""))
            self.assertEqual(run("readelf", "-WS", program).stdout.count(SECTION.encode()), 1)
            self.assertEqual(run(MLMAP, program).stdout, program.with_suffix(".map").read_bytes())
            run(program, status=7)

    def test_a_failure_leaves_the_program(self):
        program = self.copy(self.plain)
        refusal(program, "--embed", "--rssa", write(scratch(), "dump", "no dump"))
        self.assertEqual(program.read_bytes(), self.plain.read_bytes())
        self.assertEqual(os.listdir(program.parent), ["prog"])

    def test_the_map_of_another_build(self):
        other = re.sub(rb"(#!image prog\n)(#!build-id .*\n)?", rb"\1#!build-id 00\n", self.map)
        self.assertIn("of another build", refusal(self.with_section(gzip.compress(other))))

    def test_damage(self):
        packed, chance = gzip.compress(self.map), random.Random(1)
        cases = [b"x", packed[:-1], packed[: len(packed) // 2], packed + b"more", self.map]
        cases += [packed[:-4] + struct.pack("<I", size) for size in (0, 9, 2**32 - 1)]
        for at in chance.sample(range(10, len(packed)), 10):
            cases.append(packed[:at] + bytes([packed[at] ^ 0xFF]) + packed[at + 1 :])
        for content in cases:
            self.assertIn(f"{SECTION} is damaged", refusal(self.with_section(content)))
        self.assertIn("is no map", refusal(self.with_section(gzip.compress(b"text\n"))))

    def test_the_map_limit(self):
        content = bytes(2**21) + struct.pack("<I", 2**30 + 1)
        self.assertIn("map limit", refusal(self.with_section(content)))


@needs("strip")
class IfMl(unittest.TestCase):
    def test_other_binaries_get_silence(self):
        main = "int main(void) { return 0; }"
        near = "int my__code_begin(void) { return 0; }" + main
        programs = [c_program(main), c_program(main, "-s"), c_program(main, "-c"), MLMAP]
        programs += [c_program(near), c_program(near, "-s", "-shared"), assemble("f:")]
        run("strip", programs[-1])
        with open("/proc/self/maps") as maps:
            programs += set(re.findall(r"/\S*/libc\.so\S*", maps.read()))
        for program in programs:
            done = run(MLMAP, "--if-ml", program)
            self.assertEqual((done.stdout, done.stderr), (b"", b""), program)

    def test_mlton(self):
        program = recorded_program(sample("prog.rssa"))
        self.assertEqual(run(MLMAP, "--if-ml", program).stdout, run(MLMAP, program).stdout)

    @needs("ocamlopt")
    def test_ocaml(self):
        folder = write(scratch(), "a.ml", "let f x = x + 1").parent
        run("ocamlopt", "-g", "-o", "prog", "a.ml", cwd=folder)
        run("ocamlopt", "-g", "-shared", "-o", "a.cmxs", "a.ml", cwd=folder)
        run("strip", "-o", "stripped", "prog", cwd=folder)
        for name in "prog", "a.cmxs", "stripped":
            self.assertIn(b"#!language ocaml", run(MLMAP, "--if-ml", folder / name).stdout)

    def test_what_cannot_be_read_is_still_an_error(self):
        cut = write(scratch(), "cut", assemble("f:").read_bytes()[:200])
        self.assertIn("damaged", refusal(cut, "--if-ml"))
        self.assertIn("No such file", refusal(scratch() / "none", "--if-ml"))
