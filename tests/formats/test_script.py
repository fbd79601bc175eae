"""perf script with each choice of fields, from a live recording."""

import json
import re
import unittest

from support import MLANNOTATE, MLFILT, PERMITTED_FRAMES, mlfilt, needs, run, scratch, write
from test_export import sample, stacks
from test_merge import map_file
from test_streaming import filter_in_pieces

PROGRAM = """\
let rec fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)
let () = while Sys.time () < 0.2 do ignore (Sys.opaque_identity (fib 25)) done
"""
FIELDS = """ip,sym comm,ip,sym pid,ip,sym event,ip,sym comm,event,ip,sym period,ip,sym time,ip,sym
comm,period,ip,sym time,period,ip,sym comm,event,period,ip,sym,dso comm,tid,ip,sym,symoff,dso
+pid +misc +insn +insnlen +srcline -time -event -period comm,tid,misc,period,event,ip,sym
comm,tid,period,event,ip,sym,dso,insn""".split()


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


def frame(symbol, image="/bin/prog", address=0x4052DC):
    return f"\t{address:16x} {symbol} ({image})\n"


class Headers(unittest.TestCase):
    """Each is laid out as perf's builtin-script.c prints it."""

    def test_the_command_and_period_are_found_among_any_fields(self):
        for command, fields in (
            ("my 2 prog 7", " 29693 [001]  2760.182133: "),
            ("worker 7", "  2760.182133: "),
            ("worker 7", " "),
            ("a: b", " 29693/29693 [001] U     "),
            ("prog", " U     "),
            ("prog [1]", "   29693 2026-01-31 09:30:00.310986  2760.182133123: "),
            ("prog", " 29693 2026-01-31 09:30:00.310986 "),
            ("4107", "    -1 [000] "),
        ):
            for guest in "", "VM: 1234 VCPU:001 ":
                for more in "", f"{0:16x}", f"{0x7FFC10:16x} [unknown] ([stack])", " /a.slice":
                    rest = f"{fields}{5000:10} cycles:u: {more}"
                    flat = f"{guest}{command:>16}{rest} {frame('f+0x1')[1:-1]} insn: 83 f8\n"
                    chain = f"{guest}{command}{rest}\n{frame('f+0x1')}\n"
                    for text in flat, chain:
                        with self.subTest(text):
                            folded = mlfilt(text * 2, "--to=folded")
                            name = re.sub(r" (\d)$", r":\1", command)
                            self.assertEqual(folded, f"{name};f 10000\n")

    def test_a_data_address_is_no_period(self):
        header = f"prog 29693 {5000:10} {7100:16}"
        for text in f"{header} {0x4052DC:16x} f\n", f"{header}\n{frame('f')}":
            self.assertEqual(mlfilt(text, "--to=folded"), "prog;f 5000\n")

    def test_the_kinds_of_core_of_a_hybrid_cpu_are_folded_together(self):
        text = sample(1, "f", event="cpu_atom/cycles/") + sample(20, "f", event="cpu_core/cycles/")
        text += sample(300, "f", event="cpu_core/instructions/")
        self.assertEqual(mlfilt(text, "--to=folded"), "prog;f 21\n")
        self.assertEqual(mlfilt(text, "--to=folded", "--event=cpu_atom/cycles/"), "prog;f 1\n")


class Frames(unittest.TestCase):
    HEADER = sample(1).splitlines(True)[0]

    def test_a_blank_symbol_is_unknown(self):
        for blank in frame(""), frame("+0x10"), frame("", "/bin/prog+0x52dc"):
            text = self.HEADER + blank + frame("main+0x1")
            self.assertEqual(mlfilt(text, "--to=folded"), "prog;main;[unknown] 1\n")
            self.assertEqual(mlfilt(text), text)
        flat = f"{self.HEADER[:-1]} {frame('')[1:]}"
        self.assertEqual(mlfilt(flat, "--to=folded"), "prog;[unknown] 1\n")

    def test_an_image_needs_no_path(self):
        text = self.HEADER + frame("bpf_prog_1_f", "bpf_prog_1_f") + frame("[unknown]", "vmlinux")
        self.assertEqual(mlfilt(text + frame("g"), "--to=folded"), "prog;g;[unknown];bpf_prog_1_f 1\n")

    def test_an_inlined_frame_is_in_the_image_of_the_frame_around_it(self):
        maps = [w for name in "ab" for w in ("-m", map_file(f"#!image {name}\nL_1\tof_{name}\n"))]
        for inlined in frame("L_1+0x1", "inlined"), f"\t{0x4052DC:16x} L_1+0x1\n  x.c:5 (inlined)\n":
            text = "".join(self.HEADER + inlined * 2 + frame("f+0x1", f"/{i}") + "\n" for i in "ab")
            expected = {"prog;f;of_a;of_a": 1, "prog;f;of_b;of_b": 1}
            self.assertEqual(stacks(mlfilt(text, *maps, "--to=folded")), expected)
            named = text.replace("L_1", "of_a", 2).replace("L_1", "of_b")
            self.assertEqual(mlfilt(text, *maps), named)
            self.assertEqual(filter_in_pieces(text.encode().splitlines(True), *maps), named.encode())
            rows = json.loads(mlfilt(text, *maps, "--to=json"))["rows"]
            self.assertEqual([(row["name"], row["image"]) for row in rows], [("f", "a"), ("f", "b")])
            # The next frame is a caller if it has another address, and so may be of any image.
            alone = self.HEADER + inlined + frame("f+0x1", "/a", 0x1000) + inlined
            self.assertEqual(mlfilt(alone, *maps), alone)

    def test_deferred_call_chains_are_joined_by_their_cookies(self):
        def start(cookie, *kernel):
            frames = [frame(f"{name}+0x1", "[kernel.kallsyms]", 2**64 - 9) for name in kernel]
            return self.HEADER + "".join(frames) + frame("(cookie)", "[unknown]", cookie) + "\n"

        def rest(cookie, *user):
            header = f"prog 15370   993.000000: DEFERRED CALLCHAIN [cookie: {cookie:x}]\n"
            return header + "".join(frame(f"{name}+0x1") for name in user) + "\n"

        text = start(0xB1, "copy", "sys") + start(0xB2) + start(0xB1, "sys") + rest(0xB2, "g", "main")
        text += rest(0xB1, "read", "main") + start(0xB3, "lost") + rest(0xB4, "unasked")
        expected = {"prog;main;read;sys;copy": 1, "prog;main;read;sys": 1, "prog;main;g": 1}
        self.assertEqual(stacks(mlfilt(text, "--to=folded")), {**expected, "prog;lost": 1})
        rows = json.loads(mlfilt(text, "--to=json"))["rows"]
        self.assertEqual(sorted(row["name"] for row in rows), ["copy", "g", "lost", "sys"])
        self.assertEqual(json.loads(run(MLANNOTATE, "--to=json", stdin=text).stdout)["counts"], [4])

    def test_colour_within_a_symbol_or_an_image_changes_nothing(self):
        names = "-m", map_file("#!image prog\nL_62\tcool\nL_624\tfire\n")
        for text in sample(5, "L_624", "L_624"), "main;L_624 5\n", "call L_624\n":
            for match in "L_62", "624", "prog", "5", "+":
                coloured = text.replace(match, f"\033[01;31m\033[K{match}\033[m\033[K")
                plain = re.sub("\033\\[[0-9;]*[mK]", "", mlfilt(coloured, *names))
                self.assertEqual(plain, mlfilt(text, *names))
                if "call" not in text:
                    folded = (mlfilt(t, *names, "--to=folded") for t in (text, coloured))
                    self.assertEqual(*folded)
