"""A large MLton program and its dump, made of renumbered copies of a real one's functions."""

import gzip
import re
import subprocess
from pathlib import Path

SAMPLE = Path(__file__).resolve().parent.parent / "tests" / "data" / "mlton"
# Stands for the number of the copy.
MARK = "\0"


def marked(text: str) -> str:
    """TEXT with labels, variables and the program's own files made particular to one copy."""
    text = re.sub(r"(?<!opt)(_\d+)\b(?![.\w])", rf"\1{MARK}", text)
    return re.sub(r" (prog|set)\.sml: ", rf" \1{MARK}.sml: ", text)


def assembly() -> str:
    """The sample's labels with their bindings, and a byte between those that are apart."""
    lines, previous = [], ""
    for row in gzip.decompress((SAMPLE / "prog.symbols.gz").read_bytes()).decode().splitlines():
        address, _, kind, binding, name = row.split()
        if kind != "NOTYPE" or not re.search(r"_\d+$", name):
            continue
        if address != previous:
            lines.append(".byte 0")
        if binding == "GLOBAL":
            lines.append(f".globl {name}; .hidden {name}")
        lines.append(f"{name}:")
        previous = address
    return "\n".join(lines) + "\n"


def make(folder: Path, megabytes: int) -> Path:
    """Write a program with a dump of about that size beside it, and give the program's path."""
    text = gzip.decompress((SAMPLE / "prog.rssa.gz").read_bytes()).decode()
    preamble, _, rest = text.partition("Main:\n")
    functions, code = marked(rest.replace("Functions:\n", "")), marked(assembly())

    program = folder / f"mlton-{megabytes}"
    source = program.with_suffix(".s")
    with open(f"{program}.implementProfiling.pre.rssa", "w") as dump, open(source, "w") as labels:
        written = dump.write(preamble + "Functions:\n")
        labels.write(".text\n.globl MLton_jumpToSML\nMLton_jumpToSML:\n")
        copy = 0
        while written < megabytes * 1_000_000:
            written += dump.write(functions.replace(MARK, f"{copy:04}"))
            labels.write(code.replace(MARK, f"{copy:04}"))
            copy += 1
        labels.write(".byte 0\n")
    link = ["-nostdlib", "-static", "-Wl,-e,MLton_jumpToSML,-z,noexecstack"]
    subprocess.run(["cc", *link, "-o", str(program), str(source)], check=True)
    source.unlink()
    return program
