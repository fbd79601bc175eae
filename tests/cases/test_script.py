"""perf script with each choice of fields, from a live recording."""

import json
import re
import unittest

from support import MLFILT, PERMITTED_FRAMES, mlfilt, needs, run, scratch, write
from test_export import sample, stacks
from test_merge import map_file

PROGRAM = """\
let rec fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)
let () = while Sys.time () < 0.2 do ignore (Sys.opaque_identity (fib 25)) done
"""
FIELDS = """ip,sym comm,ip,sym pid,ip,sym event,ip,sym comm,event,ip,sym period,ip,sym time,ip,sym
comm,period,ip,sym time,period,ip,sym comm,event,period,ip,sym,dso comm,tid,ip,sym,symoff,dso
+pid +misc +insn +insnlen -time -event -period""".split()


@needs("ocamlopt", "perf")
class Fields(unittest.TestCase):
    def check(self, *record_flags):
        folder = scratch()
        write(folder, "prog.ml", PROGRAM)
        run("ocamlopt", "-g", "prog.ml", "-o", "prog", cwd=folder)
        record = "perf record -N -o perf.data -e cpu-clock -c 1000000".split()
        run(*record, *record_flags, "./prog", cwd=folder)

        def script(*flags):
            return run("perf", "script", "-i", "perf.data", *flags, cwd=folder).stdout.decode()

        tops = script("-F", "ip,sym", "--hide-call-graph").splitlines()
        hot = sum("fib" in line for line in tops)
        self.assertGreater(hot, 50)
        for fields in FIELDS:
            with self.subTest(fields):
                text = script("-F", fields)
                self.assertNotRegex(mlfilt(text, "--no-location"), r"fib_\d")
                first, *_ = rows = json.loads(mlfilt(text, "--merge", "--to=json"))["rows"]
                shown = {"comm", "period"} if fields[0] in "+-" else set(fields.split(","))
                period = 1000000 if "period" in shown and fields != "-period" else 1
                self.assertEqual(first["name"], "Prog.fib")
                self.assertEqual(first["command"], "prog" if "comm" in shown else None)
                _, samples, weight = first["counters"].values()
                self.assertEqual((samples, weight), (hot, hot * period))
                self.assertEqual(sum(list(row["counters"].values())[1] for row in rows), len(tops))

    def test_one_line_a_sample(self):
        self.check()

    def test_call_chains(self):
        self.check("-g", *PERMITTED_FRAMES)


class Lines(unittest.TestCase):
    def test_a_header_is_not_a_frame(self):
        self.assertEqual(mlfilt(sample(40000000, "f", "g"), "--to=folded"), "prog;g;f 40000000\n")

    def test_headers_of_one_length_are_still_each_read(self):
        text = sample(1, "f") + sample(20, "f") + sample(300, "f", command="gorp")
        text += sample(4000, "f", event="cycled") + sample(50000, "f")
        self.assertEqual(stacks(mlfilt(text, "--to=folded")), {"prog;f": 50021, "gorp;f": 300})

    def test_indented_call_chains_count_the_same(self):
        text = sample(1, "f", "g") + sample(20, "h", "g")
        for margin in "\t", "    ", "> ":
            pasted = re.sub(r"(?m)^(?=.|\n)", margin, text)
            self.assertEqual(mlfilt(pasted, "--to=json"), mlfilt(text, "--to=json"), margin)

    def test_records_without_a_frame_are_reported(self):
        text = sample(1, "f") + "prog 15370   993.000000: sched:sched_switch: prev_pid=1\n"
        self.assertRegex(run(MLFILT, "--merge", stdin=text).stderr, b"1 record.*left out")

    def test_names_survive_more_symbols_and_images_than_the_cache_holds(self):
        frames = [(n % 350_000, f"/bin/p{n // 20 % 17_000}") for n in range(400_000)]
        text = "".join(f"\t{n:16x} L_{n}+0x8 ({image})\n" for n, image in frames)
        named = mlfilt(text, "-m", map_file("/L_(\\d+)/\tf$1x\n"))
        self.assertTrue(named == re.sub(r"L_(\d+)", r"f\1x", text))

    def test_names_and_stamps_resume_after_a_long_run_of_c(self):
        text = sample(1, "memcpy", "main") * 2000 + sample(1, "camlA__f_7", "A.g_8", "A.type.9")
        named = text.replace("camlA__f", "A.f").replace("A.type.9", "A.type__9")
        self.assertTrue(mlfilt(text * 3) == named * 3)
