"""The share of its run for which mlrecord holds a program up, beside perf.  Whole runs vary by more
than that on a shared machine, so here the program watches the clock, and adds up each jump of it."""

import shutil
import statistics
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from inputs import SOURCE, Inputs, Missing, output_of, tool
from measure import Run
from rows import Result, check

Command = list[str | Path]

# Below as many frames as the argument says, for a second and a half.  It prints the microseconds that
# were not in a jump of 3 or more.
OCAML = """
let now () = int_of_float (Unix.gettimeofday () *. 1e6)
let rec watch stop last used =
  let time = now () in
  if time >= stop then used else watch stop time (if time - last < 3 then used + time - last else used)
let rec below n = if n = 0 then watch (now () + 1_500_000) (now ()) 0 else 1 + below (n - 1)
let () = print_int (below (int_of_string Sys.argv.(1)))
"""
SML = """
fun now () = Int64.fromLarge (Time.toMicroseconds (Time.now ()))
fun watch (stop, last, used) =
  let val time = now ()
  in if time >= stop then used
     else watch (stop, time, if time - last < 3 then used + time - last else used) end
fun below n = if n = 0 then watch (now () + 1500000, now (), 0) else 1 + below (n - 1)
val () = print (Int64.toString (below (valOf (Int.fromString (hd (CommandLine.arguments ()))))))
"""
# The same beside so many sleeping threads, for so many seconds.  It prints an empty line when they
# are there, and at the end the share of its time that it ran, and its longest pause.
CROWD = r"""
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
static void *rest(void *unused) { pause(); return unused; }
int main(int argc, char **argv) {
    pthread_t thread;
    for (int i = atoi(argv[1]); i > 0; i--) pthread_create(&thread, NULL, rest, NULL);
    write(1, "\n", 1);
    double last = now(), length = atof(argv[2]), end = last + length, used = 0, longest = 0;
    for (double time; (time = now()) < end; last = time) {
        used += time - last < 3e-6 ? time - last : 0;
        longest = time - last > longest ? time - last : longest;
    }
    printf("%f %f\n", used / length, longest);
}
"""
ROUNDS = 3
PERF: Command = [*"perf record -q -N -o perf.data -e cpu-clock -F 349 --call-graph dwarf".split()]


def test_program(folder: Path, name: str) -> Path:
    source = SOURCE / f"tests/data/record/{name}.c"
    output_of(tool("cc"), "-O1", "-g", "-w", "-pthread", source, "-o", name, "-ldl", cwd=folder)
    return folder / name


def clocks(inputs: Inputs, folder: Path) -> dict[str, Command]:
    """mlrecord with the best clock that this user has, and with perf denied to it."""
    mlrecord = inputs.build / "mlrecord"
    if not mlrecord.exists():
        raise Missing("mlrecord")
    return {"best clock": [mlrecord], "timer": [test_program(folder, "manners"), "no-perf", mlrecord]}


def peers() -> dict[str, Command]:
    return {"alone": [], "perf dwarf": PERF} if shutil.which("perf") else {"alone": []}


def in_turns(prefixes: dict[str, Command], seconds: Callable[[Command], float]) -> list[Run]:
    times = [[seconds(prefix) for prefix in prefixes.values()] for _ in range(ROUNDS)]
    return [Run(name, [], seconds=statistics.median(own)) for name, own in zip(prefixes, zip(*times))]


def pauses(inputs: Inputs, scale: int) -> Iterator[Result]:
    """A run's seconds are those that one second of the program's own work takes."""
    folder = inputs.subfolder("pauses")
    ours = clocks(inputs, folder)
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
            runs = in_turns(
                ours | peers(),
                lambda prefix: 1_500_000 / int(output_of(*prefix, folder / "watch", depth, cwd=folder)),
            )
            yield Result(f"pauses {name}, {int(depth) + 10} frames", 0, runs[:2], runs[2:])


def pools(inputs: Inputs, scale: int) -> Iterator[Result]:
    """The elapsed time of threads that outnumber the CPUs and meet at a barrier."""
    folder = inputs.subfolder("pools")
    ours, steps = clocks(inputs, folder), test_program(folder, "steps")
    for mode in ("small-pool", "large-pool", "uneven-pool") if scale == 1 else ():
        runs = in_turns(
            ours | peers(),
            lambda prefix: int(output_of(*prefix, steps, mode, "3", cwd=folder).split()[-1]) / 1e9,
        )
        yield Result(mode, 0, runs[:2], runs[2:])


def crowd_program(folder: Path) -> Path:
    (folder / "crowd.c").write_text(CROWD)
    output_of(tool("cc"), "-O1", "-w", "-pthread", "crowd.c", "-o", "crowd", cwd=folder)
    return folder / "crowd"


def longest_pause(joiner: Command, crowd: Path, threads: str) -> float:
    with subprocess.Popen([crowd, threads, "1.2"], stdout=subprocess.PIPE, text=True) as program:
        assert program.stdout
        program.stdout.readline()
        if joiner:
            output_of(*joiner, "-p", str(program.pid), "--duration=0.6", cwd=crowd.parent)
            check(program.poll() is None, "the program outlasts the recording")
        return float(program.stdout.read().split()[1])


def crowds(inputs: Inputs, scale: int) -> Iterator[Result]:
    """What --wall adds with 1,000 sleeping threads, and the longest pause that joining brings."""
    folder = inputs.subfolder("crowds")
    ours, crowd = clocks(inputs, folder), crowd_program(folder)
    for name, recorder in ours.items() if scale == 1 else ():
        runs = in_turns(
            {"--wall": [*recorder, "--wall"], "default": recorder, "alone": []},
            lambda prefix: 1 / float(output_of(*prefix, crowd, "1000", "1", cwd=folder).split()[0]),
        )
        yield Result(f"--wall, 1,000 sleepers, {name}", 0, runs[:1], runs[1:])
        for threads in "4", "1000":
            runs = in_turns(
                {"-p": recorder, "alone": []}, lambda prefix: longest_pause(prefix, crowd, threads)
            )
            yield Result(f"longest pause, -p, {threads} threads, {name}", 0, runs[:1], runs[1:])
