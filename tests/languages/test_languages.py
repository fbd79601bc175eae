"""A language is one row of a table: tests/toy/table.c adds one, and changes nothing else."""

import json
import os
import re
import shutil
import unittest

from support import BUILD, SOURCE, mlfilt, run, scratch, write

SCRIPT = "".join(
    f"p 1 1.000000: 1 cpu-clock:     401000 {symbol}+0x1 (/p)\n"
    for symbol in ("toyQYarnQspinQ2z", "toyQLibQfoldQ1z", "toy_sweep", "toy_sweep")
)


class Toy(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.root = scratch()
        shutil.copytree(SOURCE / "maps", cls.root / "bin/maps")
        rules = "/toyQ.+/\timplies=toy\n/toy_sweep/\tonly=toy\tcategory=GC\n"
        write(cls.root, "bin/maps/toy-runtime.map", rules)
        cls.mlfilt, cls.mlannotate = (
            shutil.copy(BUILD / "tests/toy" / name, cls.root / "bin")
            for name in ("mlfilt", "mlannotate")
        )

    def filter(self, text, *options):
        return run(self.mlfilt, *options, stdin=text).stdout.decode()

    def test_its_cue_and_parser_name_free_text(self):
        text = "nothing here\nat toyQYarnQspinQ2z and camlA__f_1.\n"
        self.assertEqual(self.filter(text), "nothing here\nat Yarn.spin [Yarn.toy:2] and A.f.\n")
        self.assertIn("toyQ", mlfilt(text))

    def test_its_sign_of_a_cut_name_protects_the_column(self):
        table = "# Overhead  Symbol\n# ........  ....................\n"
        table += "    60.00%  [.] toyQYarnQspinQ2z\n"
        self.assertIn("Yarn.spin", self.filter(table))
        table += "    40.00%  [.] toyQYarnQunravel\n"
        self.assertEqual(self.filter(table), table)

    def test_its_runtime_map_gives_categories(self):
        self.assertRegex(self.filter(SCRIPT, "--merge=category"), r"50\.00% .* GC\n")

    def test_its_library_is_found_beside_its_compiler(self):
        write(self.root, "lib/toy/Lib.toy", "fold\n")
        path = {"PATH": f"{self.root}/bin:{os.environ['PATH']}"}
        done = run(self.mlannotate, "--to=json", stdin=SCRIPT, env=path)
        files = [file["absolute"] for file in json.loads(done.stdout)["files"]]
        self.assertEqual(files, [str(self.root.resolve() / "lib/toy/Lib.toy")])


class Sources(unittest.TestCase):
    def test_the_code_that_knows_ocaml_is_in_files_of_that_name(self):
        files = {
            str(path.relative_to(SOURCE / "src"))
            for path in (SOURCE / "src").rglob("*.[ch]")
            if re.search(r'(?i)"_*caml', path.read_text())
        }
        # The other knows bytecode only as one of the files that are no ELF program.
        self.assertEqual({file for file in files if "ocaml" not in file}, {"elf/binary.c"})
