"""The model keeps what it is given: threads, times, time that was not sampled, and deep stacks."""

import gzip
import json
import random
import unittest

from report_support import MLREPORT, report_of
from support import BUILD, needs, run, scratch, write
from test_pprof import message
from test_profile_limits import limited, location, pprof


class Model(unittest.TestCase):
    def test_seeded_profiles_survive_a_file_and_every_narrowing(self):
        self.assertEqual(run(BUILD / "tests/programs/round_trip").stdout, b"40\n")

    def test_a_named_thread_of_perfs_counts_for_its_program(self):
        text = "".join(
            f"{name} 70/{thread} {time}: 5 cpu-clock: \n\t401000 f+0x1 (/p)\n\n"
            for name, thread, time in [("shop", 70, "9.250000"), ("worker", 71, "9.500000"), ("worker", 71, "11.000000")]
        )
        self.assertEqual(run(MLREPORT, "--to=folded", stdin=text).stdout, b"shop;f 15\n")
        self.assertIn(message((10, 1_750_000_000)), gzip.decompress(run(MLREPORT, "--to=pprof", stdin=text).stdout))


def recursions():
    """Five million frames, of a regular recursion and of one that wanders."""
    draw = random.Random(1)
    wandering = [draw.choice("abc") for _ in range(9000)]
    stacks = [["even", "odd"] * depth for depth in range(4000, 4500)]
    stacks += [wandering[:depth] + ["d"] + wandering[:300] for depth in range(8000, 8100)]
    return "".join(f"main;{';'.join(stack)};leaf {1 + n % 7}\n" for n, stack in enumerate(stacks))


def in_stems(depths):
    """A sample for each depth in hundreds of frames, from a chain of stems."""
    stems = [(104, message((1, b"\1" * 100), (2, outer))) for outer in range(max(depths))]
    return message(*stems, *((2, message((2, 1), (102, depth))) for depth in depths))


class DeepStacks(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.text = recursions()
        cls.path = write(scratch(), "deep.pprof", run(MLREPORT, "--to=pprof", stdin=cls.text).stdout)

    def test_every_frame_comes_back(self):
        folded = run(MLREPORT, "--to=folded", self.path).stdout.decode()
        self.assertTrue(sorted(folded.splitlines()) == sorted(self.text.splitlines()))

    @needs("go")
    def test_other_tools_get_short_stacks_with_the_same_figures_and_calls(self):
        rewritten = self.path.with_name("rewritten.pprof")
        run("go", "tool", "pprof", "-proto", f"-output={rewritten}", self.path, env={"HOME": str(self.path.parent)})
        for options in [], ["--callers=."]:
            self.assertEqual(report_of(*options, rewritten)["rows"], report_of(*options, self.path)["rows"])
        folded = run(MLREPORT, "--to=folded", rewritten).stdout
        self.assertLess(max(line.count(b";") for line in folded.splitlines()), 100)

    def test_sixty_million_frames_take_little_memory(self):
        done = limited(MLREPORT, "--to=json", stdin=pprof(in_stems(range(1, 1100))), megabytes=100)
        self.assertEqual(json.loads(done.stdout)["total"], 1099)

    def test_stems_that_are_wrong_or_stand_for_too_much_are_refused(self):
        for samples, locations, cause in [
            (message((104, message((1, b"\1"), (2, 1)))), [], "before its callers"),
            (message((104, b"")), [], "is empty"),
            (message((2, message((2, 1), (102, 1)))), [], "that it lacks"),
            (in_stems([20000] * 600), [], "unpacking limit"),
            (in_stems([400]).replace(b"\1" * 100, b"\2" * 100), [location(2, *[1] * 1000)], "stack limit"),
        ]:
            done = limited(MLREPORT, stdin=pprof(samples, locations), status=1)
            self.assertIn(cause, done.stderr.decode())
