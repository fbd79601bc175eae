"""Input that is small on disk and huge in effect is refused in little memory and time."""

import functools
import gzip
import os
import unittest

from mlton_support import assemble
from record_support import needs_mlrecord
from report_support import MLREPORT, report_of
from support import BUILD, MLANNOTATE, MLFILT, MLMAP, SANITIZED, needs, run, scratch, write
from test_pprof import message

KIB, MIB = 1024, 1024 * 1024
UNPACKING = "it would take more memory than the unpacking limit of 4 GiB"
LONG_TEXT = 1


def limited(*command, megabytes=200, **options):
    memory = "" if SANITIZED else f"-v {megabytes * KIB}"
    return run("bash", "-c", f'ulimit -t 30 {memory}; exec "$@"', "bash", *command, **options)


@functools.cache
def bomb():
    """More than a gigabyte, whose last bytes tell of one megabyte."""
    return gzip.compress(bytes(MIB)) * 1100


def pprof(samples, locations=(), functions=(), types=1):
    """It also has location 1, which is function 1.  String 1 is of the longest kind."""
    strings = [b"", b"x" * 64 * KIB, b"command", *(b"e%d" % n for n in range(types))]
    return gzip.compress(
        message(
            *((1, message((1, 3 + n))) for n in range(types)),
            (4, location(1, 1)),
            (5, message((1, 1), (2, 2))),
            *((4, each) for each in locations),
            *((5, each) for each in functions),
            *((6, text) for text in strings),
        )
        + samples,
        1,
    )


def location(number, *functions):
    return message((1, number), *((4, message((1, function))) for function in functions))


def sample(stack=b"\1", types=1, *labels):
    return message((2, message((1, stack), (2, b"\1" * types), *((3, label) for label in labels))))


class Refusals(unittest.TestCase):
    def refused(self, content, cause, command=(MLREPORT,), **options):
        path = write(scratch(), "input", content)
        done = limited(*command, path, status=1, **options)
        self.assertEqual(done.stdout, b"")
        self.assertRegex(done.stderr.decode(), rf"\Aml\w+: {path}(:\d+)?: .*{cause}.*\n\Z")


class Pprof(Refusals):
    def test_gzip_bomb(self):
        self.refused(bomb(), "pprof limit of 1024 MiB")

    def test_a_file_past_the_limit_is_not_read(self):
        path = write(scratch(), "input", pprof(sample()))
        os.truncate(path, 1024 * MIB + 1)
        self.assertIn(b"input: larger than the pprof limit", limited(MLREPORT, path, status=1).stderr)

    def test_a_file_that_packs_very_well_is_read(self):
        report = report_of(stdin=pprof(message((99, bytes(50 * MIB))) + sample()))
        self.assertEqual(report["total"], 1)

    def test_millions_of_tiny_messages(self):
        """Samples, and then labels.  Members of a gzip file follow one another."""
        for megabyte in message((2, b"")) * 512 * KIB, sample(b"\1", 1, *[b""] * KIB) * 512:
            self.refused(pprof(b"") + gzip.compress(megabyte) * 100, UNPACKING, megabytes=300)

    def test_many_sample_types_times_deep_stacks(self):
        self.refused(pprof(sample(b"\1" * 200000, 8000), types=8000), UNPACKING)

    def test_too_many_sample_types(self):
        self.refused(pprof(sample(types=8193), types=8193), "column limit")

    def test_inlining_times_deep_stacks(self):
        inlined = [location(2, *[1] * 1024)]
        self.refused(pprof(sample(b"\2" * 32000), inlined), "stack limit")
        self.refused(pprof(sample(b"\2" * 30000) * 40, inlined), UNPACKING)
        self.refused(pprof(sample(), [location(2, *[1] * 1025)]), "inlining limit")

    def test_a_million_frames_are_read(self):
        done = limited(MLREPORT, "--to=csv", stdin=pprof(sample(b"\1" * MIB)))
        self.assertIn(b'\n"command",', done.stdout)

    def test_a_long_name_used_again_and_again(self):
        numbers = range(2, 70000)
        functions = [message((1, n), (2, LONG_TEXT), (5, n)) for n in numbers]
        self.refused(pprof(sample(), [location(n, n) for n in numbers], functions), UNPACKING)
        self.refused(pprof(sample(b"\1", 1, message((1, 2), (2, LONG_TEXT))) * 70000), UNPACKING)

    def test_a_string_past_the_name_limit(self):
        too_long = message((6, b"x" * (64 * KIB + 1)))
        self.refused(pprof(too_long + sample(b"\1", 1, message((1, 4)))), "name limit")

    def test_what_is_written_can_be_read(self):
        packed = run(MLREPORT, "--to=pprof", stdin="main;" + "f" * 70000 + " 3\n").stdout
        self.assertEqual(report_of(stdin=packed)["total"], 3)


class Text(Refusals):
    HEADER, FRAME = "prog 7 1.5: 1000 {}: \n", "\t1000 f+0x1 (/p)\n"

    def test_chain_limit(self):
        longest = self.HEADER.format("cpu-clock") + self.FRAME * 1000000
        self.assertIn(b'\n"f",', limited(MLREPORT, "--to=csv", stdin=longest).stdout)
        for command in [MLREPORT], [MLANNOTATE], [MLFILT, "--to=folded", "--input"]:
            with self.subTest(command):
                self.refused(longest + self.FRAME, "chain limit", command)

    def test_an_endless_chain(self):
        chain = f"echo '{self.HEADER.format('cpu-clock')[:-1]}'; yes '{self.FRAME[:-1]}'"
        done = limited("bash", "-c", f'{{ {chain}; }} | "$0"', MLREPORT, status=1)
        self.assertIn(b"standard input:1000002: this call chain is longer", done.stderr)

    def test_many_events_times_many_samples(self):
        text = "".join(self.HEADER.format(f"e{n}") + self.FRAME + "\n" for n in range(50000))
        for command in [MLREPORT, "--to=pprof"], [MLANNOTATE]:
            self.refused(text, "50000 events are more than the event limit of 512", command)
        self.assertIn(b'\n"f",', limited(MLREPORT, "--to=csv", "--event=e9", stdin=text).stdout)


@needs("objcopy")
class EmbeddedMap(Refusals):
    def test_gzip_bomb(self):
        program, section = assemble("f:"), write(scratch(), "section", bomb())
        run("objcopy", "--add-section", f".mlfilt.map={section}", program)
        self.refused(program.read_bytes(), "larger than the map limit", [MLMAP])


@needs_mlrecord()
class Recording(unittest.TestCase):
    def test_frequency_and_depth(self):
        for option, most in ("-F", 20000), ("--max-depth", 10000000):
            limited(BUILD / "mlrecord", option, most, "true", cwd=scratch())
            done = limited(BUILD / "mlrecord", option, most + 1, "true", status=2)
            self.assertIn(f"from 1 to {most},", done.stderr.decode())
