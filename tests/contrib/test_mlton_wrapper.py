"""mlton-map as a stand-in for mlton.  Most tests use a compiler that only makes mlton's files."""

import os
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from mlton_support import DUMP_SUFFIX, MLTON_MAP, mlton_map, recorded_program, sample
from support import BUILD, MLMAP, mlfilt, needs, run, scratch, write

KEEP_DUMP = ["-keep-pass", "implementProfiling"]
KEEP_ASSEMBLY = ["-keep", "g", "-codegen-comments", "1"]
ADDED = ["-profile", "drop", *KEEP_DUMP, *KEEP_ASSEMBLY]
ECHO = '#!/bin/sh\nfor word; do printf "%s\\n" "$word"; done\nexit 7\n'
# HOOK runs between the dump and the link.
COMPILER = """#!/bin/bash
input=${!#}; output=${input%.*}; base=${output##*/}
while (($# > 1)); do
    case "$1 $2" in
    -output*) output=$2 ;;
    '-format library') suffix=.so ;;
    '-keep g') code=yes ;;
    -codegen-comments*) comments=yes ;;
    -keep-pass*) for when in pre post; do cp "$MADE/dump" "$base.implementProfiling.$when.rssa"; done
    esac
    shift 2
done
[[ ! $code ]] || touch "${output%.exe}".{0,1}.c
[[ ! $comments ]] || mv "${output%.exe}".0.{c,s}
[[ ! $comments ]] || cat "$MADE/prog.s" - <<<'/* Live: () */' >"${output%.exe}.0.s"
eval "$HOOK"
cp "$MADE/prog" "$output$suffix"
"""


def script(folder, name, text):
    path = write(folder, name, text)
    path.chmod(0o755)
    return path


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited a minute"
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class Arguments(unittest.TestCase):
    def received(self, *arguments):
        env = {"MLTON": str(script(scratch(), "compiler", ECHO))}
        folder = scratch()
        done = mlton_map(folder, *arguments, env=env, status=7)
        self.assertEqual((done.stderr, files_in(folder)), (b"", []))
        return done.stdout.decode().splitlines()

    def test_they_reach_the_compiler_as_given(self):
        options = ["@MLton", "fixed-heap", "1g", "--", "-codegen", "amd64", "-const", "A.b $(x) *"]
        options += ["-target-link-opt", "linux", "-stop", "-link-opt", "-output", "-cc-opt", ""]
        options += ["-target-llvm-opt-opt-quote", "linux", "-show", "-show-basis", "b"]
        files = ["a b.mlb", "c.o"]
        self.assertEqual(self.received(*options, *files), [*options, *ADDED, *files])

    def test_what_compiles_no_program_is_passed_on_untouched(self):
        lines = ["", "-show path-map", "-show anns a.sml", "-verbose 1", "a.0.c a.1.s", "a.o b.o"]
        lines += [f"-stop {when} a.mlb" for when in ("f", "g", "o", "tc")]
        lines += ["-stop-pass x a.sml", "-format archive a.sml", "-format libarchive a.sml"]
        lines += ["-output", "-target-cc-opt linux", "@MLton a.sml", "a.txt", "-profile no a.c"]
        for line in lines:
            self.assertEqual(self.received(*line.split()), line.split())

    def test_mlton_is_given_one_kind_of_profiling(self):
        native = ["-codegen", "native"]
        for given, expected in [
            (["-profile", "no"], ["-profile", "drop"]),
            (["-profile", "time"], ["-profile", "time"]),
            (["-const", "Exn.keepHistory true"], ["-const", "Exn.keepHistory true"]),
            (["-const", "Exn.keepHistory false"], ["-const", "Exn.keepHistory false", *ADDED[:2]]),
        ]:
            received = self.received(*native, *given, "a.sml")
            self.assertEqual(received, [*native, *expected, *KEEP_DUMP, *KEEP_ASSEMBLY, "a.sml"])

    def test_the_target_decides_whether_c_files_are_kept(self):
        for target, kept in ("aarch64-linux-gnu", True), ("i686-linux-gnu", False):
            received = self.received("--no-statements", "-target", target, "a.sml")
            self.assertEqual("-keep" in received, kept)

    def test_our_own_options_do_not_reach_the_compiler(self):
        native = ["-codegen", "native"]
        for line, added in ("--statements", ADDED), ("--statements --no-statements", ADDED[:4]):
            self.assertEqual(self.received(*line.split(), "-stop", "tc"), ["-stop", "tc"])
            received = self.received(*native, *line.split(), "a.sml")
            self.assertEqual(received, [*native, *added, "a.sml"])

    def test_assembly_is_asked_for_only_where_it_can_serve(self):
        for line, added in [
            ("-codegen c", ADDED[:6]),
            ("-codegen llvm", ADDED[:4]),
            ("-codegen native -output /dev/null", ADDED[:4]),
            ("-codegen native -codegen-comments 0", ADDED[:4]),
            ("-codegen native -codegen-comments 2", ADDED[:6]),
        ]:
            self.assertEqual(self.received(*line.split(), "a.sml"), [*line.split(), *added, "a.sml"])


