"""OCaml's symbols of every era, with nothing but the symbol to go by."""

import csv
import re
import unittest

from support import CORPUS, DATA, mlfilt

# Without "caml" and a capital, they cannot be told from C's names.
LEFT_ALONE = re.compile(r"Queue_sim_|caml2|caml_|_?caml[A-Za-z_]+$|.*const_block12")
PLACED = re.compile(r"\$5b.*\$5d_\d|[LP]u\d")


def rows():
    tables = {path.name: path for path in DATA.glob("symbols/*.tsv")}
    tables.update({path.name: path for path in CORPUS.glob("ocaml/symbols-*.tsv")})
    for _, path in sorted(tables.items()):
        with path.open(encoding="utf-8", newline="") as table:
            table.read(len("# "))
            yield from csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)


def names(*symbols, flags=()):
    return mlfilt("", *flags, "--", *symbols).splitlines()


def without_prefixes(path):
    path = re.sub(r"^Stdlib__(.)", lambda match: "Stdlib." + match[1].upper(), path)
    return path.removeprefix("Dune__exe__")


def words(path):
    """Where "__" joins a unit to a lower-case word, the symbol does not say which has it."""
    return re.findall(r"[^._]+", path.replace("(mod)", "mod"))


class Tables(unittest.TestCase):
    def check(self, row, name):
        raw, path, kind = row["raw"], without_prefixes(row["path"]), row["kind"]
        unit = path.split(".")[0]
        own = re.search(r"(?:^|[.#])(\([^.]*\)|\(.*\)|[^.#]+)$", path)[1]
        if re.search(r"(entry|_begin|_end|frametable|gc_roots)$", raw):
            self.assertTrue(raw.endswith(name.rpartition(".")[2]) and not name.startswith("caml"))
        elif "_Caml" in raw:
            self.assertEqual(words(re.sub(r"fun_\d+$", "(fun)", name.split(" [")[0])), words(path))
        elif PLACED.search(raw) and "fn" in raw:
            self.assertRegex(name, r"\.\(fun\) \[")
        elif stamp := re.search(r"[_.$](?:fun|anon_fn|fn)_(\d+|\d+_\d+(?=_code))(_code)?$", raw):
            self.assertTrue(name.endswith(f".fun_{stamp[1]}"))
        elif kind in ("named", "functor") or (kind == "stdlib" and "_dps" not in raw):
            self.assertEqual(words(name)[: len(words(unit))], words(unit))
            self.assertEqual(words(name)[-len(words(own)) :], words(own))
        else:
            # The compiler's own name for a stub, a twin or data.
            self.assertRegex(name, r"^[A-Z][\w.]*\.[\w()]")
        if " [" in name and kind == "anon":
            self.assertTrue(name.endswith(f" [{row['file']}:{row['line']}]"))

    def test_raw_symbols(self):
        table = list(rows())
        self.assertGreater(len(table), 400)
        for row, name in zip(table, names(*(row["raw"] for row in table)), strict=True):
            with self.subTest(f"{row['raw']} gave {name}"):
                marker = re.search(r"entry$|_begin$|_end$|frametable$|gc_roots$", row["raw"])
                if row["kind"] == "reject" or (LEFT_ALONE.match(row["raw"]) and not marker):
                    self.assertEqual(name, row["raw"])
                else:
                    self.check(row, name)

    def test_free_text_gives_what_arguments_give(self):
        symbols = [row["raw"] for row in rows()]
        text = mlfilt("".join(f"at <{symbol}+0x1f>, or so\n" for symbol in symbols))
        self.assertEqual(
            text.splitlines(), [f"at <{name}+0x1f>, or so" for name in names(*symbols)]
        )

    def test_perfs_form_gives_what_the_raw_symbol_gives(self):
        table = [row for row in rows() if row["perf"] != "-" and row["kind"] != "data"]
        cells = mlfilt("".join(f"  1.00%  prog  [.] {row['perf']}\n\n\n" for row in table))
        raw_names = names(*(row["raw"] for row in table))
        for row, cell, name in zip(
            table, re.findall(r"\[\.\] (.*)", cells), raw_names, strict=True
        ):
            with self.subTest(row["perf"]):
                # perf has made "odd.names.ml" of "odd__names.ml", so the place is not trusted.
                if "[odd.names.ml" in row["perf"]:
                    name = "Odd.names.fun_" + row["raw"].rpartition("_")[2]
                self.assertEqual(words(cell), words(name))

    def test_perfs_form_is_left_alone_in_free_text(self):
        text = "".join(f"see {row['perf']} for more\n{row['perf']}\n" for row in rows())
        self.assertEqual(mlfilt(text), text)


