"""How often mlreport --base and mlcompare cry wolf, and how often they find a real change."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CHANGED = "Depot.checksum"
STEPS = 1_000_000
# A day takes about 10 ms.  A lone recording needs more samples than each of ten runs.
PAIR_DAYS, RUN_DAYS = "80", "12"

Outcome = dict[str, bool]


def output_of(*command: str, cwd: Path) -> str:
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def build(folder: Path, name: str, steps: int, heading: str = "") -> None:
    """HEADING moves every line, stamp and address."""
    source = (HERE / "depot.ml").read_text().replace(f"{STEPS:_}", str(steps))
    (folder / "depot.ml").write_text(heading + source)
    output_of("ocamlopt", "-g", "depot.ml", "-o", name, cwd=folder)


def report(folder: Path, *arguments: str) -> Any:
    return json.loads(output_of("mlreport", "--to=json", *arguments, cwd=folder))


def prepare(folder: Path) -> None:
    moved = "let unused = ref 0\nlet touch () = incr unused\n\n"
    build(folder, "first", STEPS)
    output_of("mlrecord", "./first", PAIR_DAYS, cwd=folder)
    whole = report(folder, "ml.pprof")
    share = next(row["charged"] for row in whole["rows"] if row["name"] == CHANGED) / whole["total"]
    build(folder, "more", round(STEPS * (1 + 0.1 / share)), moved)
    build(folder, "doubled", 2 * STEPS, moved)
    build(folder, "again", STEPS, moved)
    print(f"{CHANGED} is {share:.0%} of the program.")


def marked(rows: Any) -> list[str]:
    return [row["name"] for row in rows if not row["noise"]]


def pairs(folder: Path) -> Outcome:
    for name in "again", "first", "doubled":
        output_of("mlrecord", "-o", f"{name}.pprof", f"./{name}", PAIR_DAYS, cwd=folder)
    again, doubled = (report(folder, "--base=first.pprof", f"{name}.pprof") for name in ("again", "doubled"))
    return {
        "one pair, unchanged: a row or the total is marked": bool(marked(again["rows"])) or not again["noise"],
        "one pair, a function doubled: it is marked": CHANGED in marked(doubled["rows"]),
    }


def compare(folder: Path, *names: str) -> Any:
    commands = [f"./{name} {RUN_DAYS}" for name in ("first", *names)]
    return json.loads(output_of("mlcompare", "--to=json", *commands, cwd=folder))["commands"][1:]


def false_marks(found: Any) -> Outcome:
    has_total = not all(found[measure]["noise"] for measure in ("cpu", "elapsed", "memory"))
    return {"mlcompare, unchanged: a row or a total is marked": has_total or bool(marked(found["rows"]))}


def true_marks(found: Any) -> Outcome:
    is_named = CHANGED in marked(found["rows"])
    return {
        "mlcompare, 10% more work: the function is named": is_named,
        "mlcompare, 10% more work: CPU time is marked too": is_named and not found["cpu"]["noise"],
    }


def unchanged(folder: Path) -> Outcome:
    return false_marks(*compare(folder, "again"))


def changed(folder: Path) -> Outcome:
    """Both questions in one comparison, which takes less time than two."""
    again, more = compare(folder, "again", "more")
    return false_marks(again) | true_marks(more)


def collector(folder: Path) -> None:
    """Times each of --gc's commands again with hyperfine, which records nothing."""
    shutil.copy(HERE / "ledger.ml", folder)
    for compiler in filter(shutil.which, ("ocamlopt", "ocamlopt5")):
        output_of(compiler, "-g", "ledger.ml", "-o", "ledger", cwd=folder)
        found = json.loads(output_of("mlcompare", "--gc", "--to=json", "./ledger", cwd=folder))["commands"]
        commands = [each["command"] for each in found]
        output_of("hyperfine", "--warmup=1", "--runs=10", "--export-json=timed.json", *commands, cwd=folder)
        timed = json.loads((folder / "timed.json").read_text())["results"]
        print(f"{compiler}: mlcompare's CPU time, and hyperfine's elapsed time")
        for ours, theirs in zip(found, timed):
            times = ours["cpu"]["median"] / 1e6, 1e3 * statistics.median(theirs["times"])
            print(f"{times[0]:6.0f} ms {times[1]:6.0f} ms  {ours['command']}")


TRIALS: dict[str, Callable[[Path], Outcome]] = {"pairs": pairs, "unchanged": unchanged, "changed": changed}


def run_trials(folder: Path, names: list[str], count: int) -> None:
    prepare(folder)
    for name in names:
        tally: Counter[str] = Counter()
        for _ in range(count):
            tally.update({claim: int(holds) for claim, holds in TRIALS[name](folder).items()})
        for claim, times in tally.items():
            print(f"{times:3} of {count}  {claim}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--busy", action="store_true", help="run beside a busy loop")
    parser.add_argument("only", nargs="*", help=", ".join([*TRIALS, "gc"]))
    options = parser.parse_args()
    names = options.only or ["pairs", "unchanged" if options.busy else "changed", "gc"]
    if unknown := set(names) - {*TRIALS, "gc"}:
        parser.error(f"no such trial: {', '.join(unknown)}")
    os.environ["PATH"] = f"{options.build.resolve()}:{os.environ['PATH']}"
    loop = subprocess.Popen(["sh", "-c", "while :; do :; done"]) if options.busy else None
    try:
        with tempfile.TemporaryDirectory() as folder:
            if trials := [name for name in names if name in TRIALS]:
                run_trials(Path(folder), trials, options.trials)
            if "gc" in names:
                collector(Path(folder))
    finally:
        if loop:
            loop.kill()
            loop.wait()


if __name__ == "__main__":
    main()
