"""Faults that users of other symbol filters have met."""

import json
import re
import unittest

from support import MLFILT, mlfilt, run, scratch, write
from test_limits import doubling_type, limited
from test_streaming import Conversation, filter_in_pieces


def perf_table(*rows, width=24):
    lines = [
        f"# Overhead  {'Symbol':{width}}  Shared Object",
        f"# ........  {'.' * width}  .............",
    ]
    lines += [f"{share:9.2f}%  {'[.] ' + name:{width}}  app" for share, name in rows]
    return "\n".join(lines) + "\n"


def sample(period, frame, command="app"):
    return f"{command} 4242 1.5: {period} cpu-clock: \n\t{'4a10':>16} {frame}\n\n"


def merged(text):
    rows = json.loads(mlfilt(text, "--merge", "--to=json"))["rows"]
    return {row["name"]: list(row["counters"].values()) for row in rows}


class Pitfalls(unittest.TestCase):
    def gives(self, text, wanted, *flags, **options):
        self.assertEqual(mlfilt(text, *flags, **options), wanted)

    def stays(self, text):
        self.gives(text, text)

    def test_01_output_is_not_held_back_in_a_pipe(self):
        with Conversation() as pipe:
            self.assertEqual(pipe.say(b"camlLoom__spin_81\n"), b"Loom.spin\n")

    def test_02_symbols_inside_a_line(self):
        self.gives("4a10 camlLoom__spin_81+0x1f (/bin/app)\n", "4a10 Loom.spin+0x1f (/bin/app)\n")
        samples = (sample(1, f"camlLoom__spin_81+{at} (/bin/app)") for at in ("0x1f", "0x40"))
        self.assertEqual(merged("".join(samples)), {"Loom.spin": [100, 2, 2]})

    def test_03_linker_suffixes(self):
        for symbol, name in (
            ("camlLoom__spin_81@plt", "Loom.spin@plt"),
            ("_ZN4Loom4spinEi@@V_1.2", "Loom::spin(int)@@V_1.2"),
        ):
            self.gives(symbol, name)
            self.gives("", name + "\n", symbol)
            self.assertIn(f"[.] {name} ", mlfilt(perf_table((100, symbol), width=30)))

    def test_04_clone_suffixes(self):
        self.gives("_ZN4Loom4spinEi.isra.0.cold", "Loom::spin(int) [clone .isra.0] [clone .cold]")
        self.gives("camlLoom.cold_81", "Loom.cold")
        self.gives("see camlLoom__spin_81.", "see Loom.spin.")
        table = (
            "samples % symbol name\n5 62.5000 weft\n2 25.0000 weft.cold\n1 12.5000 weft.llvm.123\n"
        )
        self.assertEqual(merged(table), {"weft": [8, 100]})

    def test_05_semicolons_in_folded_stacks(self):
        stack = mlfilt("main;camlLoom__$2e$25$7b$3b$2e$2e$7d_81 7\n")
        self.assertEqual(stack.split(";"), ["main", "Loom..%{\uff1b..}_81 7\n"])

    def test_06_a_frame_never_ends_in_a_number(self):
        path = write(scratch(), "a.map", "L_1\tfun 12\n")
        self.gives("main;L_1 5\n", "main;fun:12 5\n", "-m", path)

    def test_07_frames_hold_nothing_that_stackcollapse_eats(self):
        path = write(scratch(), "a.map", "L_1\tLoom.weave.(fun)\tloom.ml:9\tdefined=7\n")
        symbols = ("camlLoom__$3e$3e$3d_1", "camlLoom__go$27_2", "camlLoom__$2d$3e$3e_3", "L_1")
        text = mlfilt("".join(sample(1, f"{symbol}+0x1 (/app)") for symbol in symbols), "-m", path)
        self.assertEqual(
            re.findall(r"4a10 (.*)\+0x1", text),
            ["Loom.>>=_1", "Loom.go\u2032_2", "Loom.\u2192>_3", "Loom.weave.fun [loom.ml:7]"],
        )

    def test_08_bytes_that_are_not_utf8(self):
        for locale in ("C", "C.UTF-8", "de_DE.ISO-8859-1"):
            self.gives(b"\xff camlLoom__spin_81\r\n", b"\xff Loom.spin\r\n", env={"LC_ALL": locale})
        self.assertEqual(list(merged(b"samples % symbol name\n1 100.000 a\xffb\n")), ["a\ufffdb"])

    def test_09_no_invalid_bytes_of_our_own_making(self):
        self.gives(
            "camlLoom$add_81 camlLoom$fetch_81 camlLoom__go$27_81", "Loom.add Loom.fetch Loom.go'"
        )
        self.stays("camlLoom__a$0ab_81")

    def test_10_ordinary_words(self):
        self.stays("it's a caml, camlp4 caml_alloc_shr /src/camlLoom__x_1/a.out")

    def test_11_closures_stay_distinct(self):
        table = perf_table((60, "camlLoom__fun_201"), (40, "camlLoom__fun_305"))
        self.assertEqual(merged(table), {"Loom.fun_201": [60], "Loom.fun_305": [40]})
        self.assertEqual(re.findall(r"Loom\S+", mlfilt(table)), ["Loom.fun_201", "Loom.fun_305"])

    def test_12_spaces_in_other_fields(self):
        before, after = (
            sample(1, f"{name} (/opt/my app/a.out (deleted))", "io worker 2")
            for name in ("camlLoom__spin_81", "Loom.spin_81")
        )
        self.gives(before, after)
        row = json.loads(mlfilt(before, "--to=json"))["rows"][0]
        self.assertEqual((row["command"], row["name"]), ("io worker 2", "Loom.spin"))

    def test_13_weights(self):
        text = sample(1000, "camlA__f_1+0x1 (/app)") + sample(3000, "camlA__g_2+0x1 (/app)")
        self.assertEqual(merged(text), {"A.g": [75, 1, 3000], "A.f": [25, 1, 1000]})

    def test_14_columns(self):
        rows = "60.00%  [.] {:21}app\n40.00%  [.] memcpy               libc\n"
        self.gives(rows.format("camlLoom__spin_81"), rows.format("Loom.spin"))
        path = write(scratch(), "a.map", f"L_1\t{'n' * 30}\nL_2\t\u65e5\u672c\u00e9\n")
        self.gives(rows.format("L_1"), rows.format("n" * 30 + "  "), "-m", path)
        wide = perf_table((60, "n" * 30), (40, "12345"), width=34).replace(
            "12345", "\u65e5\u672c\u00e9"
        )
        self.gives(perf_table((60, "L_1"), (40, "L_2")), wide, "-m", path)

    def test_15_colour(self):
        self.gives("\033[31mcamlLoom__spin_81\033[m", "\033[31mLoom.spin\033[m")
        paint = lambda text: text.replace("  98.93%", "\033[31m  98.93%\033[m")
        table = paint(perf_table((98.93, "camlLoom__spin_81"), (1.07, "memcpy")))
        self.gives(table, paint(perf_table((98.93, "Loom.spin"), (1.07, "memcpy"))))
        self.assertEqual(merged(table)["Loom.spin"], [98.93])

    def test_16_exponential_output(self):
        symbol = "_Z1f" + doubling_type(30)
        self.gives(symbol + " _Z1fv", symbol + " f()")

    def test_17_long_and_deep_names(self):
        symbol = "_Z1f" + "P" * 100000 + "i\n"
        self.gives(symbol + "_Z1fv\n", symbol + "f()\n")

    def test_18_nul(self):
        self.gives("a\0camlLoom__spin_81", "a\0Loom.spin")

    def test_19_buffer_edges(self):
        self.assertEqual(filter_in_pieces([b"camlLoom__s", b"pin_81\n"]), b"Loom.spin\n")
        for length in (32767, 65536, 131072):
            self.stays("x" * length + "_Z1fv")

    def test_20_no_final_newline(self):
        self.gives("camlLoom__spin_81", "Loom.spin")
        self.gives(perf_table((100, "camlLoom__spin_81"))[:-1], perf_table((100, "Loom.spin"))[:-1])

    def test_21_failed_io(self):
        self.assertIn(b"No space left", limited("mlfilt a >/dev/full", status=1).stderr)
        self.assertIn(b"Is a directory", run(MLFILT, "--input", ".", status=1).stderr)
        self.assertEqual(limited("yes | mlfilt | head -n 1").stderr, b"")

    def test_22_the_profiler_got_there_first(self):
        path = write(scratch(), "a.map", "camlW__spin_81\tW.spin\nL_12345678\tf\nL_123456789\tg\n")
        for rows in ([(60, "camlW__spi"), (40, "W.code_beg")], [(100, "L_12345678")]):
            self.gives(*[perf_table(*rows, width=14)] * 2, "-m", path)
        self.stays(perf_table((100, "W.code_begin")))
        path = write(scratch(), "a.map", "camlW__code_begin\tW.spin\n")
        self.gives(perf_table((100, "W.code_begin")), perf_table((100, "W.spin")), "-m", path)
