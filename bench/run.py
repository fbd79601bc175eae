"""Runs the benchmark and prints a table.  `make bench` calls it; see docs/performance.md."""

import argparse
import tempfile
from pathlib import Path

from heap import heap, heap_agreement
from inputs import Inputs, Missing
from mapping import map_mlton, map_ocaml
from page import page
from pauses import crowds, pauses, pools
from real import real
from recorders import record
from rows import ROWS, Result

ROWS["real"] = real
ROWS["ocaml"] = map_ocaml
ROWS["mlton"] = map_mlton
ROWS["record"] = record
ROWS["heap"] = heap
ROWS["heap-peers"] = heap_agreement
ROWS["page"] = page
ROWS["pauses"] = pauses
ROWS["pools"] = pools
ROWS["crowds"] = crowds


def print_result(result: Result) -> None:
    for run in result.ours:
        ratios = ", ".join(f"{peer.seconds / run.seconds:.2f} {peer.name}" for peer in result.peers)
        work = f"{result.work}: {run.name}" if len(result.ours) > 1 else result.work
        size = f"{result.size / 1e6:.0f} MB" if result.size else ""
        peak = f"{run.megabytes:.0f} MB" if run.megabytes else ""
        print(f"{work:46} {size:>8} {run.seconds:9.4f} s {peak:>8}  {ratios}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the folder of the programs")
    parser.add_argument("--scales", default="1,10", help="multiples of each row's usual size")
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; all by default")
    options = parser.parse_args()
    if not set(options.rows) <= set(ROWS):
        parser.error(f"the rows are {', '.join(ROWS)}")

    print(f"{'Work':46} {'Input':>8} {'Time':>11} {'Peak':>8}  Speed as a multiple of a peer's")
    with tempfile.TemporaryDirectory(prefix="mlfilt-bench-") as folder:
        inputs = Inputs(Path(folder), options.build.resolve())
        for name in options.rows or ROWS:
            try:
                for scale in options.scales.split(","):
                    for result in ROWS[name](inputs, int(scale)):
                        print_result(result)
            except Missing as missing:
                print(f"SKIPPED {name}: {missing} is not installed", flush=True)


if __name__ == "__main__":
    main()