class Builds(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.made = recorded_program().parent
        write(cls.made, "dump", sample("prog.rssa"))
        script(cls.made, "mlton", COMPILER)

    def setUp(self):
        self.folder, self.temporary, self.bin = scratch(), scratch(), scratch()
        path = [self.bin, self.made, MLTON_MAP.parent, BUILD, os.environ["PATH"]]
        self.env = {"PATH": os.pathsep.join(map(str, path)), "MLTON": "", "MAKEFLAGS": ""}
        self.env.update(MADE=str(self.made), TMPDIR=str(self.temporary))

    def build(self, *arguments, status=0, **env):
        return mlton_map(self.folder, *arguments, env={**self.env, **env}, status=status)

    def start(self, *arguments, **env):
        def heed_signals():
            for number in signal.SIGHUP, signal.SIGINT, signal.SIGTERM:
                signal.signal(number, signal.SIG_DFL)

        env = {**os.environ, **self.env, **env}
        command = [MLTON_MAP, *arguments]
        process = subprocess.Popen(command, cwd=self.folder, env=env, preexec_fn=heed_signals)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        return process

    def assert_files(self, *names):
        self.assertEqual(files_in(self.folder), sorted(names))
        self.assertEqual(os.listdir(self.temporary), [])

    def assert_mapped(self, program):
        self.assertRegex((self.folder / f"{program}.map").read_text(), r"\.sml:\d+")

    def test_our_map_is_replaced(self):
        write(self.folder, "app.map", "#!mlfilt-map 1\n")
        self.assertEqual(self.build("app.mlb").stderr, b"")
        self.assert_mapped("app")
        self.assert_files("app", "app.map")

    def test_no_other_file_is_replaced(self):
        for text in "LIB /usr/lib/sml\n", "", "L_1\tmine\n", "\0#!mlfilt-map 1\n":
            path = write(self.folder, "app.map", text)
            self.assertIn(b"left alone", self.build("-mlb-path-map", "app.map", "app.mlb").stderr)
            self.assertEqual(path.read_text(), text)
            self.assertRegex(run(MLMAP, self.folder / "app").stdout, rb"\.sml:\d+")
            self.assert_files("app", "app.map")

    def test_a_map_that_the_linker_wrote_is_not_replaced(self):
        self.build("app.mlb", HOOK="echo linker >app.map")
        self.assertEqual((self.folder / "app.map").read_text(), "linker\n")

    def test_older_files_with_the_names_of_dumps_and_c_files_are_kept(self):
        older = ["app" + DUMP_SUFFIX, "x.y.0.c", "x.y.7.c", "x.y.1st.c"]
        for name in older:
            write(self.folder, name, "mine")
        for status in 3, 0:
            hook = "exit 3" if status else ""
            self.build("-codegen", "c", "-output", "x.y", "app.mlb", status=status, HOOK=hook)
            self.assertEqual({(self.folder / name).read_text() for name in older}, {"mine"})
        self.assert_files(*older, "x.y", "x.y.map")

    def test_older_files_with_the_names_of_assembly_are_kept(self):
        older = ["app.0.s", "app.1.c", "app.2.s"]
        for name in older:
            write(self.folder, name, "mine")
        self.assertEqual(self.build("-codegen", "native", "app.mlb").stderr, b"")
        self.assertEqual({(self.folder / name).read_text() for name in older}, {"mine"})
        self.assert_files(*older, "app", "app.map")

    def test_assembly_that_was_asked_for_stays(self):
        self.build("-codegen", "native", "-keep", "g", "a.sml")
        self.assert_files("a", "a.map", "a.0.s", "a.1.c")

    def test_assembly_that_does_not_fit_leaves_a_map_of_blocks(self):
        done = self.build("-codegen", "native", "a.sml", HOOK="sed -i 1anop a.0.s")
        self.assertIn(b"does not tell apart", done.stderr)
        self.assert_mapped("a")
        self.assert_files("a", "a.map")

    def test_an_input_with_the_name_of_a_c_file_stays_in_place(self):
        write(self.folder, "app.0.c", "mine")
        compiler = script(self.bin, "compiler", '#!/bin/sh\ncat app.0.c; echo " $*"; exit 7\n')
        for codegen in "c", "native":
            arguments = "-codegen", codegen, "app.sml", "app.0.c"
            done = self.build(*arguments, MLTON=str(compiler), status=7)
            self.assertRegex(done.stdout, b"^mine (?!.*-keep g)")

    def test_files_that_were_asked_for_stay(self):
        self.build("-keep-pass", "impl.*", "-codegen", "c", "-keep", "g", "a.sml")
        dumps = [f"a.implementProfiling.{when}.rssa" for when in ("pre", "post")]
        self.assert_files("a", "a.map", "a.0.c", "a.1.c", *dumps)

    def test_the_names_of_outputs(self):
        self.build("-format", "library", "a.sml")
        self.build("-codegen", "c", "-output", "b.exe", "b.sml")
        self.build("-output", "/dev/null", "c.sml")
        self.assert_files("a.so", "a.so.map", "b.exe", "b.exe.map")

    @needs("strip")
    def test_a_build_that_cannot_be_mapped_succeeds_and_loses_its_old_map(self):
        self.build("a.sml")
        done = self.build("a.sml", HOOK='strip -o a "$MADE/prog"; exit')
        self.assertRegex(done.stderr, b"(?s)stripped.*a is built, but has no map")
        self.assert_files("a")

    def test_a_folder_that_takes_no_dump(self):
        (self.folder / ".a.mlton-map.lock").mkdir()
        self.assertIn(b"only compiled functions", self.build("a.sml").stderr)
        self.assert_files("a", "a.map")

    @needs("make")
    def test_make_exports_mlton(self):
        write(self.folder, "Makefile", "MLTON = mlton\na:\n\t$(MLTON) a.sml\n")
        script(self.bin, "wrapper", '#!/bin/sh\nexec mlton-map "$@"\n')
        (self.bin / "link").symlink_to(MLTON_MAP)
        for value in "mlton-map", MLTON_MAP, "mlton-map -verbose 0", "wrapper", "link":
            run("make", f"MLTON={value}", cwd=self.folder, env=self.env, timeout=60)
            self.assert_mapped("a")
            self.assert_files("Makefile", "a", "a.map")
            for name in "a", "a.map":
                (self.folder / name).unlink()

    def test_installed_under_the_name_mlton(self):
        (self.bin / "mlton").symlink_to(MLTON_MAP)
        run(self.bin / "mlton", "a.sml", cwd=self.folder, env=self.env, timeout=60)
        self.assert_mapped("a")

    def test_a_missing_compiler(self):
        self.assertIn(b"no-such", self.build("a.sml", MLTON="no-such", status=127).stderr)
        self.assert_files()

    def test_inputs_of_one_name_take_turns(self):
        for name in "abcd":
            (self.folder / name).mkdir()
        hook = "mkdir busy || exit 9; sleep 0.2; rmdir busy"
        builds = [self.start(f"{name}/main.sml", HOOK=hook) for name in "abcd"]
        self.assertEqual([build.wait(60) for build in builds], [0] * 4)
        for name in "abcd":
            self.assert_mapped(f"{name}/main")
        self.assert_files(*(f"{name}/main{end}" for name in "abcd" for end in ("", ".map")))

    def test_inputs_of_other_names_run_together(self):
        first = self.start("a.sml", HOOK="touch began; until [[ -e b.map ]]; do sleep 0.05; done")
        wait_until((self.folder / "began").exists)
        self.assertEqual((self.start("b.sml").wait(60), first.wait(60)), (0, 0))

    def start_slow_build(self, codegen="c"):
        """The wrapper, and the ids of the compiler and of its child."""
        ids = scratch() / "ids"
        hook = f"mktemp; sleep 100 & echo $$ $! >{ids}.new; mv {ids}.new {ids}; wait"
        build = self.start("-codegen", codegen, "a.sml", HOOK=f"exec >/dev/null; {hook}")
        wait_until(ids.exists)
        return build, ids.read_text().split()

    def test_a_signal_ends_everything_and_leaves_nothing(self):
        older = write(self.folder, "a" + DUMP_SUFFIX, "mine")
        codegens = {signal.SIGTERM: "native", signal.SIGINT: "c", signal.SIGHUP: "native"}
        for number, codegen in codegens.items():
            build, ids = self.start_slow_build(codegen)
            build.send_signal(number)
            self.assertEqual(build.wait(60), -number)
            wait_until(lambda: not any(map(is_running, ids)))
            self.assert_files(older.name)
            self.assertEqual(older.read_text(), "mine")

    def test_a_signal_to_one_that_waits_leaves_the_other_alone(self):
        _, ids = self.start_slow_build()
        before = files_in(self.folder)
        waiting = self.start("b/a.sml")
        wait_until(Path(f"/proc/{waiting.pid}/fd/9").exists)
        waiting.terminate()
        self.assertEqual(waiting.wait(60), -signal.SIGTERM)
        self.assertEqual(files_in(self.folder), before)
        self.assertTrue(all(map(is_running, ids)))


@needs("mlton")
class RealCompiler(unittest.TestCase):
    def test_questions_get_mltons_own_answers(self):
        for arguments in [], ["-show", "path-map"], ["-output"], ["a.txt"]:
            ours = mlton_map(scratch(), *arguments, status=None)
            its = run(shutil.which("mlton"), *arguments, status=None)
            self.assertEqual(
                (ours.returncode, ours.stdout, ours.stderr), (its.returncode, its.stdout, its.stderr)
            )

    @needs("make")
    def test_a_parallel_make_of_two_mains(self):
        folder = scratch()
        for name in "ab":
            text = f"fun {name}f n = if n < 2 then n else {name}f (n - 1) + {name}f (n - 2)\n"
            write(folder, f"{name}/main.sml", text + f"val () = print (Int.toString ({name}f 9))\n")
        rules = "all: a/main b/main\na/main:\n\t$(MLTON) -profile no $@.sml\n"
        rules += "b/main:\n\t$(MLTON) -const 'Exn.keepHistory true' $@.sml\n"
        write(folder, "Makefile", rules)
        before = files_in(folder)
        env = {"PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}", "MAKEFLAGS": ""}
        run("make", "-j2", f"MLTON={MLTON_MAP}", cwd=folder, env=env)
        made = [f"{name}/main{end}" for name in "ab" for end in ("", ".map")]
        self.assertEqual(files_in(folder), sorted(before + made))
        for name in "ab":
            named = mlfilt("", "-m", folder / name / "main.map", f"{name}f_0")
            self.assertEqual(named, f"{name}f [{name}/main.sml:1]\n")
