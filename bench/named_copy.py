"""mlmap --named-copy against making the map and copying the file."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import mlton_dump
from inputs import Inputs, output_of, tool
from measure import Run, race


def programs(inputs: Inputs, scale: int) -> Iterator[tuple[str, Path]]:
    if scale == 1:
        yield "named copy, the OCaml compiler", Path(tool("ocamlopt.opt")).resolve()
    program = inputs.ocaml_program(20_000 * scale)
    yield f"named copy, {20_000 * scale} OCaml functions", program
    folder = inputs.subfolder(f"copy-{scale}")
    program = mlton_dump.make(folder, 50 * scale)
    yield "named copy, MLton with its dump", program
    output_of(inputs.build / "mlmap", "--embed", program)
    yield "named copy, MLton that carries its map", program
    shutil.rmtree(folder)


def compare(inputs: Inputs, program: Path) -> tuple[list[Run], list[Run]]:
    """Both go through a shell, which the peer needs."""
    named, plain, names = (inputs.folder / name for name in ("named", "plain", "plain.map"))
    mlmap = inputs.build / "mlmap"
    ours = Run("mlmap", ["sh", "-c", '"$0" --named-copy="$2" "$1"', mlmap, program, named])
    both = '"$0" -o "$3" "$1" && cp --reflink=never --remove-destination "$1" "$2"'
    peer = Run("mlmap and cp", ["sh", "-c", both, mlmap, program, plain, names])
    race(inputs.folder, [ours, peer])

    placed = re.findall(r"^[^#\t]+\t([^\t]+)\t[^\t]+:\d+\t", names.read_text(), re.M)
    symbols = re.findall(r"^\w+ t (.*?)(?::\d+)?(?:#\d+)?$", output_of("nm", named), re.M)
    if len(set(placed) - set(symbols)) * 100 >= len(set(placed)):
        raise SystemExit(f"wrong output: the symbols of the copy of {program}")
    return [ours], [peer]
