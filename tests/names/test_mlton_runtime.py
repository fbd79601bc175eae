"""The categories of maps/mlton-runtime.map."""

import json
import re
import unittest

from support import CORPUS, mlfilt, needs, run, scratch, write

EXPECTED = {
    "program": "L_12 loop_3 x_424 forward_0 mark_2 main_0 GC_0 Chunk_4",
    "GC": "GC_collect performGC forwardObjptr foreachObjptrInObject foreachGlobalObjptr "
    "translateHeap translateFun resizeHeapSecondary returnAddressToFrameIndex sizeofObject "
    "setCardMapAndCrossMap.part.0 gc forward foreachPointerInObject objectSize startGC roundPage",
    "minor GC": "minorCheneyCopyGC forwardObjptrIfInNurseryFun minorGC updateCrossMap",
    "major GC": "majorCheneyCopyGC cheneyCopy",
    "GC compaction": "dfsMarkObjptrFun threadInternalObjptr mark updateBackwardPointersAndSlide",
    "allocation": "GC_sequenceAllocate GC_sequenceCopy GC_arrayAllocate",
    "bignums": "IntInf_binop __gmpn_mul_1 __mpn_addmul_1 mpz_add MLTON_do_add L1 Loop Lend",
    "glue": "MLton_main MLton_jumpToSML Thread_returnToC GC_init chunkSwitch",
    "runtime": "Posix_IO_writeChar8Vec Real64_gdtoa Balloc_D2A OS_IO_poll GC_switchToThread",
}


def rows_of(report):
    return json.loads(mlfilt(report, "--to=json"))["rows"]


def categories(symbols):
    report = "samples  %        image name               symbol name\n"
    report += "".join(f"1         1.0000  prog                     {name}\n" for name in symbols)
    return {row["symbols"][0]: row["category"] for row in rows_of(report)}


class Categories(unittest.TestCase):
    def test_names_of_every_era(self):
        expected = {name: kind for kind, names in EXPECTED.items() for name in names.split()}
        self.assertEqual(categories(expected), expected)

    def test_plain_words_need_an_image_that_is_mltons(self):
        found = categories(["mark", "forward", "gc", "GC_collect", "newObject", "die"])
        self.assertEqual(set(found.values()), {"program"})

    @needs("mlton", "nm")
    def test_all_of_a_real_programs_runtime_is_known(self):
        text = "val () = print (Real.toString 1.5 ^ IntInf.toString (IntInf.pow (7, 99)))"
        folder = write(scratch(), "a.sml", text).parent
        run("mlton", "a.sml", cwd=folder)
        listing = run("nm", "-S", folder / "a").stdout.decode()
        functions = set(re.findall(r"^\w+ \w+ [tT] (\S+)$", listing, re.M))
        self.assertGreater(len(functions), 100)
        found = categories(["L_1", *functions])
        unknown = {name for name in functions if found[name] in ("program", "other C code")}
        self.assertEqual(unknown, set())


@unittest.skipUnless((CORPUS / "published").is_dir(), "missing the corpus of published reports")
class Published(unittest.TestCase):
    def report(self, name):
        return (CORPUS / "published" / name).read_text()

    def test_opreport_of_2004(self):
        report = self.report("opreport-2004-mlton-compile.txt")
        rows = re.findall(r"^(\d+) +[\d.]+ +\S+ +(.+)$", report, re.M)
        merged = re.findall(r"^(\d+) +[\d.]+ +\S+ +(.+)$", mlfilt(report, "--merge=category"), re.M)
        found = {category: int(count) for count, category in merged}
        labels = sum(int(count) for count, name in rows if re.fullmatch(r"(L|loop)_\d+", name))
        others = {"GC_arrayAllocate": "allocation", "__umoddi3": "C library"}
        expected = {others[name]: int(count) for count, name in rows if name in others}
        collector = sum(found.pop(category) for category in list(found) if "GC" in category)
        self.assertEqual(found, {"program": labels, **expected})
        self.assertEqual(collector + sum(found.values()), sum(int(count) for count, _ in rows))

    def test_mlprof_of_1999(self):
        for name, expected in {
            "mlprof-1999-chunks.txt": {"GC", "glue"},
            "mlprof-1999-many-programs.txt": {"GC", "glue", "program", "bignums"},
        }.items():
            # That is a marker of GCC's at the start of any C file.
            report = re.sub(r"gcc2_compiled.*\n", "", self.report(name))
            merged = mlfilt(report, "--merge=category")
            found = set(re.findall(r"^(\w[\w ]*?) +[\d.]+%", merged, re.M))
            self.assertLessEqual(expected, found, name)
            self.assertNotIn("other C code", found, name)
