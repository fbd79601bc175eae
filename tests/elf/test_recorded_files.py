"""Where mlrecord finds the names and lines of the files that a program maps."""

import shutil
import unittest

from record_support import CC, Recorder, installed, needs_mlrecord, read_stacks, share, weight
from support import MLANNOTATE, needs, run, write

FINE = ("-F", "2000")
KNEAD = "void knead(void)\n{\n    for (volatile long i = 0; i < 100000000; i++);\n}\n"
MAIN = "int main(void) { knead(); }\n"
# Some processors are hardly ever interrupted in a stub, so this one is made to jump to itself.
SPINS_IN_A_STUB = r"""
    #include <signal.h>
    #include <string.h>
    #include <sys/time.h>
    #include <unistd.h>
    long labs(long);
    static void stop(int number) { _exit(0); }
    int main(void) {
        char *stub;
        __asm__("lea labs@PLT(%%rip), %0" : "=r"(stub));
        char *jump = memchr(stub, 0xff, 16);
        *(char **)(jump + 6 + *(int *)(jump + 2)) = stub;
        signal(SIGVTALRM, stop);
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 100000}, 0);
        return labs(1) + 1;
    }
"""


@needs_mlrecord()
class Files(Recorder, unittest.TestCase):
    def build(self, code, *flags, output="prog"):
        write(self.folder, "m.c", code)
        run(*CC, "-g", "m.c", *flags, "-o", output, cwd=self.folder)

    def shell(self, script):
        run("sh", "-ec", script, cwd=self.folder)

    def test_a_debug_file_gives_names_and_lines(self):
        for build_id in ("none", "sha1"):
            with self.subTest(build_id):
                self.build("static " + KNEAD + MAIN, f"-Wl,--build-id={build_id}")
                self.shell("objcopy --only-keep-debug prog prog.debug; strip prog")
                self.shell("objcopy --add-gnu-debuglink=prog.debug prog")
                self.assertGreater(share(self.stacks("./prog"), "main", "knead"), 80)
                hot = run(MLANNOTATE, "--to=quickfix", self.output).stdout
                self.assertIn(b"m.c:3:", hot)

    def test_a_debug_file_of_another_build_is_not_used(self):
        self.build("static " + KNEAD + MAIN, "-Wl,--build-id=none")
        self.shell("objcopy --only-keep-debug prog prog.debug; strip prog")
        self.shell("objcopy --add-gnu-debuglink=prog.debug prog")
        self.shell("objcopy --redefine-sym knead=other prog.debug")
        self.assertEqual(weight(self.stacks("./prog"), "other"), 0)

    @needs("xz")
    def test_mini_debug_info(self):
        self.build("static " + KNEAD + MAIN)
        self.shell("objcopy --only-keep-debug prog mini; objcopy -S --keep-symbol=knead mini; xz mini")
        self.shell("strip prog; head -c 200 mini.xz >cut.xz")
        self.shell("objcopy --add-section .gnu_debugdata=mini.xz prog whole")
        self.shell("objcopy --add-section .gnu_debugdata=cut.xz prog cut")
        self.assertGreater(share(self.stacks("./whole"), "knead"), 80)
        self.assertEqual(weight(self.stacks("./cut"), "knead"), 0)

    def test_a_strong_symbol_comes_before_a_weak_one_unless_it_is_reserved(self):
        alias = 'void batter(void) __attribute__((weak, alias("knead")));\n'
        for prefix, name, wanted in ("", "knead", "knead"), ("static ", "knead", "knead"), ("", "__knead", "batter"):
            with self.subTest(prefix + name):
                self.build((prefix + KNEAD + alias + MAIN).replace("knead", name))
                self.assertGreater(share(self.stacks("./prog"), "main", wanted), 80)

    def test_a_stub_of_the_plt_has_its_name_and_callers(self):
        for flags in ("", "-Wl,--no-ld-generated-unwind-info", "-Wl,-z,ibtplt,--no-ld-generated-unwind-info"):
            with self.subTest(flags):
                self.build(SPINS_IN_A_STUB, "-fno-builtin", "-Wl,-z,norelro", *flags.split())
                self.assertGreater(share(self.stacks("./prog"), "_start", "main", "labs@plt"), 80)

    @needs("ocamlopt")
    def test_the_map_names_what_strip_has_removed(self):
        loop = "for i = 1 to 3_000_000 do a.(i mod 100_000) <- [i; i] done"
        write(self.folder, "m.ml", f"let a = Array.make 100_000 [] let () = {loop}")
        self.shell("ocamlopt m.ml -o prog; strip prog")
        stacks = self.stacks("./prog")
        self.assertLess(weight([s for s in stacks if s.frames[-1] == "[unknown]"]), weight(stacks) / 20)
        self.assertTrue(any(s.frames[-1].endswith("under caml_major_collection_slice>") for s in stacks))

    def test_more_programs_than_descriptors(self):
        """Every other one is deleted, and each runs long enough for a few samples."""
        spin = "#include <time.h>\nvoid knead(void) { while (clock() < 25000); }\n"
        self.build(spin + MAIN)
        for number in range(80):
            shutil.copy(self.folder / "prog", self.folder / f"p{number}")
        script = "for p in p[0-9]*; do ./$p; case $p in *[02468]) rm $p; esac; done"
        done = self.run_as_user("prlimit", "--nofile=64:64", installed(), *FINE, "sh", "-c", script)
        self.assertEqual(done.stderr.count(b"\n"), 1, done.stderr)
        stacks = read_stacks(self.output)
        self.assertEqual(len({stack.command for stack in stacks if "knead" in stack.frames}), 80)

    def test_a_file_that_is_cut_short_or_written_over_and_then_deleted(self):
        self.build(KNEAD.replace("knead", "other") + MAIN.replace("knead", "other"), output="other")
        for change in (": >prog", ": >prog; rm prog", "cat other >prog; rm prog"):
            with self.subTest(change):
                self.build(KNEAD + MAIN)
                stacks = self.stacks("sh", "-c", f"./prog; {change}")
                self.assertIn(b"prog: written over during the run", self.done.stderr)
                self.assertGreater(share(stacks, "main", "knead"), 80)

    def test_a_file_system_whose_inodes_differ_from_those_in_the_list_of_mappings(self):
        """As overlayfs does before Linux 6.8."""
        shim = """#define _GNU_SOURCE
            #include <fcntl.h>
            #include <sys/stat.h>
            static int shift(int failed, struct stat *s) { s->st_ino += !failed; return failed; }
            int fstat(int fd, struct stat *s) { return shift(fstatat(fd, "", s, AT_EMPTY_PATH), s); }
            int stat(const char *path, struct stat *s) { return shift(fstatat(AT_FDCWD, path, s, 0), s); }
        """
        self.build(shim, "-shared", "-fPIC", output="shim.so")
        self.build(KNEAD + MAIN)
        stacks = self.stacks("./prog", env={"LD_PRELOAD": str(self.folder / "shim.so")})
        self.assertGreater(share(stacks, "_start", "main", "knead"), 80)
