"""The share of its run for which mlrecord holds a program up.  Whole runs vary by more than that on
a shared machine, so here the program watches the clock, and adds up each jump of it."""

import shutil
import statistics
from collections.abc import Iterator

from inputs import SOURCE, Inputs, Missing, output_of, tool
from measure import Run
from rows import Result

# Below as many frames as the argument says, for half a second.  It prints the microseconds that
# were not in a jump of 3 or more.
OCAML = """
let now () = int_of_float (Unix.gettimeofday () *. 1e6)
let rec watch stop last used =
  let time = now () in
  if time >= stop then used else watch stop time (if time - last < 3 then used + time - last else used)
let rec below n = if n = 0 then watch (now () + 500_000) (now ()) 0 else 1 + below (n - 1)
let () = print_int (below (int_of_string Sys.argv.(1)))
"""
SML = """
fun now () = Int64.fromLarge (Time.toMicroseconds (Time.now ()))
fun watch (stop, last, used) =
  let val time = now ()
  in if time >= stop then used
     else watch (stop, time, if time - last < 3 then used + time - last else used) end
fun below n = if n = 0 then watch (now () + 500000, now (), 0) else 1 + below (n - 1)
val () = print (Int64.toString (below (valOf (Int.fromString (hd (CommandLine.arguments ()))))))
"""
ROUNDS = 5


def pauses(inputs: Inputs, scale: int) -> Iterator[Result]:
    """A run's seconds are those that one second of the program's own work takes."""
    mlrecord, folder = inputs.build / "mlrecord", inputs.subfolder("pauses")
    if not mlrecord.exists():
        raise Missing("mlrecord")
    (folder / "watch.ml").write_text(OCAML)
    (folder / "watch.sml").write_text(SML)
    with_mlmap = ["sh", "-c", f'PATH="{inputs.build}:$PATH" exec "$@"', "sh"]
    builds = {
        "OCaml": [tool("ocamlopt"), "-g", "unix.cmxa", "-o", "watch", "watch.ml"],
        "OCaml 5": ["ocamlopt5", "-g", "-I", "+unix", "unix.cmxa", "-o", "watch", "watch.ml"],
        "MLton": [*with_mlmap, str(SOURCE / "contrib/mlton-map"), "watch.sml"],
    }
    for name, build in builds.items() if scale == 1 else ():
        if not shutil.which("mlton" if name == "MLton" else build[0]):
            continue
        output_of(*build, cwd=folder)
        for depth in "0", "790":
            runs = [Run("mlrecord", [mlrecord, folder / "watch", depth]), Run("alone", [folder / "watch", depth])]
            used = [[int(output_of(*run.command, cwd=folder)) for run in runs] for _ in range(ROUNDS)]
            for run, microseconds in zip(runs, zip(*used)):
                run.seconds = 500_000 / statistics.median(microseconds)
            yield Result(f"pauses {name}, {int(depth) + 10} frames", 0, runs[:1], runs[1:])
