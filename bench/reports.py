"""mlreport beside perf and pprof, and how its time grows."""

import gzip
import json
import os
import random
from collections.abc import Iterator
from pathlib import Path

import ocaml_program
from inputs import Inputs, output_of, tool
from measure import Run, race

Race = tuple[str, int, list[Run], list[Run]]


def record_compiler(inputs: Inputs, scale: int) -> Path:
    """Some 60 MB of dwarf samples for each unit of SCALE."""
    folder = inputs.subfolder("compiler")
    ocaml_program.make(folder, 500)
    record = "perf record -o perf.data -e cpu-clock -F 997 --call-graph dwarf".split()
    if os.geteuid() != 0:
        record.append("--user-callchains")
    compile_again = f"{tool('ocamlopt.opt')} -g -c unit0.ml"
    loop = f"until [ $(stat -c %s perf.data) -gt {60_000_000 * scale} ]; do {compile_again}; done"
    output_of(record[0], "--buildid-dir", folder / "cache", *record[1:], "sh", "-c", loop, cwd=folder)
    return folder / "perf.data"


def total_of(run: Run) -> int:
    report = json.loads(run.output.read_text())
    if sum(row["charged"] for row in report["rows"]) != report["total"]:
        raise SystemExit(f"wrong output: the charged times of {run.command}")
    return int(report["total"])


def against_peers(inputs: Inputs, scale: int) -> Iterator[Race]:
    recording, mlreport = record_compiler(inputs, scale), inputs.build / "mlreport"
    ours = Run("mlreport", [mlreport, recording])
    peers = [
        Run("perf report", ["perf", "report", "--stdio", "-i", recording]),
        Run("perf script", ["perf", "script", "--no-inline", "-i", recording]),
    ]
    race(inputs.folder, [ours, *peers])
    yield "mlreport, perf.data", recording.stat().st_size, [ours], peers

    file = inputs.folder / "ml.pprof"
    output_of(mlreport, recording, "--to=pprof", "-o", file)
    ours = Run("mlreport", [mlreport, file])
    checks = [Run("check", [mlreport, "--to=json", path]) for path in (file, recording)]
    peer = Run("go tool pprof", [tool("go"), "tool", "pprof", "-top", file])
    race(inputs.folder, [ours, peer, *checks])
    if total_of(checks[0]) != total_of(checks[1]):
        raise SystemExit("wrong output: the pprof file's total")
    work = f"mlreport, pprof (peer {peer.megabytes:.0f} MB)"
    yield work, len(gzip.decompress(file.read_bytes())), [ours], [peer]


def growth(inputs: Inputs) -> Iterator[Race]:
    """The peer is the same program on the usual size, so 0.1 means linear."""
    usual = {"samples": 20_000, "functions": 2_000, "depth": 30}
    runs = []
    for larger in None, *usual:
        size = {key: value * (10 if key == larger else 1) for key, value in usual.items()}
        draw = random.Random(1)
        names = [f"camlUnit{n % 50}__f{n}_{n}" for n in range(size["functions"])]
        text = inputs.folder / "stacks.txt"
        with text.open("w") as out:
            for _ in range(size["samples"]):
                out.write(";".join(draw.choices(names, k=size["depth"])) + " 1\n")
        file = inputs.folder / f"{larger}.pprof"
        output_of(inputs.build / "mlreport", text, "--to=pprof", "-o", file)
        runs.append(Run(f"ten times the {larger}", [inputs.build / "mlreport", file]))
    runs[0].name = "the usual size"
    race(inputs.folder, runs)
    yield "mlreport", 0, runs[1:], runs[:1]


def races(inputs: Inputs, scale: int) -> Iterator[Race]:
    yield from against_peers(inputs, scale)
    if scale == 1:
        yield from growth(inputs)
