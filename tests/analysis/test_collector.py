"""A sample's category comes from its stack, and the collector's share is the runtime's own."""

import re
import shutil
import unittest
from pathlib import Path

from mlton_support import mlton_map
from record_support import needs_mlrecord
from report_support import MS, Build, figures, report_of
from support import BUILD, DATA, MLANNOTATE, mlfilt, run, scratch

SHOP = Build()
SLICE = "main;reprice;caml_call_gc;caml_major_collection_slice"
COLLECTOR = ("GC", "minor GC", "major GC", "GC compaction")


def categories(stacks: dict[str, int], *options: str) -> dict[str, int]:
    rows = figures(SHOP.report(stacks, "--by=category", *options), "self")
    return {name: own for name, (own,) in rows.items() if own}


class ByStack(unittest.TestCase):
    def test_each_stack_has_its_category(self) -> None:
        for stack, category in {
            "main;reprice;memmove": "C library",
            "main;reprice;caml_call_gc;memmove": "GC",
            f"{SLICE};memmove;do_user_addr_fault": "major GC",
            f"{SLICE};[unknown]": "major GC",
            f"{SLICE};caml_scan_stack": "major GC",
            f"{SLICE};minor;caml_alloc_shr": "minor GC",
            "main;caml_empty_minor_heap;caml_do_local_roots;caml_scan_stack": "minor GC",
            f"{SLICE};caml_compact_heap_maybe;caml_finish_major_cycle;gc": "GC compaction",
            "main;caml_alloc_shr;expand_heap;caml_make_free_blocks": "allocation",
            f"{SLICE};caml_try_run_on_all_domains;caml_gc_log": "domain sync",
            "main;caml_compact_heap;caml_plat_spin_wait;nanosleep": "domain sync",
            f"{SLICE};caml_callback_exn;even": "program",
            f"{SLICE};caml_callback_exn;even;compare": "compare and hash",
        }.items():
            with self.subTest(stack):
                self.assertEqual(categories({stack: 1}), {category: 1})

    def test_every_view_has_the_same_split(self) -> None:
        stacks = {f"{SLICE};memmove": 30, "main;even;memmove": 10, "main;caml_compact_heap;gc": 17, "main;odd": 43}
        text = SHOP.text(stacks, "--by=category")
        self.assertIn("mine 43.0%   GC 47.0% (major 30.0%, compaction 17.0%)   C library 10.0%\n", text)
        self.assertEqual(re.findall(r"^.{9} *([\d.]+)% +[\d.]+%  \w", text, re.M), ["43.0", "30.0", "17.0", "10.0"])
        self.assertEqual(figures(SHOP.report(stacks, "--by=module"), "self")["<C library>"], (10,))
        source = run(MLANNOTATE, "-m", SHOP.map, stdin=SHOP.script(stacks), cwd=SHOP.folder).stdout.decode()
        self.assertRegex(source, r"major GC: total 30.00% .*\n +30 +30.00% +memmove\n")
        self.assertRegex(source, r"C library: total 10.00% .*\n +10 +10.00% +memmove\n")

    def test_the_heading_names_every_category_of_a_hundredth(self) -> None:
        leaves = "gc compare memmove caml_modify caml_alloc caml_apply2 ml_z_add caml_format_int iter".split()
        heading = SHOP.text({f"main;{leaf}": 1 for leaf in leaves}).splitlines()[1]
        self.assertEqual(heading.count("11.1%"), len(leaves) + 1, heading)  # The collector's part too.

    def test_what_was_not_sampled_is_nobodys(self) -> None:
        stacks = {"main;even": 2, "[not sampled]": 8}
        for options in [], ["--mine=."]:
            rows = {row["name"]: row for row in SHOP.report(stacks, *options)["rows"]}
            self.assertEqual(set(rows), {"Shop.entry", "Shop.even", "[not sampled]"})
            self.assertEqual(rows["[not sampled]"]["charged_by_category"], {"not sampled": 8 * MS})
            self.assertFalse(rows["[not sampled]"]["mine"])
        self.assertEqual(categories(stacks), {"program": 2, "not sampled": 8})
        self.assertNotIn("stacks", SHOP.text(stacks))

    def test_glibcs_own_long_arithmetic_is_no_bignum(self) -> None:
        table = "# Overhead  Shared Object  Symbol\n# ........  .............  ......\n"
        for image, symbol, category in (
            ("libc.so.6", "__mpn_lshift", "C library"),
            ("static", "__mpn_lshift", "C library"),
            ("static", "__gmpn_lshift", "bignums"),
        ):
            self.assertIn(category, mlfilt(f"{table}   100.00%  {image:13}  [.] {symbol}\n", "--merge=category"))


class AgainstTheRuntime(unittest.TestCase):
    def check(self, folder: Path, command: list[str], account: str, about: int) -> None:
        """ACCOUNT finds the runtime's percentage in the program's output."""
        done = run(BUILD / "mlrecord", "-F", "4000", *command, cwd=folder)
        (truth,) = map(float, re.findall(account, (done.stdout + done.stderr).decode(), re.M))
        report = report_of("ml.pprof", "--by=category", cwd=folder)
        ours = sum(row["self"] for row in report["rows"] if row["name"] in COLLECTOR)
        self.assertAlmostEqual(100 * ours / report["total"], truth, delta=3)
        self.assertTrue(about / 3 < truth < about * 3, truth)

    @needs_mlrecord("mlton")
    def test_mltons_summary(self) -> None:
        folder = scratch()
        shutil.copy(DATA / "live/collector.sml", folder)
        mlton_map(folder, "collector.sml")
        for about, work in (10, 5000), (30, 1100), (60, 130):
            command = f"./collector @MLton gc-summary fixed-heap 24m -- {work}".split()
            self.check(folder, command, r"total GC time: .*\(([\d.]+)%\)", about)

    @needs_mlrecord("ocamlopt5")
    def test_ocamls_runtime_events(self) -> None:
        folder = scratch()
        shutil.copy(DATA / "live/collector.ml", folder)
        libraries = "-I +unix -I +runtime_events unix.cmxa runtime_events.cmxa".split()
        run("ocamlopt5", "-g", *libraries, "collector.ml", "-o", "collector", cwd=folder)
        for about, work in (10, 55000), (30, 13000), (60, 2800):
            self.check(folder, ["./collector", str(work)], r"^([\d.]+)$", about)
