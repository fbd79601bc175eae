"""The sources of installed libraries are found, and are not the user's own."""

import json
import unittest
from pathlib import Path

from annotate_support import annotate, lines_of, profile, sample
from support import BUILD, needs, run, scratch, write

MAP = """\
#!mlfilt-map 1
#!source 1\tmain.ml\t{app}
#!source 2\tsrc/list.ml\t{built}
#!source 3\tsrc/tiny.ml\t{built}
#!source 4\tz.ml\t{built}
#!source 5\tsrc/gone.ml\t{built}
#!source 6\tunix.ml\t./otherlibs/unix
camlMain__run_1\tMain.run\tmain.ml:1\tsource=1
camlWool__List__card_2\tWool.List.card\tsrc/list.ml:3\tat=100\tsize=20\tsource=2\trows=0:3,8:1@3
camlZ__add_3\tZ.add\tz.ml:2\tsource=4
camlWool__Gone__f_4\tWool.Gone.f\tsrc/gone.ml:1\tsource=5
camlUnix__sleep_5\tUnix.sleep\tunix.ml:1\tsource=6
"""
LIST = "\n\nlet card l = l\n"
REPORT = (
    sample("camlMain__run_1")
    + sample("camlWool__List__card_2+0x0", 2)
    + sample("camlWool__List__card_2+0x8", 3)
    + sample("camlZ__add_3", 4)
)
NOWHERE = {"PATH": "", "OCAMLLIB": "", "OPAM_SWITCH_PREFIX": ""}


def application(libraries, built="/workspace_root"):
    """The folder of a program.  LIBRARIES is the way from there to where they are installed."""
    app = scratch().resolve() / "app"
    write(app, "main.ml", "let run () = ()\n")
    write(app, "prog.map", MAP.format(app=app, built=built.format(app=app)))
    files = {
        "wool/wool.a": "",
        "wool/list.ml": LIST,
        "wool/tiny.ml": "let one = 1\n",
        "cotton/cotton.a": "",
        "cotton/list.ml": LIST,
        "cotton/z.ml": "let other = 1\n" * 3,
        "zarith/z.ml": "\nlet add a b = a\n",
    }
    for name, text in files.items():
        write(app / libraries, name, text)
    return app


def mine(app, report, *arguments, **options):
    done = run(BUILD / "mlreport", "--to=json", *arguments, stdin=report, cwd=app, **options)
    return {row["name"] for row in json.loads(done.stdout)["rows"] if row["mine"]}


class Installed(unittest.TestCase):
    def assert_found(self, app, libraries, **env):
        env = {**NOWHERE, **env}
        done = annotate(app, "--to=json", report=REPORT, env=env)
        self.assertEqual(done.warnings, [])
        found = {Path(file["absolute"]): file["counts"] for file in json.loads(done.out)["files"]}
        folder = (app / libraries).resolve()
        expected = {"wool/list.ml": [2], "wool/tiny.ml": [3], "zarith/z.ml": [4]}
        self.assertEqual(
            found, {app / "main.ml": [1], **{folder / name: n for name, n in expected.items()}}
        )
        self.assertEqual(mine(app, REPORT, "-m", "prog.map", env=env), {"Main.run"})

    def test_beside_the_compiler(self):
        app = application("../usr/lib/ocaml", "./_build/default")
        (app / "../usr/bin").mkdir()
        self.assert_found(app, "../usr/lib/ocaml", PATH=f"{app}/../usr/bin")

    def test_in_opams_switch(self):
        self.assert_found(application("sw/lib"), "sw/lib", OPAM_SWITCH_PREFIX="sw")
        self.assert_found(application("_opam/lib"), "_opam/lib")
        built = "{app}/../sw/.opam-switch/build/wool.1/_build/default"
        self.assert_found(application("../sw/lib", built), "../sw/lib")
        app = application("../sw/lib")
        for name in "bin", ".opam-switch":
            (app / "../sw" / name).mkdir()
        self.assert_found(app, "../sw/lib", PATH=f"{app}/../sw/bin")

    def test_a_namesake_in_the_project_is_neither_shown_nor_mine(self):
        app = application("sw/lib")
        write(app, "src/list.ml", "let unrelated = 1\n" * 5)
        self.assert_found(app, "sw/lib", OPAM_SWITCH_PREFIX="sw")

    def test_my_edited_library_is_preferred_to_its_installed_copy(self):
        app = application("_opam/lib")
        write(app, "src/list.ml", "\n" * 5 + LIST)
        write(app, "_build/default/src/wool.a", "")
        report = sample("camlWool__List__card_2+0x0", image=write(app, "_build/default/prog", ""))
        self.assertEqual(lines_of(profile(app, report=report)), {("src/list.ml", 3): 1})
        self.assertEqual(mine(app, report, "-m", "prog.map"), {"Wool.List.card"})

    def test_another_version_is_not_shown(self):
        app = application("_opam/lib")
        write(app, "_opam/lib/wool/list.ml", "\n" * 5 + LIST)
        self.assertEqual(
            set(lines_of(profile(app, report=REPORT, env=NOWHERE))),
            {("main.ml", 1), ("_opam/lib/zarith/z.ml", 2)},
        )

    def test_no_folder_is_asked_for_that_nobody_has(self):
        report = sample("camlWool__Gone__f_4") + sample("camlUnix__sleep_5")
        self.assertEqual(
            annotate(application("_opam/lib"), report=report, env=NOWHERE).warnings,
            ["mlannotate: src/gone.ml: source not found (its library was installed without it); likewise unix.ml"],
        )

    @needs("ocamlfind", "nm")
    def test_a_real_library(self):
        where = run("ocamlfind", "query", "sexplib0", status=None)
        source = Path(where.stdout.decode().strip()) / "sexp.ml"
        if not source.exists():
            self.skipTest("missing sexplib0")
        app = write(scratch(), "main.ml", 'let f () = Sexplib0.Sexp.to_string (Atom "a")\n').parent
        run(*"ocamlfind ocamlopt -g -package sexplib0 -linkpkg main.ml -o main".split(), cwd=app)
        wanted = ("camlMain__f_", "camlSexplib0__Sexp__must_escape_")
        symbols = run("nm", "main", cwd=app).stdout.decode().split()
        report = "".join(f"{symbol} 1\n" for symbol in symbols if symbol.startswith(wanted))
        files = profile(app, report=report, names=("-e", "main"))["files"]
        self.assertEqual({file["path"] for file in files}, {"main.ml", str(source.resolve())})
        self.assertEqual(mine(app, report, "-e", "main"), {"Main.f"})
