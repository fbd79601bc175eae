"""A small project with a map and a recording, and readers for mlannotate's output."""

import json
import re

from support import BUILD, MLANNOTATE, run, scratch, write

LOOM = (
    """\
(* A loom. *)
let spin n =
  let s = ref 0 in
  for i = 1 to n do
    s := !s + Yarn.twist i
  done;
  !s
"""
    + "".join(f"let cold{i} = {i}\n" for i in range(8, 30))
    + """\
let weave n =
  List.init n spin
"""
)
YARN = "(* Yarn. *)\nlet twist i =\n  i * i\n"
MAP = """\
#!mlfilt-map 1
#!image prog
#!language ocaml
#!source 1\t{loom}\t{folder}
#!source 2\tyarn.ml\t{folder}
camlLoom__spin_81\tLoom.spin\t{loom}:2\tat=1000\tsize=40\tsource=1\trows=0:2,8:4,10:5,20:3@2,28:7
camlLoom__weave_90\tLoom.weave\t{loom}:30\tat=1040\tsize=20\tsource=1\trows=0:30,4:31
"""


def sample(symbol, count=1, image="/bin/prog", event="cpu-clock", period=1000):
    return f"  prog  7  1.500000:  {period} {event}:  5510a0 {symbol} ({image})\n" * count


SCRIPT = (
    sample("camlLoom__spin_81+0x14", 50)
    + sample("camlLoom__spin_81+0x20", 20)
    + sample("camlLoom__spin_81+0xf", 10)
    + sample("camlLoom__weave_90+0x4", 5)
    + sample("caml_oldify_one+0x10", 12)
    + sample("clear_page_rep+0x7", 3, image="[kernel.kallsyms]")
)
LINES = {("loom.ml", 5): 50, ("yarn.ml", 3): 20, ("loom.ml", 4): 10, ("loom.ml", 31): 5}


def project(loom="loom.ml", text=LOOM, folder=None):
    """A folder with the sources, prog.map and script.txt.  FOLDER is what the map says it is."""
    root = scratch().resolve()
    write(root, loom, text)
    write(root, "yarn.ml", YARN)
    write(root, "prog.map", MAP.format(loom=loom, folder=folder or root))
    write(root, "script.txt", SCRIPT)
    return root


TOWER = """\
let rec lay n =
  if n = 0 then [] else
  n :: lay (n - 1)

let survey l =
  compare l l

let build n =
  let l = lay n in
  survey l

let idle () = ()

let main () =
  ignore (lay 3);
  build 9
"""


def tower_map(down=0):
    """For a source whose lines have all moved DOWN."""
    functions = {"lay": (1, 2, 3), "survey": (5, 6, 6), "build": (8, 9, 10), "main": (14, 15, 16)}
    return "#!mlfilt-map 1\n#!language ocaml\n#!source 1\ttower.ml\t.\n" + "".join(
        f"camlTower__{name}_{down + 1}\tTower.{name}\ttower.ml:{start + down}\tat={start}00"
        f"\tsize=30\tsource=1\trows=0:{start + down},10:{a + down},20:{b + down}\n"
        for name, (start, a, b) in functions.items()
    )


def stack(count, *frames, down=0):
    """Samples as perf script prints them.  A frame of ours is "lay+24"; the innermost is first."""
    symbols = [re.sub(r"(\w+)\+", rf"camlTower__\1_{down + 1}+0x", frame) for frame in frames]
    lines = "".join(f"\t  5510a0 {symbol} (/bin/prog)\n" for symbol in symbols)
    return f"prog  7  1.500000:  1000000 cpu-clock: \n{lines}\n" * count


def tower_script(down=0, comparing=30):
    built = "build+14", "main+24"
    return (
        stack(20, "lay+14", "lay+24", "lay+24", *built, down=down)
        + stack(40, "caml_oldify_one", "lay+24", "lay+24", *built, down=down)
        + stack(10, "lay+14", "main+14", down=down)
        + stack(comparing, "compare_val", "survey+14", "build+24", "main+24", down=down)
    )


def tower():
    """A folder with tower.ml, prog.map and script.txt, which has stacks."""
    root = scratch().resolve()
    write(root, "tower.ml", TOWER)
    write(root, "prog.map", tower_map())
    write(root, "script.txt", tower_script())
    return root


def to_pprof(root, name, script):
    run(BUILD / "mlreport", "-m", "prog.map", "--to=pprof", "-o", name, stdin=script, cwd=root)


def record(root, program, *options):
    """Leave perf.data in ROOT.  Gives what the program printed, and perf script's text."""
    done = run(
        "perf",
        "record",
        "-N",
        "-o",
        "perf.data",
        "-F",
        "2000",
        "-e",
        "cpu-clock",
        *options,
        program,
        cwd=root,
    )
    return done.stdout.decode(), run("perf", "script", "-i", "perf.data", cwd=root).stdout


def annotate(root, *arguments, report=SCRIPT, names=("-m", "prog.map"), **options):
    """The finished process, with its output as text in `out` and its warnings in `warnings`."""
    done = run(MLANNOTATE, *names, *arguments, stdin=report, cwd=root, **options)
    done.out = done.stdout.decode(errors="surrogateescape")
    done.warnings = done.stderr.decode(errors="replace").splitlines()
    return done


def profile(root, *arguments, **options):
    return json.loads(annotate(root, "--to=json", *arguments, **options).stdout)


def lines_of(document, field="counts"):
    """{(path, line): FIELD}; of a list, the first event's."""
    return {
        (file["path"], line["line"]): line[field][0] if field.endswith("s") else line[field]
        for file in document["files"]
        for line in file["lines"]
    }


def gutter_total(text):
    return sum(map(int, re.findall(r"^ +(\d+) +\d+\.\d\d% ", text, re.M)))
