"""Functions that the compiler copies, or turns into lambdas, keep their own names."""

import platform
import shutil
import unittest

from support import DATA, MLMAP, needs, run, scratch, write

HOLDERS = """\
let f x =
  let module M = struct
    class c = object method m y = y + x end
  end in
  Sys.opaque_identity x
let g x = (object method m = x + 1 end)#m + String.length (string_of_int x)
let h xs = 1 + List.length (List.map (fun y -> (object method m = y + 1 end)#m) xs)
let () = print_int (f 1 + g 2 + h [3])
"""


def rows_of(program):
    return [line.split("\t") for line in run(MLMAP, program).stdout.decode().splitlines()]


@unittest.skipUnless(platform.machine() == "x86_64", "it needs x86-64")
class Copies(unittest.TestCase):
    def check_holders(self, compiler):
        folder = scratch()
        run(compiler, "-g", write(folder, "u.ml", HOLDERS).name, "-o", "u", cwd=folder)
        names = {(row[1], row[2]) for row in rows_of(folder / "u") if row[0].startswith("camlU")}
        wanted = {("U.f", "u.ml:1"), ("U.g", "u.ml:6"), ("U.h", "u.ml:7"), ("U.h.(fun)", "u.ml:7")}
        self.assertLessEqual(wanted, names)

    @needs("ocamlopt")
    def test_a_function_that_holds_a_class_in_ocaml_4(self):
        self.check_holders("ocamlopt")

    @needs("ocamlopt5")
    def test_a_function_that_holds_a_class_in_ocaml_5(self):
        self.check_holders("ocamlopt5")

    @needs("as", "ld")
    def test_flambdas_copies_have_the_names_and_folders_of_their_originals(self):
        root = scratch().resolve()
        for folder, unit in ("lib", "bag"), ("app", "main"):
            (root / folder).mkdir()
            shutil.copy(DATA / f"flambda/{unit}.s", root / folder)
            run("as", f"{unit}.s", "-o", f"../{unit}.o", cwd=root / folder)
        run("ld", "--unresolved-symbols=ignore-all", "-e0", "bag.o", "main.o", cwd=root)
        rows = rows_of(root / "a.out")
        copies = {tuple(row[1:3]) for row in rows if row[0].startswith("camlMain__mem")}
        self.assertEqual(copies, {("Bag.Make.mem", "bag.ml:2")})
        lambdas = [row[1] for row in rows if row[0].startswith("camlMain__anon_fn")]
        self.assertEqual(lambdas, ["Main.chain.(fun)"] * 2)
        sources = {tuple(row[1:]) for row in rows if row[0].startswith("#!source")}
        self.assertLessEqual({("bag.ml", f"{root}/lib"), ("main.ml", f"{root}/app")}, sources)
        self.assertNotIn(("bag.ml", f"{root}/app"), sources)
