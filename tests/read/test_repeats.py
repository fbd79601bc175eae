"""Lines and symbols that come again are remembered, which must never show in the output."""

import collections
import random
import unittest

from support import MLFILT, mlfilt, run, scratch, write

HEADER = "prog  7  12.500000:          3 cpu-clock: \n"


def frame(address, symbol, offset=4, image="/opt/prog"):
    return f"\t{address:16x} {symbol}+{offset:#x} ({image})\n"


def script(stacks):
    return "".join(HEADER + "".join(stack) + "\n" for stack in stacks)


def random_stacks(functions, samples):
    """Of (address, stem, stamp).  Many frames share an address and the start of a long name."""
    draw = random.Random(1)
    stems = ["a_name_with_a_long_start" + end for end in ("", "s", "_b", "2", "Z")]
    pool = [(0x1000 + n // 10, draw.choice(stems), n) for n in range(functions)]
    return [
        draw.choices(pool, k=draw.randint(1, 6)) + pool[: draw.randint(0, 20)]
        for _ in range(samples)
    ]


def spelled(stacks, form):
    return script([frame(at, form.format(stem, n)) for at, stem, n in stack] for stack in stacks)


class Callers(unittest.TestCase):
    def check(self, stacks):
        text = spelled(stacks, "camlUnit__{}_{}")
        self.assertTrue(mlfilt(text) == spelled(stacks, "Unit.{}_{}"))
        weights = collections.Counter()
        for stack in stacks:
            weights[";".join(["prog"] + [f"Unit.{stem}_{n}" for _, stem, n in stack[::-1]])] += 3
        folded = "".join(f"{stack} {weights[stack]}\n" for stack in sorted(weights))
        self.assertTrue(mlfilt(text, "--to=folded") == folded)

    def test_frames_that_begin_alike(self):
        self.check(random_stacks(200, 3000))

    def test_more_frames_than_are_remembered(self):
        self.check(random_stacks(400_000, 30_000))

    def test_frames_that_never_repeat_and_then_do(self):
        once = [[(n, "f", n), (n, "g", n)] for n in range(1, 40_000)]
        self.check(once + random_stacks(200, 2000))

    def test_a_frame_in_two_images_has_two_names(self):
        folder = scratch()
        maps = [write(folder, n, f"#!mlfilt-map 1\n#!image {n}\nL_1\t{n}_f\n") for n in "ab"]
        stack = [frame(0x1004, "L_1", image=f"/opt/a/long/path/{n}") for n in "abab"]
        out = mlfilt(script([stack] * 3), "-m", maps[0], "-m", maps[1], "--to=folded")
        self.assertEqual(out, "prog;b_f;a_f;b_f;a_f 9\n")

    def test_a_map_that_proves_stale_names_no_more_frames(self):
        names = write(
            scratch(),
            "names",
            "#!mlfilt-map 1\n#!image prog\n#!code 1000 1000 1000\n"
            "L_1\tfirst\tat=1000\nL_2\tsecond\tat=1100\n",
        )
        known, moved = [frame(0x1004, "L_1")] * 2, [frame(0x1234, "L_2")]
        done = run(MLFILT, "-m", names, stdin=script([known] * 2000 + [moved, known]))
        named = [frame(0x1004, "first")] * 2
        self.assertTrue(done.stdout.decode() == script([named] * 2000 + [moved, known]))
        self.assertIn(b"stale", done.stderr)

    def test_a_line_is_still_counted_for_a_message(self):
        stack = [frame(0x1004, "camlUnit__f_1")] * 5
        text = script([stack] * 4) + HEADER + "".join(stack) + "\t1004 camlUnit__f_1+0x4 (/o\n\n"
        done = run(MLFILT, "--to=folded", stdin=text, status=1)
        self.assertIn(b":35:", done.stderr)
