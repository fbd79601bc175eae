"""mlmap's paths against the parse trees of a program's sources.

    python3 tests/cases/test_mlmap_accuracy.py PROGRAM [--stripped] SOURCE.ml...

prints the counts for any program with a line table; docs/ocaml.md has some."""

import re
import sys
import unittest
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from ocaml_programs import compile_ocaml, functions, map_of, sources_of
from support import needs, run, scratch


def canonical(path):
    """Without the brackets of operators, and with nested lambdas as one."""
    path = re.sub(r"\((?!fun\))((?:[^()]|\(\))+)\)", r"\1", path)
    return re.sub(r"(\.?\(fun\))+", ".(fun)", path).lstrip(".")


def true_paths(sources):
    reader = compile_ocaml(sources_of("paths.ml"), "-I", "+compiler-libs", "ocamlcommon.cmxa")
    paths = defaultdict(set)
    for source in sources:
        # A file in newer syntax gives nothing, and so is not counted.
        for row in run(reader, source, status=None).stdout.decode().splitlines():
            file, line, column, kind, path = row.split()
            paths[file, int(line), int(column), kind].add(canonical(path))
    return paths


def first_columns(program):
    columns = {}
    listing = run("llvm-dwarfdump", "--debug-line", program).stdout.decode()
    for address, column in re.findall(r"(?m)^0x(\w+) +\d+ +(\d+) (?!.*end_sequence)", listing):
        columns.setdefault(int(address, 16), int(column))
    return columns


def score(program, sources, stripped=False):
    """How many named functions and lambdas get the right path, the plain name or a wrong one."""
    paths, columns, exact = true_paths(sources), first_columns(program), map_of(program)
    judged = exact
    if stripped:
        copy = scratch() / "stripped"
        run("strip", "-o", copy, program)
        judged = map_of(copy)
    counts = Counter()
    for entry in functions(exact):
        kind = "lambda" if re.search(r"(__|\.)(fun|anon_fn.*)_\d+$", entry.symbol) else "named"
        file = Path(entry.file).name
        right = paths.get((file, entry.line, columns.get(int(entry.attributes["at"], 16)), kind))
        if right:
            unit = rf"(Stdlib\.(?=(?i:{file.split('.')[0]})\.))?\w+\."
            path = canonical(re.sub(unit, "", judged[entry.symbol].name, count=1))
            is_plain = re.fullmatch(r"[^.]+|\W+", path)
            counts[kind, "right" if path in right else "plain" if is_plain else "wrong"] += 1
    return counts


@needs("ocamlopt", "llvm-dwarfdump", "strip")
class StandardLibrary(unittest.TestCase):
    def check(self, stripped, least_named, least_lambdas):
        if run("ocamlopt", "-version").stdout >= b"5.2":
            self.skipTest("paths.ml needs OCaml 5.1 or older")
        sources = Path(run("ocamlopt", "-where").stdout.decode().strip()).glob("*.ml")
        program = compile_ocaml({"empty.ml": ""}, "-g", "-linkall")
        counts = score(program, sources, stripped)
        for kind, least in (("named", least_named), ("lambda", least_lambdas)):
            total = sum(counts[kind, verdict] for verdict in ("right", "plain", "wrong"))
            self.assertGreater(total, 150)
            self.assertEqual(counts[kind, "wrong"], 0)
            self.assertGreater(counts[kind, "right"], least * total)

    def test_with_a_line_table(self):
        self.check(False, 0.97, 0.9)

    def test_stripped(self):
        self.check(True, 0.85, 0.7)


if __name__ == "__main__":
    program, *sources = (Path(a).resolve() for a in sys.argv[1:] if a != "--stripped")
    for (kind, verdict), count in sorted(score(program, sources, "--stripped" in sys.argv).items()):
        print(kind, verdict, count)
