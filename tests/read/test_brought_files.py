"""What users bring as a profile: hybrid CPUs, empty pipes, fractions, and other tools' formats."""

import json
import unittest

from report_support import MLREPORT, Build, report_of
from support import MLANNOTATE, run, scratch, write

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


class EmptyPipe(unittest.TestCase):
    def test_it_is_no_profile_so_the_folders_recording_is_read(self):
        folder = scratch()
        self.assertIn(b"no samples", run(MLREPORT, stdin="", cwd=folder, status=1).stderr)
        write(folder, "ml.pprof", run(MLREPORT, "--to=pprof", stdin="main;f 3\n").stdout)
        self.assertEqual(report_of(stdin="", cwd=folder)["total"], 3)
        late = run("bash", "-c", '{ sleep 0.2; echo "main;g 5"; } | "$0" --to=json', MLREPORT, cwd=folder)
        self.assertEqual(json.loads(late.stdout)["total"], 5)
