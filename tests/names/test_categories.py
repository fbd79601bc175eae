"""The categories of symbols that a name alone does not settle."""

import re
import shutil
import unittest

from ocaml_programs import compile_ocaml, map_of, symbol_addresses
from support import mlfilt, needs, run, scratch, write


def category(symbol, beside, *flags, layout="    {}%  prog  prog  [.] {}\n"):
    """Of SYMBOL, in a report that has the symbol BESIDE too."""
    report = layout.format("90.00", symbol) + layout.format("10.00", beside)
    merged = mlfilt(report, "--merge=category", *flags)
    return re.search(r"(?m)(?:90|100)\.00.*(?:\[\.\]|prog) +(.*?) *$", merged)[1]


class Rules(unittest.TestCase):
    def test_domains_that_wait(self):
        for symbol in ("stw_api_barrier", "handle_incoming", "caml_try_run_on_all_domains_async"):
            self.assertEqual(category(symbol, "camlA.f_1"), "domain sync")
        self.assertEqual(category("stw_cycle_all_domains", "camlA.f_1"), "major GC")

    def test_comparing_strings(self):
        for symbol in ("caml_string_compare", "caml_string_equal", "caml_bytes_lessthan"):
            self.assertEqual(category(symbol, "camlA__f_1"), "compare and hash")

    def test_a_users_c_that_is_named_like_mltons_old_collector(self):
        for symbol in ("mark", "forward", "forward_pass"):
            self.assertEqual(category(symbol, "L_12"), "other C code")
        self.assertEqual(category("forwardObjptr", "L_12"), "GC")

    def test_where_it_may_be_that_collector(self):
        report = "samples  %        image name  symbol name\n"
        report += "90       90.0000  prog        forward\n10       10.0000  prog        L_12\n"
        self.assertRegex(mlfilt(report, "--merge=category"), r"90\.0000 +prog +GC")
        recent = write(scratch(), "m", "#!mlfilt-map 1\n#!image prog\n#!build-id 12\nL_12\tf\n")
        merged = mlfilt(report, "--merge=category", "-m", recent)
        self.assertRegex(merged, r"90\.0000 +prog +other C code")


@needs("ocamlopt", "strip", "nm")
class Stripped(unittest.TestCase):
    def test_static_functions_have_their_bounds_and_their_callers_categories(self):
        program = compile_ocaml({"u.ml": "let same a b = a = b"}, "-g")
        whole, addresses = map_of(program), symbol_addresses(program)
        run("strip", program)
        entries = map_of(program)
        at = {e.attributes["at"]: e for e in entries.values() if "at" in e.attributes}
        expected = {"sweep_slice": "major GC", "do_compare_val": "compare and hash"}
        if not expected.keys() <= addresses.keys():
            self.skipTest("needs the runtime of OCaml 4")
        for symbol, right in expected.items():
            entry = at[f"{addresses[symbol]:x}"]
            self.assertEqual(entry.attributes["size"], whole[symbol].attributes["size"])
            inside = [f"0x{addresses[symbol] + n:016x}" for n in (1, 9)]
            self.assertEqual(category(*inside, "-e", program), right)
        last = max((s for s in addresses if re.match("caml[A-Z].*code_end", s)), key=addresses.get)
        self.assertEqual(category(last, "camlU__same_81", "-e", program), "runtime")

    @needs("perf", "ocamlopt.opt")
    def test_little_of_a_profile_of_the_compiler_is_unknown(self):
        compiler, folder = shutil.which("ocamlopt.opt"), scratch()
        text = "".join(f"let f{n} x = List.map (fun y -> (x, y, {n})) [ x ]\n" for n in range(500))
        write(folder, "big.ml", text)
        record = ["perf", "record", "-N", "-o", "perf.data", "-e", "cpu-clock:u"]
        run(*record, "--no-inherit", compiler, "-c", "big.ml", cwd=folder)
        command = ["perf", "report", "--stdio", "-i", "perf.data", "--sort", "dso,sym"]
        report = run(*command, cwd=folder).stdout.decode()
        merged = mlfilt(report, "-e", compiler, "--merge=category")
        rows = re.findall(r"(?m)^ +([\d.]+)%.* \[\.\] (.*?) *$", merged)
        shares = {name: float(share) for share, name in rows}
        self.assertGreater(shares["major GC"], 1)
        self.assertLess(shares.get("unknown", 0), 3)
