"""pprof files: ours, other tools', and damaged ones."""

import gzip
import random
import re
import resource
import subprocess
import unittest

from report_support import MLREPORT, Build, figures, report_of
from support import DATA, MLANNOTATE, SANITIZED, needs, run, scratch, write
from test_report import STACKS

SHOP = Build()


def varint(number):
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """FIELDS are pairs of a number and an integer or bytes."""
    return b"".join(
        varint(key << 3) + varint(value) if isinstance(value, int) else varint(key << 3 | 2) + varint(len(value)) + value
        for key, value in fields
    )


def foreign(values=(2, 2000), location=70):
    """As other tools write: ids out of order, an inlined frame, and a symbol for a name."""
    strings = ["", "samples", "count", "cpu", "nanoseconds", "main.run", "camlOven__fire_7", "a.go"]
    return message(
        (1, message((1, 1), (2, 2))),
        (1, message((1, 3), (2, 4))),
        (2, message((1, location), (1, 5), *((2, value) for value in values))),
        (4, message((1, 70), (4, message((1, 9))), (4, message((1, 8), (2, 12))))),
        (4, message((1, 5), (3, 0x4010))),
        (5, message((1, 8), (2, 5), (3, 5), (4, 7), (5, 10))),
        (5, message((1, 9), (2, 6), (3, 6))),
        *((6, text.encode()) for text in strings),
    )


def packed(text, *options):
    return run(MLREPORT, "-m", SHOP.map, "--to=pprof", *options, stdin=text).stdout


class RoundTrip(unittest.TestCase):
    def test_every_view_is_the_same_without_the_map(self):
        text = SHOP.script(STACKS) + SHOP.script({"main;odd": 3}, "page-faults")
        file = packed(text)
        for options in [], ["--event=page-faults"], ["--by=line"], ["--by=module"], ["--tree"], ["--callers=."]:
            for form in "--to=json", "--to=text":
                direct = run(MLREPORT, "-m", SHOP.map, form, *options, stdin=text, cwd=SHOP.folder)
                self.assertEqual(run(MLREPORT, form, *options, stdin=file, cwd=SHOP.folder).stdout, direct.stdout)
        self.assertEqual(report_of(stdin=packed(file)), report_of(stdin=file))
        self.assertEqual(report_of(stdin=gzip.decompress(file)), report_of(stdin=file))
        self.assertEqual(report_of(stdin=packed(text, "--event=page-faults"))["event"], "page-faults")
        self.assertEqual(
            run(MLANNOTATE, "--to=callgrind", stdin=file).stdout,
            run(MLANNOTATE, "--to=callgrind", "-m", SHOP.map, stdin=text).stdout,
        )

    def test_every_real_report(self):
        for path in sorted(DATA.glob("reports/*/*.txt")):
            done = run(MLREPORT, "--to=pprof", path, status=None)
            if done.returncode == 0:
                with self.subTest(path.name):
                    self.assertEqual(report_of(stdin=done.stdout), report_of(path))

    @needs("go")
    def test_go_tool_pprof_has_the_same_figures(self):
        path = write(scratch(), "ml.pprof", packed(SHOP.script(STACKS)))
        top = run("go", "tool", "pprof", "-top", "-unit=ms", "-nodefraction=0", path, env={"HOME": str(path.parent)})
        found = re.findall(r"(?m)^ *(\d+)(?:ms)? +\S+% +\S+% +(\d+)ms +\S+% +(.*)", top.stdout.decode())
        ours = figures(report_of(path), "self", "total")
        del ours["<major GC>"]
        self.assertEqual({name: (int(flat), int(total)) for flat, total, name in found}, ours)


class Foreign(unittest.TestCase):
    def test_is_read(self):
        for data in foreign(), gzip.compress(foreign()), gzip.compress(foreign()[:9]) + gzip.compress(foreign()[9:]):
            report = report_of(stdin=data)
            self.assertEqual([report[k] for k in ("event", "unit", "total", "samples")], ["cpu", "nanoseconds", 2000, 2])
            rows = {row["name"]: (row["self"], row["total"]) for row in report["rows"]}
            self.assertEqual(rows, {"Oven.fire": (2000, 2000), "main.run": (0, 2000), "0x4010": (0, 2000)})
        (row,) = report_of("--callers=fire", stdin=foreign())["rows"]
        self.assertEqual(row["callers"], [{"name": "main.run", "file": "a.go", "line": 12, "total": 2000}])


class Damaged(unittest.TestCase):
    def refused(self, data, cause):
        path = write(scratch(), "bad.pprof", data)
        done = run(MLREPORT, path, status=1)
        self.assertRegex(done.stderr.decode(), f"^mlreport: .*bad.pprof: .*{cause}")
        self.assertEqual(done.stdout, b"")

    def test_each_cause_is_named(self):
        whole = packed(SHOP.script(STACKS))
        self.refused(whole[:-20], "damaged")
        self.refused(whole[:99] + bytes([whole[99] ^ 1]) + whole[100:], "damaged")
        self.refused(gzip.compress(SHOP.script(STACKS).encode()), "gzipped text.*zcat")
        self.refused(gzip.compress(b"\xff\x00" * 99), "not messages")
        self.refused(foreign(location=71), "refers to a location")
        self.refused(foreign(values=(1,)), "lacks a value")
        self.refused(foreign(values=(1, -5)), "negative")
        self.refused(foreign(values=(0, 0)), "no samples")

    def test_changed_bytes_give_a_report_or_a_refusal(self):
        whole = gzip.decompress(packed(SHOP.script(STACKS)))
        draw = random.Random(1)
        for _ in range(100):
            data = bytearray(whole)
            data[draw.randrange(8, len(data))] = draw.randrange(256)
            done = run(MLREPORT, "--tree", stdin=bytes(data), status=None)
            self.assertEqual((done.returncode, bool(done.stdout)), (0, True) if done.stdout else (1, False))

    @unittest.skipIf(SANITIZED, "the sanitizers need more address space")
    def test_past_the_limit_is_refused_in_little_memory(self):
        data = gzip.compress(random.Random(1).randbytes(2 << 20), 1)[:-4] + (1025 << 20).to_bytes(4, "little")
        done = subprocess.run(
            [MLREPORT], input=data, capture_output=True, timeout=60,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (200 << 20,) * 2),
        )
        self.assertIn(b"pprof limit of 1024 MiB", done.stderr)
