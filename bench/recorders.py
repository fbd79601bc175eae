"""How much longer a program runs under mlrecord, beside perf's DWARF stacks and mlprof's."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from inputs import SOURCE, Inputs, Missing, output_of, tool
from measure import Run, race
from rows import Result, check

# The same work below as many frames as the first argument says.  It allocates, and calls.
OCAML = """
let rec tree n =
  if n < 2 then [ n ] else List.rev_append (tree (n - 2)) [ List.length (tree (n - 1)) ]
let rec work n sum = if n = 0 then sum else work (n - 1) (sum + List.length (tree 25))
let rec below n = if n = 0 then work (int_of_string Sys.argv.(2)) 0 else 1 + below (n - 1)
let () = print_int (below (int_of_string Sys.argv.(1)))
"""
SML = """
val (depth, rounds) =
  case List.mapPartial Int.fromString (CommandLine.arguments ()) of [a, b] => (a, b) | _ => (0, 0)
fun tree n = if n < 2 then [n] else List.revAppend (tree (n - 2), [length (tree (n - 1))])
fun work (n, sum) = if n = 0 then sum else work (n - 1, sum + length (tree 25))
fun below n = if n = 0 then work (rounds, 0) else 1 + below (n - 1)
val () = print (Int.toString (below depth))
"""
ROUNDS = 500
PERF = "perf record -q -N -o perf.data -e cpu-clock:u -F 349 --call-graph dwarf".split()


def programs(inputs: Inputs) -> Iterator[tuple[str, Path, Path | None]]:
    """The compiler's name, its program, and the program for mlprof."""
    folder = inputs.subfolder("recorders")
    (folder / "deep.ml").write_text(OCAML)
    (folder / "deep.sml").write_text(SML)
    for name, compiler in ("OCaml", tool("ocamlopt")), ("OCaml 5", "ocamlopt5"):
        if shutil.which(compiler):
            output_of(compiler, "-g", "deep.ml", "-o", "ocaml", cwd=folder)
            yield name, folder / "ocaml", None
    tool("mlton")
    path = f'PATH="{inputs.build}:$PATH" exec "$@"'
    mlton_map = SOURCE / "contrib/mlton-map"
    output_of("sh", "-c", path, "sh", mlton_map, "-output", "mlton", "deep.sml", cwd=folder)
    profiled = "-profile time -profile-stack true -output mlprof".split()
    output_of("mlton", *profiled, "deep.sml", cwd=folder)
    yield "MLton", folder / "mlton", folder / "mlprof"


def check_recording(command: list[str | Path], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    closing = re.search(r"(\d+) samples, ([\d.]+)% with whole", done.stderr)
    check(bool(closing and int(closing[1]) > 100 and float(closing[2]) >= 97), "whole stacks")


def record(inputs: Inputs, scale: int) -> Iterator[Result]:
    mlrecord = inputs.build / "mlrecord"
    if not mlrecord.exists():
        raise Missing("mlrecord")
    for name, program, for_mlprof in programs(inputs):
        for depth in 0, 780:
            arguments = [str(depth), str(ROUNDS * scale)]
            ours = Run("mlrecord", [mlrecord, program, *arguments])
            peers = [Run("alone", [program, *arguments])]
            if shutil.which("perf"):
                peers.append(Run("perf dwarf", [*PERF, program, *arguments]))
            if for_mlprof:
                peers.append(Run("mlprof", [for_mlprof, *arguments]))
            race(inputs.folder, [ours, *peers])
            check(ours.output.read_bytes() == peers[0].output.read_bytes(), "the program's own")
            check_recording(ours.command, inputs.folder)
            yield Result(f"record {name}, {depth + 20} frames", 0, [ours], peers)
