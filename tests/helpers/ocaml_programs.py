"""OCaml programs built for the tests, their maps, and the truth about them.

In a test source, a comment "(*: PATH *)" gives the path of the function that starts on its line,
and "(*: PATH ; KIND *)" that of something other than a named function or a lambda."""

import functools
import re
from dataclasses import dataclass

from support import DATA, MLMAP, run, scratch, write

SHAPES = ("shapes.ml", "odd__names.ml", "main.ml")


def compile_ocaml(sources, *flags, compiler="ocamlopt"):
    """The program from SOURCES, a dictionary of file names and texts, in a folder of its own."""
    folder = scratch()
    for name, text in sources.items():
        write(folder, name, text)
    run(compiler, "-w", "-a", *flags, *sources, "-o", "prog", cwd=folder)
    return folder / "prog"


def reassemble(name, text, edit, *flags, assembler=("as",)):
    """The program of one unit, whose assembly has been through EDIT."""
    program = compile_ocaml({name: text}, "-g", "-S", *flags)
    folder, stem = program.parent, name.removesuffix(".ml")
    write(folder, f"{stem}.s", edit((folder / f"{stem}.s").read_text()))
    run(*assembler, f"{stem}.s", "-o", f"{stem}.o", cwd=folder)
    run("ocamlopt", "-g", *flags, f"{stem}.cmx", "-o", "prog", cwd=folder)
    return program


def sources_of(*names):
    return {name: (DATA / "ocaml" / name).read_text() for name in names}


@functools.cache
def shapes(compiler="ocamlopt"):
    return compile_ocaml(sources_of(*SHAPES), "-g", compiler=compiler)


@dataclass
class Entry:
    symbol: str
    name: str
    file: str
    line: int
    attributes: dict

    @property
    def shown(self):
        return self.name, self.file, self.line


def parse_map(text):
    entries = {}
    for line in text.decode().splitlines():
        if not line.startswith("#"):
            symbol, name, *rest = line.split("\t")
            place = rest.pop(0) if rest and not re.match(r"[a-z]+=", rest[0]) else ":0"
            file, number = place.rsplit(":", 1)
            attributes = dict(field.split("=", 1) for field in rest)
            entries[symbol] = Entry(symbol, name, file, int(number), attributes)
    return entries


def map_of(program, *options):
    return parse_map(run(MLMAP, *options, program).stdout)


def functions(entries):
    """The entries of the functions that ocamlopt compiled from a definition."""
    return [entry for symbol, entry in entries.items() if re.match(r"caml[A-Z].*_\d+$", symbol)]


def named(entries, name):
    (entry,) = (entry for entry in functions(entries) if entry.name == name)
    return entry


def symbol_addresses(program):
    """What nm says of the code symbols."""
    rows = (line.split() for line in run("nm", program).stdout.decode().splitlines())
    return {row[2]: int(row[0], 16) for row in rows if len(row) == 3 and row[1] in "tT"}


def marked_functions(sources):
    """(path, file, line) for each named function and lambda, spelled as mlfilt would."""
    for file, text in sources.items():
        for number, line in enumerate(text.splitlines(), 1):
            marker = re.search(r"\(\*: (.*) \*\)$", line)
            if marker and " ; " not in marker[1] and "#" not in marker[1]:
                path = re.sub(r"(\.\(fun\))+", ".(fun)", marker[1].replace(" ", ""))
                yield path, file, number
