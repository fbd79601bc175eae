"""Compiles an OCaml program of a given number of functions."""

import subprocess
from pathlib import Path

GROUPS_IN_UNIT = 100

# Five functions: a leaf, a recursive one, an inner one, and a lambda within another.
GROUP = """\
module Part{n} = struct
  let[@inline never] scale x = (x * {n}) lxor (x lsr 3)
  let rec count limit x =
    if x > limit then [] else scale x :: count limit (x + 1)
  let[@inline never] total limit =
    let[@inline never] step sum x = sum + List.length (count x 0) + limit in
    List.fold_left step 0
      (List.map (fun x -> x mod (limit + {n} + 1)) (count limit 0))
end
"""


def make(folder: Path, functions: int) -> Path:
    units = [f"unit{n}.ml" for n in range(functions // 5 // GROUPS_IN_UNIT)]
    for unit in units:
        text = "".join(GROUP.format(n=n) for n in range(GROUPS_IN_UNIT))
        (folder / unit).write_text(text + "let () = ignore (Part1.total 3)\n")
    subprocess.run(["ocamlopt", "-g", *units, "-o", "prog"], cwd=folder, check=True)
    return folder / "prog"
