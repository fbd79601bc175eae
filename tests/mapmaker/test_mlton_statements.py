"""Rows within a block: on a small program written out here, and with the real compiler."""

import collections
import functools
import json
import platform
import random
import re
import shutil
import unittest

from mlton_support import DUMP_SUFFIX, SAMPLES, assemble, mlton_map, parse_map, refusal
from support import MLANNOTATE, MLMAP, mlfilt, needs, run, scratch, write

DUMP = """(* MLton 20241230 *)
Main:
fun main_0 (): {returns = None, raises = None} = L_1 ()
  block L_1 () Jump =
    Enter <main>
    Enter f a.sml: 1
    x_1: Word64 = Word64_add (x_0, 0x1:w64: Word64)
    Enter Word.* $(SML_LIB)/basis/word.sml: 7
    x_2: Word64 = WordU64_mul (x_1, x_1)
    Leave Word.* $(SML_LIB)/basis/word.sml: 7
    Enter g b.sml: 2
    x_3: Word64 = x_2
    x_4: Objptr (opt_1) = OP (Cast (x_0, Objptr (opt_1)), 8): Objptr (opt_1)
    x_5: Objptr (opt_2)
      = NormalObject {init = ({offset = 0, src = x_4},
                              {offset = 8, src = x_3}),
                      tycon = opt_2}
    SetExnStackLocal
    XW8 (x_5, x_1, 1, 0) := 0x1:w8: Word8
    Leave g b.sml: 2
    Enter f.<case true> a.sml: 5
    main_0 () NonTail {cont = L_2, handler = Dead}
  block L_2 () Cont {handler = Dead} =
    Enter h a.sml: 9
    x_6: Word32 = Word32_equal (x_1, x_2)
    switch {test = x_6, default = None, cases = ((0x0:w32, L_3), (0x1:w32, L_4))}
  block L_3 () Jump =
    Leave h a.sml: 9
    Leave f.<case true> a.sml: 5
    Enter <poly-equal>
    return ()
  block L_4 () Jump =
    Leave h a.sml: 9
    Leave f.<case true> a.sml: 5
    Leave f a.sml: 1
    return ()
"""
# Each nop is a byte.
ASSEMBLY = """MLton_jumpToSML:
	nop
.p2align 0x4
.globl main_0
main_0:
L_1:
/* Live: () */
/* begin: TW64(1): Word64 = Word64_add (TW64(0): Word64, 0x1:w64) */
/* begin prim: Word64_add */
	nop
/* end: TW64(1): Word64 = Word64_add (TW64(0): Word64, 0x1:w64) */
/* begin: TW64(2): Word64 = WordU64_mul (TW64(1): Word64, TW64(1): Word64) */
	nop
/* begin: SW64(8): Word64 = TW64(2): Word64 */
	nop
/* begin: TP(0): Objptr (opt_1) = OP (Cast (TP(1): Objptr (opt_1), Objptr (opt_1)), 8): Objptr (opt_1) */
	nop
/* begin: TQ(0): CPointer = CPointer_add (<Frontier>, 0x8:w64) */
	nop
/* begin: OW64 (TP(2): Objptr (opt_2), ~8): Word64 = 0x35:w64 */
/* begin: <Frontier> = CPointer_add (<Frontier>, 0x18:w64) */
/* begin: OP (TP(2): Objptr (opt_2), 0): Objptr (opt_1) = TP(0): Objptr (opt_1) */
/* begin: OW64 (TP(2): Objptr (opt_2), 8): Word64 = SW64(8): Word64 */
/* begin: TQ(1): CPointer = CPointer_add (<StackTop>, 0x10:w64) */
/* begin: OW64 (<GCState>, 32): Word64 = CPointer_diff (TQ(1): CPointer, OQ (<GCState>, 8): CPointer) */
/* begin: XW8 (TP(2): Objptr (opt_2), TW64(1): Word64, 1, 0): Word8 = 0x1:w8 */
	nop
/* Call {label = main_0} */
	call main_0
.p2align 0x4
.long 0x0
L_2:
	nop
/* Live: () */
/* begin: TW32(0): Word32 = Word32_equal (TW64(1): Word64, TW64(2): Word64) */
	nop
/* switch {test = TW32(0): Word32} */
	jz L_9
.data
jumpTable_0:
.quad L_3,L_4
.text
L_4:
/* Live: () */
/* Return {returnsTo = [L_2]} */
	ret
.p2align 0x4
L_9:
	nop
L_3:
/* Live: () */
/* Return {returnsTo = [L_2]} */
	ret
"""
needs_x86 = unittest.skipUnless(platform.machine() == "x86_64", "MLton's assembly is for x86")


