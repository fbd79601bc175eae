"""What the MLton tests share: recorded samples, made-up programs, and a reader of maps."""

import gzip
import os
import re
import shlex
from collections import namedtuple

from support import BUILD, DATA, MLMAP, SOURCE, run, scratch, write

SAMPLES = DATA / "mlton"
MLTON_MAP = SOURCE / "contrib" / "mlton-map"
DUMP_SUFFIX = ".implementProfiling.pre.rssa"
CC = shlex.split(os.environ.get("CC", "cc"))

# CALLERS are names, outermost first.
Entry = namedtuple("Entry", "name place callers attributes")


def mlton_map(folder, *arguments, env=None, **keywords):
    env = {"PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}", **(env or {})}
    return run(MLTON_MAP, *arguments, cwd=folder, env=env, **keywords)


def sample(name):
    return gzip.decompress((SAMPLES / f"{name}.gz").read_bytes()).decode()


def assemble(assembly, dump=None):
    """A program called prog, in a new folder, with DUMP beside it."""
    folder = scratch()
    write(folder, "prog.s", ".text\n" + assembly + "\n.byte 0\n")
    run(*CC, "-nostdlib", "-static", "-Wl,-e,0,-z,noexecstack", "-o", "prog", "prog.s", cwd=folder)
    if dump is not None:
        write(folder, "prog" + DUMP_SUFFIX, dump)
    return folder / "prog"


def program_of(layout, dump=None):
    """LAYOUT lists labels in order: "*" marks an entry, and "=" joins those at one address."""
    lines = ["MLton_jumpToSML:"]
    for group in layout.split():
        lines.append(".byte 0")
        for label in group.split("="):
            if label.startswith("*"):
                label = label[1:]
                lines.append(f".globl {label}\n.hidden {label}")
            lines.append(f"{label}:")
    return assemble("\n".join(lines), dump)


def recorded_program(dump=None):
    """A program with the recorded build's symbols, as far apart as they were."""
    rows = [row.split() for row in sample("prog.symbols").splitlines()]
    lines = []
    for address, size, kind, binding, name in rows:
        lines.append(f".org {int(address, 16) - int(rows[0][0], 16)}\n{name}:")
        if binding == "GLOBAL":
            lines.append(f".globl {name}")
        if kind == "FUNC":
            lines.append(f".type {name}, %function\n.size {name}, {size}")
    return assemble("\n".join(lines), dump)


def parse_map(text):
    entries, callers = {}, {"0": ()}
    for line in text.splitlines():
        if line.startswith("#") and not line.startswith("#!caller "):
            continue
        symbol, name, *fields = line.split("\t")
        pairs = [field for field in fields if re.match(r"[a-z]+=", field)]
        attributes = dict(pair.split("=", 1) for pair in pairs)
        outer = callers[attributes.get("in", "0")]
        if symbol.startswith("#!caller "):
            callers[symbol.split()[1]] = (*outer, name)
        else:
            place = next((field for field in fields if field not in pairs), None)
            entries[symbol] = Entry(name, place, outer, attributes)
    return entries


def map_of(program, *options):
    return parse_map(run(MLMAP, *options, program).stdout.decode())


def refusal(program, *options, **keywords):
    """The message of an mlmap that fails and prints no map."""
    done = run(MLMAP, *options, program, status=1, **keywords)
    assert done.stdout == b"", done.stdout[:200]
    return done.stderr.decode(errors="replace")


def shares(report):
    """Percentages by name, without the place, from a merged perf report."""
    rows = re.findall(r"^ +([\d.]+)% .*\[\.\] (\S+)", report, re.M)
    return {name: sum(float(share) for share, other in rows if other == name) for _, name in rows}
