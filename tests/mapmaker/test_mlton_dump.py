"""mlmap on recorded and made-up MLton programs and dumps.  No compiler is needed."""

import random
import re
import sys
import unittest

from mlton_support import (
    SAMPLES,
    assemble,
    map_of,
    program_of,
    recorded_program,
    refusal,
    sample,
    shares,
)
from support import MLMAP, SANITIZED, SOURCE, mlfilt, run, scratch, write

HEAD = "(* MLton 20241230 *)\n\nFunctions:\n"
BASIS = "$(SML_LIB)/basis/list.sml: 7"
CODE = "x_1: Word32 = Word32_add (x_2, x_3)"


def function(name, start, **blocks):
    """A function of a dump.  A block is its statements, with ";" between them."""
    text = f"fun {name} (): {{returns = None, raises = None}} = {start} ()\n"
    for label, statements in blocks.items():
        text += f"  block {label} () Jump = \n"
        text += "".join(f"    {statement.strip()}\n" for statement in statements.split(";"))
    return text


def one_block(statements):
    """The entry for a function's only block."""
    dump = HEAD + function("f_0", "L_1", L_1=statements + "; return ()")
    return map_of(program_of("*f_0=L_1", dump))["L_1"]


class BinaryAlone(unittest.TestCase):
    def test_each_label_gets_the_function_before_it(self):
        entries, rows = map_of(recorded_program()), sample("prog.symbols").splitlines()
        labels = [row.split() for row in rows if re.search(r" NOTYPE \w+ \w+_\d+$", row)]
        starts = {int(row[0], 16): row[4] for row in labels if row[3] == "GLOBAL"}
        self.assertGreater(len(labels), 1000)
        for address, *_, label in labels:
            holder = starts[max(start for start in starts if start <= int(address, 16))]
            self.assertEqual(entries[label].name, entries[holder].name, label)
        self.assertEqual(entries["L_959"].name, "insert")
        self.assertEqual(entries["Thread_returnToC"].name, "Thread_returnToC")

    def test_spelled_names_are_turned_back_unless_in_doubt(self):
        layout = "*sizePrime_0=L_1 *LtPlusGt_0=L_2 *isPrime_0=L_3 *x_263=L_4 *go_1=L_5 *go_2=L_6"
        entries = map_of(program_of(layout))
        names = [entries[f"L_{n}"].name for n in range(1, 7)]
        self.assertEqual(names, ["size'", "<+>", "isPrime", "x_263", "go", "go"])
        self.assertNotEqual(entries["L_5"].attributes["stamp"], entries["L_6"].attributes["stamp"])

    def test_it_says_which_flags_give_more(self):
        said = run(MLMAP, program_of("*f_0=L_1")).stderr
        self.assertIn(b"-profile drop -keep-pass implementProfiling", said)
        self.assertEqual(run(MLMAP, recorded_program(sample("prog.rssa"))).stderr, b"")

    def test_a_label_gives_way_to_a_c_function_of_its_name(self):
        program = program_of("*f_0=L_1 step_1")
        write(program.parent, "c.s", ".text\n.type step_1, %function\nstep_1: .byte 0\n")
        run("cc", "-nostdlib", "-static", "-o", "prog", "prog.s", "c.s", cwd=program.parent)
        self.assertEqual(mlfilt("", "-e", program, "L_1", "step_1").split(), ["f", "step_1"])

    def test_a_program_without_labels_is_refused(self):
        self.assertIn("has no labels", refusal(assemble("MLton_jumpToSML:")))


class OddPlaces(unittest.TestCase):
    def test_a_callers_folder_may_look_like_a_comment(self):
        dump = HEAD + function(
            "f_0", "L_1", L_1=f"Enter f b.sml: 1; Enter g a.sml: 2; {CODE}; return ()"
        )
        program = program_of("*f_0=L_1", dump.replace("b.sml", "no # 1/b.sml"))
        stacks = mlfilt("main;L_1 5\n", "-e", program, "--to=folded")
        self.assertRegex(stacks, r"1/b\.sml:1\];g \[a\.sml:2\] 5\n")

    def test_a_files_name_may_end_like_a_line(self):
        dump = HEAD + function("f_0", "L_1", L_1=f"Enter f a.sml: 2; {CODE}; return ()")
        program = program_of("*f_0=L_1", dump.replace("a.sml", "a:7:8"))
        self.assertEqual(mlfilt("L_1\n", "-e", program), "f [a:7:8:2]\n")


