"""libmlfilt as its users meet it: the shared library, its header and its pkg-config file."""

import random
import re
import shlex
import unittest

from support import BUILD, MLFILT, SANITIZED, SOURCE, needs, run, scratch, write

LIBRARY = BUILD / ".libs" / "libmlfilt.so"
NO_LOCATION, KEEP_STAMP, PERF_FORM = 1, 2, 4
LAMBDA = "camlMain.anon_fn$5bmain.ml$3a15$2c2$2d$2d14$5d_1934"
NAMES = {
    "camlTest__f_77": "Test.f",
    "camlTest.f_77": "Test.f",
    "_camlMain$let$$2a_274": "Main.(let*)",
    "camlPervasives__$5e_136": "Pervasives.(^)",
    "camlStdlib__list__map_9": "Stdlib.List.map",
    "camlDune__exe__Main__run_8": "Main.run",
    "camlTest__fun_850": "Test.fun_850",
    "camlTest__caf$e9_3": "Test.café",
    LAMBDA: "Main.(fun) [main.ml:15]",
}


def names(*symbols, flags=0):
    """tests/library/caller.c also tries each symbol at every capacity, and in threads."""
    return run(BUILD / "tests/library/caller", flags, *symbols).stdout.decode().split("\n")[:-1]


class Calls(unittest.TestCase):
    def test_names(self):
        self.assertEqual(names(*NAMES), list(NAMES.values()))

    def test_the_filter_gives_the_same_names(self):
        self.assertEqual(run(MLFILT, *NAMES).stdout.decode().splitlines(), names(*NAMES))

    def test_the_filters_short_cut_for_plain_symbols_changes_no_name(self):
        units = "A A List Stdlib Dune exe Odd_name B2 X_ list".split()
        idents = "f go_on fun funny anon_fn fn mod lor or let and_ _f f_ F entry a__b x_1 7".split()
        draw, symbols = random.Random(1), set()
        while len(symbols) < 4000:
            parts = draw.choices(units, k=draw.randint(1, 3)) + [draw.choice(idents)]
            path = "".join(part + draw.choice(["__", "__", ".", ".", "_"]) for part in parts[:-1])
            end = draw.choice(["_7", "_7", "_120", "__7", ".7", "_7_code", "_7_closure"])
            symbols.add(draw.choice(["caml", ""]) + path + parts[-1] + end)
        symbols = sorted(symbols)
        full = names(*symbols, flags=PERF_FORM)
        self.assertGreater(sum(map(bool, full)), 1000)
        quick = run(MLFILT, *symbols).stdout.decode().splitlines()
        self.assertEqual([row for row in zip(symbols, full, quick) if (row[1] or row[0]) != row[2]], [])

    def test_other_symbols_give_nothing(self):
        others = ["", "main", "caml", "caml_modify", "_ZN4Loom4spinEi", "L_728", "Test.f_77"]
        self.assertEqual(names(*others), [""] * len(others))

    def test_a_symbol_may_end_anywhere(self):
        prefixes = [symbol[:end] for symbol in NAMES for end in range(len(symbol))]
        for flags in (0, NO_LOCATION | KEEP_STAMP | PERF_FORM):
            found = names(*prefixes, flags=flags)
            self.assertEqual(len(found), len(prefixes))
            self.assertTrue(all(name.isprintable() for name in found))

    def test_no_location(self):
        self.assertEqual(names(LAMBDA, flags=NO_LOCATION), ["Main.(fun)"])

    def test_keep_stamp(self):
        found = names("camlTest__f_77", "camlTest__fun_850", LAMBDA, flags=KEEP_STAMP)
        self.assertEqual(found, ["Test.f_77", "Test.fun_850", NAMES[LAMBDA]])

    def test_perf_form(self):
        found = names("Test.f_77", "Stdlib.^_140", "camlTest__f_77", "main", flags=PERF_FORM)
        self.assertEqual(found, ["Test.f", "Stdlib.(^)", "Test.f", ""])

    def test_unknown_flags_are_ignored(self):
        self.assertEqual(names(*NAMES, flags=0xFFFFFFF8), list(NAMES.values()))


def dynamic_symbols(kind):
    lines = run("nm", "-D", kind, LIBRARY).stdout.decode().splitlines()
    return {line.split()[-1].split("@")[0] for line in lines if line.split()[-2] != "w"}


@unittest.skipIf(SANITIZED, "the sanitizers add their own symbols and data")
class Linking(unittest.TestCase):
    def test_exports_only_its_function(self):
        self.assertEqual(dynamic_symbols("--defined-only"), {"mlfilt_demangle"})

    def test_needs_only_libc(self):
        headers = run("objdump", "-p", LIBRARY).stdout.decode()
        self.assertEqual(re.findall(r"NEEDED +(\w+)", headers), ["libc"])
        self.assertEqual(re.findall(r"SONAME +(\S+)", headers), ["libmlfilt.so.0"])

    def test_calls_nothing_that_allocates_or_locks(self):
        pure = re.compile(r"(__)?(mem[a-z]+|bcmp|str(n?len|n?cmp|r?chr))(_chk)?|__stack_chk_\w+")
        called = dynamic_symbols("--undefined-only")
        self.assertEqual([symbol for symbol in called if not pure.fullmatch(symbol)], [])

    def test_has_no_variables(self):
        objects = sorted(BUILD.glob("src/languages/ocaml/.libs/*.o"))
        self.assertTrue(objects)
        sections = run("size", "-A", *objects).stdout.decode()
        self.assertEqual(
            re.findall(r"(?m)^\.t?(?:data|bss)(?!\.rel\.ro)\S* +[1-9].*", sections), []
        )

    def run_manual_example(self, compiler, suffix, *options):
        root = scratch()
        targets = ["install-libLTLIBRARIES", "install-includeHEADERS", "install-pkgconfigDATA"]
        run("make", *targets, f"DESTDIR={root}", cwd=BUILD, env={"MAKEFLAGS": ""})
        (description,) = root.rglob("mlfilt.pc")
        env = {
            "PKG_CONFIG_LIBDIR": str(description.parent),
            "PKG_CONFIG_SYSROOT_DIR": str(root),
            "PKG_CONFIG_ALLOW_SYSTEM_CFLAGS": "1",
            "PKG_CONFIG_ALLOW_SYSTEM_LIBS": "1",
            "LD_LIBRARY_PATH": str(description.parent.parent),
        }
        flags = run("pkg-config", "--cflags", "--libs", "mlfilt", env=env).stdout.decode()
        page = (SOURCE / "man/mlfilt_demangle.3").read_text()
        example = re.search(r"(?s)\.EX\n(.*)\.EE", page)[1].replace("\\&", "")
        source = write(root, "example" + suffix, example)
        strict = ["-pedantic", "-Wall", "-Wextra", "-Werror", *options]
        run(compiler, *strict, source, *shlex.split(flags), cwd=root)
        done = run(root / "a.out", "camlPervasives__$5e_136", "main", env=env)
        self.assertEqual(done.stdout, b"Pervasives.(^)\nmain\n")

    @needs("pkg-config", "cc")
    def test_from_c(self):
        self.run_manual_example("cc", ".c", "-std=c99")

    @needs("pkg-config", "c++")
    def test_from_cplusplus(self):
        self.run_manual_example("c++", ".cc", "-std=c++98")
