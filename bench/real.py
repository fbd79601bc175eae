"""The filter and --to=folded on perf script's text of real recordings, no part of it repeated."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from inputs import SOURCE, Inputs, output_of, tool
from mapping import link_compiler
from measure import Run, race
from rows import SUM_CHAINS, SUM_FRAMES, Result, check, column_total, mawk, mlfilt

TEXT_BYTES = 60_000_000
SYMBOL = re.compile(r"(?<=[0-9a-f] ).*(?=\+0x[0-9a-f]+ \()")


def record(inputs: Inputs, folder: Path, command: list[str | Path], hertz: int, size: int) -> Path:
    """Records COMMAND again and again, until there are SIZE bytes of text."""
    perf = f"perf record -N -o perf.data -e cpu-clock -F {hertz} --call-graph dwarf".split()
    if os.geteuid() != 0:
        perf.append("--user-callchains")
    text = inputs.folder / "input.txt"
    with text.open("wb") as file:
        while text.stat().st_size < size:
            output_of(*perf, *command, cwd=folder)
            script = ["perf", "script", "-i", "perf.data", "--no-inline"]
            subprocess.run(script, cwd=folder, stdout=file, stderr=subprocess.DEVNULL, check=True)
    return text


def compiler(inputs: Inputs, size: int) -> tuple[Path, Path]:
    """It compiles its standard library.  Stacks are deep, and few come twice."""
    program, folder = link_compiler(inputs), inputs.subfolder("library")
    library = sorted(Path(output_of("ocamlopt", "-where").strip()).glob("*.ml"))
    copies = [shutil.copy(source, folder / f"copy_{source.name}") for source in library]
    return program, record(inputs, folder, [program, "-g", "-w", "-a", "-c", *copies], 997, size)


def word_count(inputs: Inputs, size: int) -> tuple[Path, Path]:
    """The program of the OCaml guide.  Its few stacks come again and again."""
    folder = inputs.subfolder("words")
    shutil.copy(SOURCE / "contrib/tuning/words.ml", folder)
    (folder / "text").write_text((SOURCE / "COPYING").read_text() * 40)
    output_of("ocamlopt", "-g", "words.ml", "-o", "words", cwd=folder)
    return folder / "words", record(inputs, folder, ["./words", "text"], 9973, size)


def only_symbols_changed(source: Path, output: Path) -> bool:
    with source.open() as given, output.open() as got:
        pairs = zip_longest(given, got, fillvalue="")
        return all(a == b or SYMBOL.sub("", a) == SYMBOL.sub("", b) for a, b in pairs)


def total_period(source: Path) -> int:
    with source.open() as lines:
        return sum(int(line.split()[-2]) for line in lines if line.endswith(": \n"))


def real(inputs: Inputs, scale: int) -> Iterator[Result]:
    for work, make in ("the compiler", compiler), ("a word count", word_count):
        program, source = make(inputs, TEXT_BYTES * scale)
        names, size = inputs.folder / "names", source.stat().st_size
        output_of(inputs.build / "mlmap", "-o", names, program)

        plain, mapped = mlfilt(inputs, source), mlfilt(inputs, source, "-m", names)
        plain.name, mapped.name = "the filter", "with a map"
        peer = Run("c++filt", [tool("c++filt")], source)
        race(inputs.folder, [plain, mapped, peer])
        for run in plain, mapped:
            check(only_symbols_changed(source, run.output), f"the filter on {work}")
        check(mapped.output.stat().st_size > size, "places from the map")
        yield Result(work, size, [plain, mapped], [peer])

        plain = mlfilt(inputs, source, "--to=folded")
        mapped = mlfilt(inputs, source, "--to=folded", "-m", names)
        plain.name, mapped.name = "--to=folded", "with a map"
        peers = [mawk("mawk on top frames", SUM_CHAINS, source), mawk("on all", SUM_FRAMES, source)]
        race(inputs.folder, [plain, mapped, *peers])
        total = total_period(source)
        for run in plain, mapped:
            check(column_total(run.output, -1) == total, f"the folded total of {work}")
        yield Result(work, size, [plain, mapped], peers)
