"""Whatever goes wrong while a file is written, its name has the old file or the whole new one."""

import functools
import gzip
import os
import re
import resource
import shutil
import signal
import subprocess
import unittest
from collections import namedtuple

from annotate_support import tower
from mlton_support import CC, DUMP_SUFFIX, MLTON_MAP, recorded_program, sample
from record_support import needs_mlrecord
from report_support import MLREPORT
from support import BUILD, DATA, MLANNOTATE, MLFILT, MLMAP, run, scratch, write

# An earlier annotated copy and an earlier map, since two of the programs replace nothing else.
OLD_COPY, OLD_MAP = b" " * 30 + b"| old\n", b"#!mlfilt-map 1\n# old\n"
CAUGHT = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGPIPE, signal.SIGXCPU
FULL_DISK = 0

# COMMAND runs in an empty folder, where WRITER replaces each of FILES, which have these contents.
Case = namedtuple("Case", "command writer files")


@functools.cache
def program():
    return recorded_program(sample("prog.rssa"))


@functools.cache
def profile():
    folder = tower()
    return ["-m", folder / "prog.map", "-I", folder, folder / "script.txt"]


@functools.cache
def mishap_library():
    path = scratch() / "mishap.so"
    run(*CC, "-shared", "-fPIC", "-o", path, DATA / "outputs" / "mishap.c", "-ldl")
    return path


