"""mlreport on perf's recordings of a program whose phases time themselves."""

import shutil
import unittest

from report_support import report_of
from support import DATA, PERMITTED_FRAMES, needs, run, scratch, write

SOURCE = (DATA / "live/shop.ml").read_text()


@needs("ocamlopt", "perf")
class Phases(unittest.TestCase):
    @classmethod
    def record(cls, source):
        """Gives the seconds of each phase."""
        write(cls.folder, "shop.ml", source)
        (cls.folder / "shop").unlink(missing_ok=True)
        run("ocamlopt", "-g", "shop.ml", "-o", "shop", cwd=cls.folder)
        record = ["perf", "record", "-o", "perf.data", "-e", "cpu-clock", "-F", "499", "--call-graph", "dwarf"]
        out = run(*record, *PERMITTED_FRAMES, "./shop", **cls.place).stdout.decode()
        return {f"Shop.{name}": float(seconds) for name, seconds in map(str.split, out.splitlines())}

    @classmethod
    def setUpClass(cls):
        cls.folder = scratch()
        cls.place = {"cwd": cls.folder, "env": {"HOME": str(cls.folder)}}
        cls.timers = cls.record(SOURCE)
        shutil.move(cls.folder / "perf.data", cls.folder / "before.data")

    def test_each_phase_is_charged_its_time(self):
        report = report_of("before.data", **self.place)
        charged = {row["name"]: row["charged"] for row in report["rows"]}
        for name, seconds in self.timers.items():
            self.assertAlmostEqual(charged[name] / report["total"], seconds / sum(self.timers.values()), delta=0.02)
        for key in "self", "charged":
            self.assertEqual(sum(row[key] for row in report["rows"]), report["total"])

    def test_the_collector_is_called_from_the_line_that_allocates(self):
        (row,) = report_of("before.data", "--callers=caml_call_gc", **self.place)["rows"]
        self.assertEqual([row["callers"][0][key] for key in ("name", "line")], ["Shop.churn", 5])

    def test_base_finds_the_slowed_function_after_every_line_and_stamp_has_moved(self):
        self.record("let added = ref 0\nlet bump () = incr added\n\n" + SOURCE.replace("60_000_000", "300_000_000"))
        rows = report_of("perf.data", "--base=before.data", **self.place)["rows"]
        self.assertEqual([rows[0][key] for key in ("name", "line", "noise")], ["Shop.spin", 22, False])
        for name in self.timers:
            (row,) = [row for row in rows if row["name"] == name]
            self.assertTrue(row["charged"] and row["base"]["charged"], name)