class Recorded(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.dump = sample("prog.rssa")
        cls.program = recorded_program(cls.dump)
        cls.map = run(MLMAP, cls.program).stdout

    def mlmap_with(self, dump, **keywords):
        return run(MLMAP, "--rssa", write(scratch(), "d", dump), self.program, **keywords)

    def test_the_profile_merges_to_source_functions(self):
        report = (SAMPLES / "perf-report.txt").read_text()
        self.assertNotRegex(mlfilt(report, "-e", self.program), r"\] (L|loop|x)_\d+")
        merged = mlfilt(report, "-e", self.program, "--merge")
        for text in "SetFn.insert [set.sml:5]", "collatz.loop [prog.sml:12]", "<+> [prog.sml:7]":
            self.assertEqual(merged.count(text), 1, text)
        # The shares of the program's own samples, as a separate script summed them.
        found = shares(merged)
        for name, share in {"SetFn.insert": 29, "collatz.loop": 22, "fib": 20, "<+>": 4}.items():
            self.assertAlmostEqual(100 * found[name] / sum(found.values()), share, delta=2)

    def test_inlining_and_renumbered_functions(self):
        entries = map_of(self.program)
        self.assertEqual(entries["fib_0"][:3], ("fib", "prog.sml:4", ()))
        self.assertEqual(entries["sizePrime_0"][:2], ("SetFn.size'", "set.sml:12"))
        chains = {entry.callers for entry in entries.values() if entry.name == "collatz.loop"}
        self.assertEqual({(chain[0], chain[-1]) for chain in chains}, {("<main>", "collatz")})

    def test_a_dump_as_it_may_be_saved_gives_the_same_map(self):
        for dump in (
            self.dump.replace("\n", "\r\n"),
            "\ufeff" + re.sub(r" +\n", "\n", self.dump).rstrip(),
            self.dump.replace("\n  block ", "\n  "),
        ):
            self.assertEqual(self.mlmap_with(dump).stdout, self.map)
        self.assertEqual(run(MLMAP, "--rssa", "-", self.program, stdin=self.dump).stdout, self.map)

    def test_a_dump_with_shifted_numbers_is_refused(self):
        for shift in 1, 2, 50:
            dump = re.sub(r"\bL_(\d+)", lambda found: f"L_{int(found[1]) + shift}", self.dump)
            self.assertIn("not from the compile", refusal(recorded_program(dump)))

    def test_a_refusal_keeps_the_old_map(self):
        old = write(scratch(), "prog.map", "old")
        wrong = write(scratch(), "wrong", sample("excerpt-20210117.rssa"))
        self.assertIn(f"{wrong}: this dump", refusal(self.program, "--rssa", wrong, "-o", old))
        self.assertEqual([path.read_text() for path in old.parent.iterdir()], ["old"])

    def test_a_dump_cut_anywhere_is_refused(self):
        chance = random.Random(1)
        cuts = [0, 10, len(self.dump) - 5, self.dump.rindex("\nfun "), self.dump.rindex("  block")]
        cuts += [chance.randrange(len(self.dump)) for _ in range(20)]
        cuts += [self.dump.rfind("\n", 0, cut) + 1 for cut in cuts]
        for cut in cuts:
            done = self.mlmap_with(self.dump[:cut], status=1)
            self.assertRegex(done.stderr, rb"cut short", cut)

    def test_other_files_are_named_for_what_they_lack(self):
        bare = re.sub(r"    (Enter|Leave) .*\n", "", self.dump)
        self.assertIn(b"no source positions", self.mlmap_with(bare, status=1).stderr)
        self.assertIn(b"d:1: this is not a dump", self.mlmap_with("val x = 1\n", status=1).stderr)
        self.assertIn("No such file", refusal(self.program, "--rssa", "missing"))

    def test_the_layout_of_20210117(self):
        dump, layout, expected = sample("excerpt-20210117.rssa"), "", {}
        entries = ["fib_0", "sizePrime_0", "sizePrime_1", "LtPlusGt_0"]
        sources = [
            ("fib", "prog.sml:4"),
            *2 * [("SetFn.size'", "set.sml:12")],
            ("<+>", "prog.sml:7"),
        ]
        for entry, source, text in zip(entries, sources, dump.split("\nfun ")[1:]):
            labels = re.findall(r"^  (\w+) \(", text, re.M)
            layout += f" *{entry} " + " ".join(labels)
            expected.update(dict.fromkeys([entry, *labels], source))
        found = map_of(program_of(layout, dump))
        self.assertGreater(len(expected), 40)
        self.assertEqual({label: found[label][:2] for label in expected}, expected)

    def test_the_benchmarks_input(self):
        sys.path.append(str(SOURCE / "bench"))
        import mlton_dump

        places = {entry[:2] for entry in map_of(mlton_dump.make(scratch(), 1)).values()}
        self.assertLessEqual({("fib", "prog0000.sml:4"), ("fib", "prog0001.sml:4")}, places)


class Attribution(unittest.TestCase):
    def test_the_owner_of_most_statements_gets_a_block(self):
        f, g = "f a.sml: 1", "g a.sml: 2"
        entry = one_block(f"Enter {f}; Enter {g}; {CODE}; {CODE}; Leave {g}")
        self.assertEqual(entry[:3], ("g", "a.sml:2", ("f",)))
        entry = one_block(f"Enter {f}; {CODE}; Enter {g}; {CODE}; Leave {g}")
        self.assertEqual(entry[:3], ("f", "a.sml:1", ()))

    def test_the_basis_is_charged_to_the_nearest_frame_of_the_users(self):
        self.assertEqual(one_block(f"Enter f a.sml: 1; Enter List.app {BASIS}").name, "f")
        entry = one_block(f"Enter f a.sml: 1; Enter List.app {BASIS}; Enter f.fn a.sml: 2")
        self.assertEqual((entry.name, entry.callers), ("f.fn", ("f", "List.app")))
        self.assertEqual(one_block(f"Enter List.app {BASIS}; Enter not {BASIS}").name, "List.app")

    def test_after_a_tail_call_the_compiled_function_stays_beneath(self):
        left = "Enter f a.sml: 1; Leave f a.sml: 1"
        self.assertEqual(one_block(f"{left}; Enter List.app {BASIS}")[:3], ("f", "a.sml:1", ()))
        self.assertEqual(one_block(f"{left}; Enter g a.sml: 2")[:3], ("g", "a.sml:2", ("f",)))
        self.assertEqual(one_block(f"{left}; Enter f a.sml: 1").callers, ())

    def test_names_and_files(self):
        for text, expected in {
            "_res_F._res_G.go my dir/a b.sml: 70000": ("F.G.go", "my dir/a b.sml:70000"),
            "<+> a.sml: 1": ("<+>", "a.sml:1"),
            "S.<> a: 2.sml: 1": ("S.<>", "a: 2.sml:1"),
            "f size=10/a.sml: 1": ("f", "./size=10/a.sml:1"),
            "<main>": ("<main>", None),
            "f <bogus>: ~1": ("f", None),
        }.items():
            self.assertEqual(one_block(f"Enter {text}")[:2], expected)

    def test_what_would_not_read_as_a_name_in_a_map_is_refused(self):
        for text in "a.sml:7", "in=3 a.sml: 1", "_res_ a.sml: 1":
            dump = HEAD + function("f_0", "L_1", L_1=f"Enter {text}; return ()")
            self.assertIn(":6: expected 'Enter NAME", refusal(program_of("*f_0=L_1", dump)))

    def test_a_branch_gives_its_line_to_its_function(self):
        branches = "Enter f.<case x> a b.sml: 2; Enter f.<case <> (a,  ...> a b.sml: 3"
        entry = one_block(f"Enter f a b.sml: 1; {branches}")
        self.assertEqual((*entry[:3], entry.attributes["defined"]), ("f", "a b.sml:3", (), "1"))
        self.assertEqual(one_block(f"Enter f a b.sml: 1; {branches}; Enter g c: 9").callers, ("f",))

    def test_the_stack_follows_every_kind_of_jump_and_no_variable(self):
        blocks = {
            "L_6": "raise ()",
            "L_5": "return ()",
            "L_4": "f_0 (loop_1) NonTail {cont = L_5,;handler = Handle L_6}",
            "L_3": "CCall {args = (loop_1), return = Some L_4}",
            "L_2": "Leave g a.sml: 2; loop_1 ()",
            "loop_1": "return ()",
            "L_1": "Enter f a.sml: 1; Enter g a.sml: 2;"
            "switch {test = loop_1, default = Some L_2, cases = ((0x0:w32, L_3))}",
        }
        dump = HEAD + function("f_0", "L_1", **blocks).replace("    handler", "         handler")
        entries = map_of(program_of("*f_0 " + " ".join(blocks), dump))
        self.assertEqual("".join(entries[label].name for label in blocks), "gggggfg")

    def test_aliases_later_labels_and_renumbered_blocks(self):
        blocks = {
            "L_1": "Enter f a.sml: 1; L_2 ()",
            "L_2": f"Enter g a.sml: 2; {CODE}; Leave g a.sml: 2; Enter h a.sml: 3; go'_7 ()",
            "go'_7": "return ()",
        }
        dump = HEAD + function("f_0", "L_1", **blocks) + function("k_0", "L_3", L_3="return ()")
        entries = map_of(program_of("*f_0 L_90=L_1=L_2 L_91 goPrime_0 *k_0 L_92 L_3", dump))
        labels = "f_0 L_90 L_1 L_2 L_91 goPrime_0 L_92 L_3".split()
        self.assertEqual("".join(entries[label].name for label in labels), "fgggghkk")

    def test_sources_are_found_from_the_dumps_folder(self):
        program = program_of(
            "*f_0=L_1", HEAD + function("f_0", "L_1", L_1="Enter f a: 1; raise ()")
        )
        self.assertIn(b"#!source 1\ta\n", run(MLMAP, program).stdout)
        folder = write(program.parent, "a", "").parent.resolve()
        self.assertIn(f"#!source 1\ta\t{folder}\n".encode(), run(MLMAP, program).stdout)


class Limits(unittest.TestCase):
    def refusal_of(self, statements):
        return refusal(program_of("*f_0=L_1", HEAD + function("f_0", "L_1", L_1=statements)))

    def test_inlining(self):
        self.assertEqual(len(one_block(";".join(1000 * ["Enter f a: 1"])).callers), 999)
        self.assertIn("inlining limit", self.refusal_of(2000 * "Enter f a: 1;" + "return ()"))

    def test_names(self):
        self.assertIn(":6: a name is longer than", self.refusal_of("Enter " + 20000 * "f"))
        self.assertIn("symbol limit", self.refusal_of(20000 * "f" + "_1 ()"))

    def test_lines_and_statements(self):
        self.assertIn(":6: line is longer than the line limit", self.refusal_of(9_000_000 * "x"))
        start = HEAD + function("f_0", "L_1", L_1="switch {")
        dump = start + 9000 * (10 * " " + 1000 * "x" + "\n")
        self.assertIn("statement is longer than the line limit", refusal(program_of("*f_0", dump)))

    @unittest.skipIf(SANITIZED, "the sanitizers cannot run under ulimit -v")
    def test_an_endless_dump(self):
        start = write(scratch(), "start", HEAD + function("f_0", "L_1", L_1="x"))
        script = 'ulimit -v 6000000; { cat "$1"; yes "    Leave f"; } | "$2" --rssa - "$3"'
        done = run("sh", "-c", script, "sh", start, MLMAP, program_of("*f_0"), status=1)
        self.assertIn(b"dump limit", done.stderr)
