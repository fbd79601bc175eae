"""mlfilt can stand wherever c++filt stood."""

import unittest

from support import MLFILT, mlfilt, needs, run, scratch, write

SYMBOLS = """\
_ZN4Loom4spinEi __ZN4Loom4spinEi ._ZN4Loom4spinEi $_ZN4Loom4spinEi _ZN4Loom4spinEi. _Z1fv.cold.1
_ZNSs6appendERKSs _ZNKSt6vectorIiSaIiEE4sizeEv@@GLIBCXX_3.4 _GLOBAL__I_main _GLOBAL__sub_I_a.cc
_ZN4core3fmt5write17h0123456789abcdefE _ZN3a$LT$1b17h0123456789abcdefE.llvm.123
_ZTV1A _RNvCs1234_7mycrate3foo
_ZN4java4lang6Object8toStringEJPNS0_6StringEv _D4loom4spinFiZv _Dmain pkg__proc _ada_main pkg__Oadd
i a Pi St6vectorIiE main _start _Z _Zx /lib/_Z1fv/x (_Z1fv+0x10) "_Z1fv",_Z1gv x_Z1fv
"""
FLAGS = [
    *(f"-{letter}" for letter in "_npitrR"),
    *"--strip-underscore --no-strip-underscore --no-params --no-verbose --types".split(),
    *"--recurse-limit --no-recurse-limit --recursion-limit --no-recursion-limit".split(),
    *(f"--format={style}" for style in "auto gnu-v3 java gnat dlang rust".split()),
    "-pi",
    "-sgnu-v3",
]


class LikeCxxfilt(unittest.TestCase):
    def same(self, text, *flags):
        ours, theirs = (run(tool, *flags, stdin=text).stdout for tool in (MLFILT, "c++filt"))
        for our_line, their_line in zip(ours.split(b"\n"), theirs.split(b"\n"), strict=True):
            self.assertEqual(our_line, their_line)

    def same_on_listing(self, library, mark, *nm_flags):
        listing = run("nm", *nm_flags, library).stdout
        self.assertGreater(listing.count(mark), 500)
        for flags in ([], ["-p"], ["-i"]):
            with self.subTest(flags=flags):
                self.same(listing, *flags)


@needs("c++filt")
class Flags(LikeCxxfilt):
    def test_each_flag_on_standard_input(self):
        for flag in FLAGS:
            with self.subTest(flag):
                self.same(SYMBOLS, flag)
        self.same(SYMBOLS)

    def test_each_flag_on_arguments(self):
        words = [word for word in SYMBOLS.split() if not set(word) & set('@/("')]
        for flag in FLAGS:
            with self.subTest(flag):
                self.same("", flag, *words)

    def test_arguments_from_a_file(self):
        self.same("", f"@{write(scratch(), 'arguments', '-p _ZN4Loom4spinEi _Z1fv')}")

    def test_recursion_limit(self):
        for flag in ("-r", "-R"):
            self.same(f"_Z1500{'f' * 1500}v\n", flag)


@needs("c++filt", "nm")
class Libraries(LikeCxxfilt):
    @needs("g++")
    def test_cxx(self):
        for name, flags in (("libstdc++.so", ["-D"]), ("libstdc++.a", [])):
            library = run("g++", f"-print-file-name={name}").stdout.decode().strip()
            self.same_on_listing(library, b" _Z", *flags)

    @needs("rustc")
    def test_rust(self):
        folder = scratch()
        write(
            folder, "a.rs", 'fn main() { println!("{:?}", std::env::args().collect::<Vec<_>>()); }'
        )
        run("rustc", "-Csymbol-mangling-version=v0", "a.rs", cwd=folder)
        self.same_on_listing(folder / "a", b" _")


class Alone(unittest.TestCase):
    def test_each_language(self):
        for style, symbol, name in (
            ("auto", "_ZN4Loom4spinEi", "Loom::spin(int)"),
            ("auto", "_RNvC7mycrate3foo", "mycrate[0]::foo"),
            ("dlang", "_D4loom4spinFiZv", "loom.spin(int)"),
            ("gnat", "pkg__proc", "pkg.proc"),
            ("none", "camlA__f_1", "camlA__f_1"),
        ):
            self.assertEqual(mlfilt(symbol, "-s", style), name)

    def test_unknown_style(self):
        self.assertIn(b"unknown demangling style 'x'", run(MLFILT, "-s", "x", status=2).stderr)