class Spellings(unittest.TestCase):
    def check(self, table, flags=()):
        self.assertEqual(dict(zip(table, names(*table, flags=flags))), table)

    def test_separators_and_escapes_of_each_era(self):
        self.check(
            dict.fromkeys(
                (
                    "camlU__$2b$2e_7",
                    "_camlU__$2b$2e_7",
                    "camlU__.2b.2e_7",
                    "camlU.$2b._7",
                    "camlU$$2b$2e_7",
                    "_camlU$$$2b$$2e_7",
                    "camlU__$2b._3_7_code",
                    "_CamlU1UFu8A2b2e__3_7_code",
                    "U.+._7",
                ),
                "U.(+.)",
            )
        )

    def test_prefixes(self):
        self.check(
            {
                "camlStdlib__list__map_9": "Stdlib.List.map",
                "camlStdlib__List__map_9": "Stdlib.List.map",
                "camlStdlib__List.map_9": "Stdlib.List.map",
                "Stdlib.list.map_9": "Stdlib.List.map",
                "camlStdlib__max_9": "Stdlib.max",
                "camlDune__exe__Main__run_8": "Main.run",
                "_camlDune__exe__Main$run_8": "Main.run",
                "Dune.exe.Main.run_8": "Main.run",
                "camlDune__exe__entry": "Dune__exe.entry",
                "camlGeo_kit__Poly_line__area_82": "Geo_kit.Poly_line.area",
            }
        )

    def test_identifiers(self):
        self.check(
            {
                "camlA__sha_256_105": "A.sha_256",
                "camlA__trailing__93": "A.trailing_",
                "camlA___x_9": "A._x",
                "camlA__b__c_9": "A.b__c",
                "camlA__caf$e9_81": "A.caf\u00e9",
                "camlA.caf$c3$a9_81": "A.caf\u00e9",
                "camlA__let$2a_1": "A.(let*)",
                "camlA__land_1": "A.(land)",
                "camlStdlib.$40_dps_873": "Stdlib.(@_dps)",
                "camlA__$3e$3e_inner_5": "A.(>>_inner)",
                "camlA__fun_850": "A.fun_850",
                "camlA__12": "A.12",
            }
        )

    def test_flags(self):
        located = "camlM.anon_fn$5bm.ml$3a35$2c8$2d$2d36$5d_186"
        self.check(
            {located: "M.(fun) [m.ml:35]", "M.anon_fn[m.ml:35,8--36]_186": "M.(fun) [m.ml:35]"}
        )
        self.check({located: "M.(fun)"}, ["--no-location"])
        self.check(
            {"camlA__f_1": "A.f {camlA__f_1}", "_Z1fv": "f() {_Z1fv}", "main": "main"}, ["-k"]
        )

    def test_near_misses_stay(self):
        symbols = (
            "caml_apply2 caml_curry3_1 caml_system__code_begin caml_ephe_clean.part.0 camlA "
            "camlA__f "
            "camlA__f_ camlA__1f_2 camlA__a$20b_1 camlA__a$1bb_1 xcamlA__f_1 Foo.cold Foo.part.0 "
            "GC_collect.part.0 Foo.isra.12 L_12 Foo::bar_1 Java_a_B_c_1 OPENSSL_1.1_0"
        ).split()
        self.check({symbol: symbol for symbol in symbols})


class Positions(unittest.TestCase):
    """Lines of real reports that hold perf's form, with {} for the name."""

    TABLE = "# Overhead  Symbol\n# ........  ......\n#\n    9.00%  [.] main\n"
    WITH_SEPARATOR = "# Overhead,Symbol\n 9.00% ,[.] main\n"
    AS_TEXT = (
        "    23.96%  test     test  [.] {}\n",
        "    23.96%  0x3dedf            d [.] {}+0x2d\n",
        "[.] {}\n",
        TABLE + "            ---{}\n",
        TABLE + "               |--17.13%--{} (inlined)\n",
        TABLE + "               |--8--{}\n",
        TABLE + "                --40000000--{} test.ml:7\n",
        TABLE + "           5\n                {}\n",
        "               |--17.13%--{}\n",
        "{}() /bin/test\n",
        "  0.75      \u2192 call {}\n",
        "    0.75 :   3dec8:  callq   0x3deb0 <{}+0x10>\n",
    )
    AS_FRAME = (
        "\t           3df4f {}+0xf (/bin/test)\n",
        "  test 15078   978.589740:   12500000 cpu-clock:      563272080eb4 {}+0x4 (/bin/test)\n",
        "test;main;{} 4000000\n",
        TABLE + "45 main;{}\n",
        TABLE + "17.95% {} test.ml:33;main ??:0\n",
        WITH_SEPARATOR + "12.82% main,{},memcpy\n",
        "12.82% {};main\n",
    )

    def test_cells_and_chains(self):
        for line in self.AS_TEXT:
            with self.subTest(line):
                self.assertEqual(mlfilt(line.format("Vec.<|>_91")), line.format("Vec.(<|>)"))

    def test_stacks(self):
        for line in self.AS_FRAME:
            with self.subTest(line):
                self.assertEqual(
                    mlfilt(line.format("Dune.exe.Main.f_91")), line.format("Main.f_91")
                )

    def test_a_command_or_image_is_no_symbol(self):
        table = (
            "# Overhead  Command     Shared Object  Symbol\n"
            "# ........  ..........  .............  ......\n"
            "   100.00%  camlA__f_1  Test.f_77      [.] {}\n"
        )
        self.assertEqual(mlfilt(table.format("Test.f_77")), table.format("Test.f"))

    def test_like_names_in_one_table_keep_their_originals(self):
        table = "samples  %        symbol name\n2  50.0000  {}\n1  25.0000  {}\n1  25.0000  {}\n\n"
        before = table.format("camlA__f_1", "camlA__f_2", "camlA__g_3") + table.format(
            "camlA__f_1", "a", "b"
        )
        after = table.format("A.f {camlA__f_1}", "A.f {camlA__f_2}", "A.g") + table.format(
            "A.f", "a", "b"
        )
        self.assertEqual(mlfilt(before), after)