def stand_in(name, text):
    path = write(scratch(), name, f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Mishaps(unittest.TestCase):
    def attempt(self, case, step=1000, number=FULL_DISK, size=resource.RLIM_INFINITY):
        """Gives the process, and the files that it leaves."""
        folder = scratch().resolve()
        for name, content in case.files.items():
            write(folder, name, content)
        env = {
            **os.environ,
            "PATH": f"{BUILD}:{os.environ['PATH']}",
            "TMPDIR": str(folder),
            "LD_PRELOAD": str(mishap_library()),
            "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0",
            "MISHAP_FOLDER": str(folder),
            "MISHAP_PROGRAM": case.writer,
            "MISHAP_STEP": str(step),
            "MISHAP_SIGNAL": str(int(number)),
        }

        def limit():
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        # The pipes close only when every process of the group has ended.
        done = subprocess.run(
            case.command, cwd=folder, env=env, input=b"", capture_output=True, timeout=300,
            start_new_session=True, preexec_fn=limit,
        )
        files = contents(folder)
        shutil.rmtree(folder)
        return done, files

    def check(self, case, says_so=True, may_remove=(), plain=lambda content: content):
        """PLAIN gives the part of a new file that is the same in every run."""
        done, whole = self.attempt(case)
        self.assertEqual(done.returncode, 0, done.stderr)
        steps = re.findall(rb"(?m)^step (\w+)", done.stderr)
        self.assertLessEqual({b"create", b"rename"}, set(steps))
        for name, old in case.files.items():
            self.assertNotEqual(whole[name], old)

        def check_files(files, may_litter=False, may_lack=()):
            for name, old in case.files.items():
                if files.get(name) != old and (name in files or name not in may_lack):
                    self.assertTrue(plain(files[name]) == plain(whole[name]), name)
            if not may_litter:
                self.assertLessEqual(set(files), set(whole))

        for step, call in enumerate(steps, 1):
            # Every signal in a write, and elsewhere one of each kind.
            is_first_write = b"write" in call and not any(b"write" in c for c in steps[: step - 1])
            for number in FULL_DISK, signal.SIGKILL, *(CAUGHT if is_first_write else CAUGHT[:1]):
                with self.subTest(step=step, call=call, signal=number):
                    done, files = self.attempt(case, step, number)
                    check_files(files, number == signal.SIGKILL, () if number else may_remove)
                    if number == FULL_DISK:
                        self.assertRegex(done.stderr, rb"(?m)^ml\w+: \S+: .*No space left")
                        self.assertEqual(done.returncode != 0, says_so)
                    elif case.writer != "mlrecord":
                        self.assertIn(done.returncode, (-number, 128 + number))
        if says_so:
            done, files = self.attempt(case, size=20)
            self.assertIn(b"File too large", done.stderr)
            self.assertGreater(done.returncode, 0)
            self.assertTrue(files == case.files)


class Files(Mishaps):
    def test_mlreport(self):
        for form in "text", "json", "csv", "folded", "pprof":
            with self.subTest(form):
                self.check(Case([MLREPORT, f"--to={form}", "-oout", *profile()], "mlreport", {"out": b"old"}))

    def test_mlannotate(self):
        for form in "source", "quickfix", "json", "html", "callgrind":
            with self.subTest(form):
                self.check(Case([MLANNOTATE, f"--to={form}", "-oout", *profile()], "mlannotate", {"out": b"old"}))

    def test_annotated_copies(self):
        copy = f"tree{profile()[3]}/tower.ml"
        self.check(Case([MLANNOTATE, "--tree=tree", *profile()], "mlannotate", {copy: OLD_COPY}))

    def test_map_and_named_copy(self):
        for option in "-oout", "--named-copy=out":
            with self.subTest(option):
                self.check(Case([MLMAP, option, program()], "mlmap", {"out": b"old"}))

    def test_embedded_map(self):
        command = [MLMAP, "--embed", "-oout", f"--rssa={program()}{DUMP_SUFFIX}", "prog"]
        self.check(Case(command, "mlmap", {"prog": program().read_bytes(), "out": b"old"}))

    def test_mlton_map(self):
        """The program is built, so the status is 0.  The old map is of another build, and goes."""
        compiler = stand_in("mlton", f"cp {program()} {program()}{DUMP_SUFFIX} .")
        command = ["env", f"MLTON={compiler}", MLTON_MAP, "--no-statements", "prog.sml"]
        self.check(Case(command, "mlmap", {"prog.map": OLD_MAP}), says_so=False, may_remove=["prog.map"])

    @needs_mlrecord()
    def test_mlrecord(self):
        """Once its program has ended, it saves the recording whatever the signal."""
        case = Case([BUILD / "mlrecord", "-F1", "true"], "mlrecord", {"ml.pprof": b"old"})
        self.check(case, plain=lambda content: bool(gzip.decompress(content)))

    def test_the_copy_for_perf_is_not_left_behind(self):
        case = Case([MLMAP, "--perf-cache", program()], "mlmap", {})
        for number in FULL_DISK, signal.SIGINT:
            for step in 1, 2, 3:
                done, files = self.attempt(case, step, number)
                self.assertEqual((done.returncode, files), (-number or 1, {}), done.stderr)


class Streams(unittest.TestCase):
    def commands(self):
        yield [MLFILT, "--input", profile()[-1]]
        yield [MLFILT, "--to=folded", "--input", profile()[-1]]
        yield [MLMAP, program()]
        yield [MLMAP, "-o/dev/stdout", program()]
        yield [MLREPORT, *profile()]
        yield [MLREPORT, "--to=pprof", "-o/dev/stdout", *profile()]
        yield [MLANNOTATE, *profile()]
        yield [MLANNOTATE, "--to=html", "-o/dev/stdout", *profile()]

    def closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        return writer

    def test_a_closed_pipe_is_a_quiet_end(self):
        for command in self.commands():
            # Python ignores SIGPIPE, and passes that on unless it is told to restore it.
            for restores, status in (True, -signal.SIGPIPE), (False, 0):
                with self.subTest(command=command, status=status):
                    done = subprocess.run(
                        command, stdout=self.closed_pipe(), stderr=subprocess.PIPE, restore_signals=restores
                    )
                    self.assertEqual((done.returncode, done.stderr), (status, b""))

    def test_a_full_device(self):
        for command in self.commands():
            with self.subTest(command), open("/dev/full", "wb") as full:
                done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE)
                self.assertEqual(done.returncode, 1)
                self.assertIn(b"write error: No space left on device", done.stderr)

    def test_a_warning_into_a_closed_pipe_leaves_no_file(self):
        folder = write(scratch(), "flat", "main 1\n").parent
        command = [MLREPORT, "--to=json", "-oout", "flat"]
        done = subprocess.run(command, cwd=folder, stderr=self.closed_pipe())
        self.assertEqual((done.returncode, os.listdir(folder)), (-signal.SIGPIPE, ["flat"]))

    @needs_mlrecord()
    def test_a_recording_that_is_lost_in_a_closed_pipe_is_a_failure(self):
        pipe = self.closed_pipe()
        command = [BUILD / "mlrecord", f"-o/dev/fd/{pipe}", "true"]
        done = subprocess.run(command, pass_fds=[pipe], stderr=subprocess.PIPE)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"write error: Broken pipe", done.stderr)