def chains_of(text):
    """For each number of a caller, its names from the outermost, each with any line of call."""
    chains = {"0": ()}
    for number, name, rest in re.findall(r"^#!caller (\d+)\t([^\t\n]+)(.*)", text, re.M):
        attributes = dict(re.findall(r"\t(in|call)=(\d+)", rest))
        name += f" at {attributes['call']}" if "call" in attributes else ""
        chains[number] = (*chains[attributes.get("in", "0")], name)
    return chains


def rows_of(text):
    """For each label with rows: the offset, line and chain of each."""
    chains, found = chains_of(text), {}
    for symbol, entry in parse_map(text).items():
        rows = re.findall(r"(\w+):(\d+)(?:@\d+)?(?:\^(\d+))?", entry.attributes.get("rows", ""))
        own = (*entry.callers, entry.name)
        if rows:
            found[symbol] = [(int(at, 16), int(line), chains.get(n, own)) for at, line, n in rows]
    return found


def mixed_in(text):
    return {symbol for symbol, entry in parse_map(text).items() if "mixed" in entry.attributes}


def names_in(text):
    return {symbol: entry[:3] for symbol, entry in parse_map(text).items()}


@needs_x86
@needs("as")
class WrittenOut(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.program = assemble(ASSEMBLY, DUMP)
        cls.plain = run(MLMAP, cls.program).stdout.decode()

    def mapped(self, *files, program=None, **keywords):
        folder = scratch()
        for number, text in enumerate(files):
            write(folder, f"a.{number}.s", text)
        done = run(MLMAP, "--assembly", folder / "a", program or self.program, **keywords)
        return done.stdout.decode(), done.stderr.decode()

    def assert_not_used(self, cause, *files, **keywords):
        text, errors = self.mapped(*files, **keywords)
        self.assertRegex(errors, rf"a\.\d\.s: .*{cause}.*\n.*does not tell apart")
        self.assertEqual(text, self.plain)

    def test_without_assembly_a_block_is_only_marked(self):
        self.assertTrue(self.plain.startswith("#!mlfilt-map 2\n"))
        self.assertEqual((mixed_in(self.plain), rows_of(self.plain)), ({"main_0", "L_1"}, {}))

    def test_each_statement_has_its_function(self):
        text, errors = self.mapped(ASSEMBLY)
        f = ("<main>", "f")
        self.assertEqual(rows_of(text)["L_1"], [(0, 0, f), (3, 0, (*f, "g")), (6, 5, f)])
        self.assertRegex(text, r"#!source 2\ta.sml\n(?s:.*)\tsource=1\trows=.*,6:5@2\^")
        self.assertEqual((errors, mixed_in(text)), ("", {"main_0", "L_1"}))

    def test_a_return_point_has_the_function_and_line_of_its_call(self):
        rows = rows_of(self.mapped(ASSEMBLY)[0])["L_2"]
        self.assertEqual(rows, [(0, 5, ("<main>", "f")), (1, 0, ("<main>", "f", "h at 5"))])

    def test_a_label_made_after_the_dump_goes_with_the_jump_to_it(self):
        rows = rows_of(self.mapped(ASSEMBLY)[0])
        self.assertEqual(rows["L_9"], [(0, 0, ("<main>", "f", "h at 5"))])
        self.assertNotIn("L_4", rows)

    def test_a_symbol_keeps_its_name(self):
        text = self.mapped(ASSEMBLY)[0]
        self.assertEqual(names_in(text), names_in(self.plain))
        self.assertEqual(mlfilt("L_1\n", "-m", write(scratch(), "a.map", text)), "g [b.sml:2]\n")

    def test_polymorphic_equality_belongs_to_its_caller(self):
        self.assertEqual(parse_map(self.plain)["L_3"][:2], ("f", "a.sml:1"))

    def test_a_block_of_other_statements_has_no_rows(self):
        for old, new in [("WordU64_mul", "WordS64_mul"), ("(opt_1)), 8)", "(opt_1)), 16)")]:
            text, errors = self.mapped(ASSEMBLY.replace(old, new))
            self.assertEqual((errors, set(rows_of(text))), ("", {"L_2", "L_9"}))
            self.assertIn("L_1", mixed_in(text))

    def test_an_unknown_statement_matches_nothing(self):
        program = assemble(ASSEMBLY, DUMP.replace("x_3: Word64 = x_2", "x_3: T = Other {a = x_2}"))
        self.assertNotIn("L_1", rows_of(self.mapped(ASSEMBLY, program=program)[0]))

    def test_several_files_and_one_left_over(self):
        first, second = ASSEMBLY.split("L_4:\n")
        first = first.replace("jz L_9", "jz L_2")
        program = assemble(f"{first}.p2align 0x4\nL_4:\n{second}", DUMP)
        text, errors = self.mapped(first, f"L_4:\n{second}", "stale", program=program)
        self.assertEqual((errors, set(rows_of(text))), ("", {"main_0", "L_1", "L_2"}))
        text, errors = self.mapped(first, program=program)
        self.assertEqual(rows_of(text), {})
        self.assertIn("a.1.s: No such file", errors)

    def test_line_ends_of_windows(self):
        self.assertEqual(self.mapped(ASSEMBLY.replace("\n", "\r\n")), self.mapped(ASSEMBLY))

    def test_assembly_of_another_compile(self):
        self.assert_not_used("instructions differ", ASSEMBLY.replace("\tret", "\tnop"))
        self.assert_not_used("L_4 is elsewhere", ASSEMBLY.replace("\tjz", "\tnop\n\tjz"))
        self.assert_not_used("has no L_8", ASSEMBLY.replace("L_9", "L_8"))

    def test_assembly_that_cannot_serve(self):
        self.assert_not_used("No such file")
        self.assert_not_used("no comments", re.sub(r"/\*.*\n", "", ASSEMBLY))
        self.assert_not_used("'as' fails", ASSEMBLY + "nonsense\n")
        self.assert_not_used("not all in .text", ASSEMBLY.replace(".text", ".text\n.section .b"))
        self.assert_not_used("cannot run 'as'", ASSEMBLY, env={"PATH": str(scratch())})

    def test_damaged_comments_give_a_valid_map(self):
        chance = random.Random(1)
        for _ in range(25):
            lines = ASSEMBLY.splitlines()
            comments = [i for i, line in enumerate(lines) if line.startswith("/*")]
            for i in chance.sample(comments, 3):
                lines[i] = chance.choice([lines[chance.choice(comments)], f"{lines[i][:-20]}/* */"])
            path = write(scratch(), "a.map", self.mapped("\n".join(lines) + "\n")[0])
            self.assertEqual(mlfilt("L_1\n", "-m", path), "g [b.sml:2]\n")

    def test_the_output_may_not_be_the_assembly(self):
        path = write(scratch(), "a.0.s", ASSEMBLY)
        refusal(self.program, "--assembly", path.parent / "a", "-o", path)
        self.assertEqual(path.read_text(), ASSEMBLY)

    def test_a_dump_of_mpl_is_called_that(self):
        for transfer in "Spork {spid = spid_0, cont = L_3, spwn = L_4}", "Spoin {spid = spid_0}":
            program = assemble(ASSEMBLY, DUMP.replace("return ()", transfer))
            self.assertRegex(refusal(program), r"rssa:\d+: this dump is from MPL")


@functools.cache
def compiled():
    folder = scratch()
    shutil.copy(SAMPLES / "blocks.sml", folder)
    options = ("-keep-pass", "implementProfiling", "-native-split", "1000")
    done = mlton_map(folder, "--statements", *options, "-profile-branch", "true", "blocks.sml")
    assert done.stderr == b"", done.stderr
    return folder / "blocks"


@needs_x86
@needs("mlton")
class RealCompiler(unittest.TestCase):
    def setUp(self):
        self.text = run(MLMAP, compiled()).stdout.decode()

    def test_every_mixed_block_is_matched(self):
        self.assertGreater(len(mixed_in(self.text)), 3)
        self.assertLessEqual(mixed_in(self.text), set(rows_of(self.text)))

    def test_a_table_by_symbol_gains_and_loses_nothing(self):
        plain = run(MLMAP, "--rssa", f"{compiled()}{DUMP_SUFFIX}", compiled()).stdout.decode()
        self.assertEqual((rows_of(plain), mixed_in(plain)), ({}, mixed_in(self.text)))
        self.assertEqual(names_in(plain), names_in(self.text))

    def test_a_function_that_compares_strings_is_one_function(self):
        counts = [entry for entry in parse_map(self.text).values() if entry.name == "count"]
        self.assertGreater(len(counts), 10)
        self.assertEqual([entry for entry in counts if not entry.place], [])

    def test_an_inlined_call_has_the_line_of_its_branch(self):
        chains = {row[2] for rows in rows_of(self.text).values() for row in rows}
        self.assertIn(("fib", "scale at 46"), chains)

    @needs("perf")
    def test_functions_of_one_block_are_within_three_points_of_their_shares(self):
        data = scratch() / "perf.data"
        run("perf", "record", "-N", "-e", "cpu-clock", "-F", "15000", "-o", data, compiled())
        script = run("perf", "script", "-i", data).stdout
        page = json.loads(run(MLANNOTATE, "--to=json", stdin=script, cwd=compiled().parent).stdout)
        samples = collections.Counter()
        for line in (line for file in page["files"] for line in file["lines"]):
            samples[line["function"]] += line["counts"][0]
        for steps in {"one": 1, "three": 3}, {"inner": 4, "outer": 8, "last": 8}:
            for name in steps:
                share = 100 * samples[name] / sum(samples[other] for other in steps)
                true_share = 100 * steps[name] / sum(steps.values())
                self.assertAlmostEqual(share, true_share, delta=3, msg=name)
