"""What users bring as a profile: hybrid CPUs, empty pipes, fractions, and other tools' formats."""

import json
import struct
import unittest

from report_support import MLREPORT, Build, report_of
from support import MLANNOTATE, MLFILT, mlfilt, run, scratch, write

SHOP = Build()


class Events(unittest.TestCase):
    def test_each_event_of_a_hybrid_cpu_is_one_in_every_program(self):
        text = SHOP.script({"main;even": 1}, "cpu_atom/cycles/u") + SHOP.script({"main;odd": 2}, "cpu_atom/branches/")
        text += SHOP.script({"main;odd": 99}, "cpu_core/cycles/u") + SHOP.script({"main;odd": 5}, "cpu_core/branches/")
        for options, event, samples in ([], "cycles:u", 100), (["--event=branches"], "branches", 7):
            report = report_of(*options, stdin=text)
            self.assertEqual((report["event"], report["samples"]), (event, samples))
        shown = run(MLANNOTATE, "-m", SHOP.map, "--all", stdin=text, cwd=SHOP.folder).stdout.decode()
        self.assertRegex(shown, r" 1\.0+%.*Shop.even")
        self.assertNotIn("cpu_atom", run(MLANNOTATE, "--to=json", stdin=text).stdout.decode())


class Fractions(unittest.TestCase):
    TEXT = "main;a 7\nmain;b 0.25\nmain;a 1.0\nmain;c 0.0000004\nmain;b 0.30000000000000004\n"
    SUMS = "main;a 8\nmain;b 0.55\nmain;c 0.0000004\n"

    def test_counts_keep_their_fractions(self):
        self.assertEqual(mlfilt(self.TEXT, "--merge"), self.SUMS)
        packed = run(MLREPORT, "--to=pprof", stdin=self.TEXT).stdout
        self.assertEqual(run(MLREPORT, "--to=folded", stdin=packed).stdout.decode(), self.SUMS)
        rows = json.loads(mlfilt(self.TEXT, "--merge", "--to=json"))["rows"]
        self.assertEqual([row["counters"]["samples samples"] for row in rows], [8, 0.55, 0.0000004])
        report = report_of(stdin="main;a 7499.7\nmain 2500.3\n")
        self.assertEqual((report["total"], report["unit"], report["samples"]), (10000000, "thousandths", None))

    def test_a_count_that_is_no_number_or_too_large_is_refused(self):
        for text in "a;b 1\na;b 1.2.3\n", f"a;b {2**62}\na;b 0.5\n":
            self.assertIn(b"input:2: a stack's count", run(MLREPORT, stdin=text, status=1).stderr)


class Pastes(unittest.TestCase):
    def test_a_frame_with_blanks_that_has_lost_its_indentation(self):
        text = "p 7 9.000001: 100 cycles:\n7f3a10c2 Clay::weigh(int) const (/lib/c.so)\n41a2c0 main (/opt/p)\n\n"
        self.assertEqual(mlfilt(text, "--to=folded"), "p;main;Clay::weigh(int) const 100\n")
        self.assertEqual(mlfilt("added camlA__f_1 to it (/tmp)\n"), "added A.f to it (/tmp)\n")


class OtherFormats(unittest.TestCase):
    def test_each_is_named_and_none_is_half_read(self):
        for content, name in [
            (struct.pack("<9Q", 0, 3, 0, 10000, 0, 7, 1, 0x401230, 0), "gperftools"),
            (struct.pack("<9I", 0, 3, 0, 10000, 0, 7, 1, 0x401230, 0), "gperftools"),
            ("heap profile: 1: 64 [2: 128] @ heap/1048576\n1: 64 [2: 128] @ 0x4010 0x4020\n", "heap profile"),
            ("--- mutex:\ncycles/second=100\n70 1 @ 0x4010 0x4020\n", "mutex profile"),
            ("Weight\tSelf Weight\tSymbol Names\n2.00 s  100.0%\t0 s\t main\n", "Instruments"),
            ("Running Time\tSelf (ms)\t\tSymbol Name\n20.0ms  100.0%\t0.0\t \tmain\n", "Instruments"),
            ("Analysis of sampling p (pid 7) every 1 millisecond\nCall graph:\n    9 main  (in p) + 4\n", "macOS"),
            ('{"$schema": "https://www.speedscope.app/file-format-schema.json"}', "JSON"),
            ('{\n  "main;f": 3\n}\n', "JSON"),
            ('[{"name": "' + "f" * (9 << 20) + '"}]', "JSON"),
            ("desc: (none)\nsnapshot=0\nmem_heap_B=0\n", "massif"),
            ("MLton prof\ntime\ncurrent\n0x1\n7 0\n", "mlprof"),
            (b"gmon\1\0\0\0", "gprof"),
            (b"\xc1\x1f\xfc\xc1\0\0", "memtrace"),
            (b"\x7fELF\2\1\1", "is a program"),
        ]:
            for command in [MLREPORT], [MLFILT, "--merge"]:
                done = run(*command, stdin=content, status=1)
                self.assertRegex(done.stderr.decode(), r"\A\w+: standard input: this is .*\n\Z")
                self.assertIn(name, done.stderr.decode())
        self.assertEqual(mlfilt("{main};f 3\n", "--merge"), "{main};f 3\n")


class EmptyPipe(unittest.TestCase):
    def test_it_is_no_profile_so_the_folders_recording_is_read(self):
        folder = scratch()
        self.assertIn(b"no samples", run(MLREPORT, stdin="", cwd=folder, status=1).stderr)
        write(folder, "ml.pprof", run(MLREPORT, "--to=pprof", stdin="main;f 3\n").stdout)
        self.assertEqual(report_of(stdin="", cwd=folder)["total"], 3)
        late = run("bash", "-c", '{ sleep 0.2; echo "main;g 5"; } | "$0" --to=json', MLREPORT, cwd=folder)
        self.assertEqual(json.loads(late.stdout)["total"], 5)
