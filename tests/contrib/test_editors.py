"""Real editors, on mlannotate's notes and with the plug-ins in contrib/."""

import functools
import json
import os
import pty
import re
import subprocess
import unittest

from annotate_support import annotate, project, record, stack, to_pprof, tower, tower_script
from page_support import recorded_plant
from record_support import needs_mlrecord
from support import BUILD, DATA, SOURCE, needs, run, scratch, write

CONTRIB = SOURCE / "contrib"
ENV = {"PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
# A shell, or an editor's command line, would trip on each of these.
SOURCE_NAME = 'it\'s a "loom" $(touch run) %#é.ml'
REPORT_NAME = '-a "report"; $(touch run) it\'s.txt'


def awkward_project():
    root = project(loom=SOURCE_NAME)
    (root / "script.txt").rename(root / REPORT_NAME)
    return root


@functools.cache
def recorded_project():
    root = project()
    write(
        root,
        "hot.ml",
        "let () = ()\nlet rec fib n = if n < 2 then n else fib (n-1) + fib (n-2)\n"
        "let () = print_int (fib 37)\n",
    )
    run("ocamlopt", "-g", "hot.ml", "-o", "hot", cwd=root)
    write(root, REPORT_NAME, record(root, "./hot")[1])
    return root


def tower_with_pprof(script=tower_script()):
    """With an older perf.data, which nothing could read."""
    root = tower()
    os.utime(write(root, "perf.data", "PERFILE2"), (1, 1))
    to_pprof(root, "ml.pprof", script)
    return root


@functools.cache
def recorded_shop():
    """With an older ml.pprof, which nothing could read."""
    root = scratch()
    write(root, "shop.ml", (DATA / "live/shop.ml").read_text().replace("_000;", "_00;"))
    run("ocamlopt", "-g", "shop.ml", "-o", "shop", cwd=root)
    record(root, "./shop", "-F", "200", "--call-graph", "dwarf")
    os.utime(write(root, "ml.pprof", "damaged"), (1, 1))
    return root


TOTALS = [
    [line, f"  total {share}.00%"]
    for line, share in {3: 60, 6: 30, 9: 60, 10: 30, 15: 10, 16: 90}.items()
]
ONLY_CALLS = stack(1, "compare_val", "survey+14", "build+24")


def notes(mode, *options):
    """The line and the text of each, for a recording of plant.ml."""
    command = BUILD / "mlannotate", "--to=quickfix", *options, "ml.pprof"
    text = run(*command, cwd=recorded_plant(mode)).stdout.decode()
    return [[int(line), note] for line, note in re.findall(r":(\d+):\d+: note: (.*)", text)]


def first_note(mode, *options):
    return notes(mode, *options)[0]


@needs_mlrecord("ocamlopt")
class Quickfix(unittest.TestCase):
    def test_a_leak_and_a_wait_are_on_my_lines(self):
        line, note = first_note("--heap", "--event=inuse_space")
        found = re.fullmatch(r"[\d.]+% \((\d+) MB of inuse_space\) charged to Plant.hoard", note)
        # 400,000 pairs in a list, of six words each.
        self.assertEqual(line, 19)
        self.assertAlmostEqual(int(found[1]), 19.2, delta=5)
        note = dict(notes("--wall"))[21]
        found = re.fullmatch(r"[\d.]+% \((\d+) ms of wall-clock\) charged to Plant.rest", note)
        self.assertAlmostEqual(int(found[1]), 400, delta=100)
        self.assertNotIn(21, dict(notes("--wall", "--time=-0.3")))


class VimTests:
    def drive(self, root, *commands, mode=("-es",)):
        """What the commands gave to Say() or Where()."""
        prelude = [
            f"let &runtimepath .= ',' . {str(CONTRIB / 'vim')!r}",
            "runtime plugin/mlannotate.vim",
            "let g:said = []",
            "let Say = {value -> add(g:said, value)}",
            "let Where = {-> add(g:said, [expand('%:t'), line('.'), col('.')])}",
            "let Signs = {-> add(g:said, map(sign_getplaced('%', {'group': '*'})[0].signs,"
            " {_, s -> [s.lnum, trim(sign_getdefined(s.name)[0].text)]}))}",
            f"let Totals = {{-> add(g:said, {self.TOTALS})}}",
            "let Complaint = {-> add(g:said, split(execute('messages'), '\\n')[-1])}",
        ]
        ending = ["call writefile([json_encode(g:said)], 'said')", "qall!"]
        write(root, "test.vim", "\n".join(prelude + list(commands) + ending) + "\n")
        options = "-Nu", "NONE", "-i", "NONE", "-n", *mode
        run(self.PROGRAM, *options, "-S", "test.vim", cwd=root, env=ENV)
        self.assertFalse((root / "run").exists())
        return json.loads((root / "said").read_text())

    def test_plain_quickfix(self):
        root = project(loom="a loom.ml")
        annotate(root, "--to=quickfix", "-o", "hot")
        said = self.drive(root, "cfile hot", "call Where()", "cnext", "call Where()")
        self.assertEqual(said, [["a loom.ml", 5, 5], ["yarn.ml", 3, 3]])

    def test_signs_steps_and_clearing(self):
        said = self.drive(
            awkward_project(),
            f"execute 'MlAnnotate -m prog.map' fnameescape({json.dumps(REPORT_NAME)})",
            "call Where()",
            "call Signs()",
            "cnext",
            "call Where()",
            "call Signs()",
            "cprevious",
            "call Signs()",
            "MlAnnotateClear",
            "edit",
            "call Signs()",
            "call Say(getqflist())",
        )
        signs = [[4, "10"], [5, "50"], [31, "5"]]
        self.assertEqual(
            said, [[SOURCE_NAME, 5, 5], signs, ["yarn.ml", 3, 3], [[3, "20"]], signs, [], []]
        )

    def test_a_failure_is_shown(self):
        said = self.drive(project(), "MlAnnotate absent", "call Say(execute('messages'))")
        self.assertIn("absent: No such file", said[0])

    @needs("ocamlopt", "perf")
    def test_a_recording(self):
        said = self.drive(recorded_project(), "MlAnnotate -e hot perf.data", "call Where()")
        self.assertEqual(said, [["hot.ml", 2, 1]])

    def test_totals_and_callers_from_the_newer_recording(self):
        said = self.drive(
            tower_with_pprof(),
            "MlAnnotate",
            "edit",
            "call Totals()",
            "2",
            "MlAnnotateCallers",
            "call Say(map(getloclist(0), {_, item -> [item.lnum, item.text]}))",
            "call search('Tower.main')",
            'execute "normal \\<CR>"',
            "call Where()",
            "MlAnnotateClear",
            "call Totals()",
            mode=self.MODE_FOR_TOTALS,
        )
        self.assertEqual(said[0], TOTALS)
        self.assertCountEqual(
            said[1][:2],
            [[3, "60.00% Tower.lay calls Tower.lay"], [9, "60.00% Tower.build calls Tower.lay"]],
        )
        self.assertEqual(said[1][2:], [[15, "10.00% Tower.main calls Tower.lay"]])
        self.assertEqual(said[2:], [["tower.ml", 15, 3], []])

    @needs_mlrecord("ocamlopt")
    def test_another_event_and_a_stretch(self):
        first = "call Say([getqflist()[0].lnum, getqflist()[0].text])"
        steps = "MlAnnotate", "MlAnnotateNarrow --event=inuse_space", "MlAnnotateNarrow"
        commands = [command for step in steps for command in (step, first)]
        whole, live, again = self.drive(recorded_plant("--heap"), *commands)
        self.assertEqual((whole, live), (again, first_note("--heap", "--event=inuse_space")))
        self.assertNotEqual(whole, live)
        stretch = "--time=0.1-0.3 --thread=plant"
        said = self.drive(recorded_plant("--wall"), "MlAnnotate", f"MlAnnotateNarrow {stretch}", first)
        self.assertEqual(said, [first_note("--wall", *stretch.split())])

    def test_why_there_are_no_callers(self):
        ask = "MlAnnotateCallers", "call Complaint()"
        root = tower_with_pprof()
        said = self.drive(root, *ask, "MlAnnotate ml.pprof", "12", *ask, "15", *ask)
        said += self.drive(project(), "MlAnnotate -m prog.map script.txt", *ask)
        said += self.drive(project(), "MlAnnotate", "call Complaint()")
        reasons = "No profile", "in no sample", "caller of Tower.main", "no stacks", "no ml.pprof"
        for text, reason in zip(said, reasons, strict=True):
            self.assertIn(reason, text)

    def test_a_profile_with_no_self_time_in_the_source(self):
        said = self.drive(tower_with_pprof(ONLY_CALLS), "MlAnnotate --mine=Tower", "call Where()")
        self.assertEqual(said, [["tower.ml", 6, 3]])

    @needs("ocamlopt", "perf")
    def test_a_jump_to_a_caller_in_perf_data(self):
        commands = "MlAnnotate", "edit shop.ml", "21", "MlAnnotateCallers", "ll", "call Where()"
        self.assertEqual(self.drive(recorded_shop(), *commands), [["shop.ml", 26, 3]])


@needs("vim")
class Vim(VimTests, unittest.TestCase):
    PROGRAM = "vim"
    # It tells a property's text only by drawing it.  The whole file is on the screen.
    MODE_FOR_TOTALS = "--not-a-term", "-T", "dumb", "--cmd", "set nomore lines=50 columns=100"
    TOTALS = (
        "[execute('redraw!'), filter(map(range(1, line('$')), {_, row -> [row, matchstr(join("
        "map(range(1, 100), {_, column -> screenstring(row, column)}), ''), '  total \\S*')]}),"
        " '!empty(v:val[1])')][1]"
    )


@needs("nvim")
class Neovim(VimTests, unittest.TestCase):
    PROGRAM = "nvim"
    MODE_FOR_TOTALS = ("-es",)
    TOTALS = (
        "map(nvim_buf_get_extmarks(0, nvim_create_namespace('mlannotate'), 0, -1,"
        " {'details': v:true}), {_, mark -> [mark[1] + 1, mark[3].virt_text[0][0]]})"
    )


@needs("emacs")
class Emacs(unittest.TestCase):
    PRELUDE = """
      (require 'mlannotate)
      (defun say (value) (princ (json-encode value)) (terpri))
      (defun where () (say (vector (file-name-nondirectory buffer-file-name)
                                   (line-number-at-pos) (current-column))))
      (defun totals ()
        (say (vconcat
              (sort (mapcan (lambda (overlay)
                              (when-let ((text (overlay-get overlay 'after-string)))
                                `([,(line-number-at-pos (overlay-end overlay)) ,text])))
                            (overlays-in (point-min) (point-max)))
                    (lambda (a b) (< (aref a 0) (aref b 0)))))))
      (defun callers-at (line)
        (goto-char (point-min)) (forward-line (1- line))
        (condition-case failure (mlannotate-callers) (user-error (say (cadr failure)))))
      (defun press-return () (call-interactively (key-binding (kbd "RET"))))
      (defun margin ()
        (say (vconcat
              (list left-margin-width)
              (mapcar (lambda (overlay)
                        (let ((share (cadr (get-text-property
                                            0 'display (overlay-get overlay 'before-string)))))
                          (vector (line-number-at-pos (overlay-start overlay))
                                  (string-trim share) (get-text-property 0 'face share))))
                      (sort (overlays-in (point-min) (point-max))
                            (lambda (a b) (< (overlay-start a) (overlay-start b))))))))
    """

    def drive(self, root, forms):
        write(root, "test.el", self.PRELUDE + forms)
        done = run(
            "emacs",
            "-Q",
            "--batch",
            "-L",
            CONTRIB / "emacs",
            "-l",
            root / "test.el",
            cwd=root,
            env=ENV,
        )
        self.assertFalse((root / "run").exists())
        return [json.loads(line) for line in done.stdout.splitlines()]

    def test_plain_compilation_mode(self):
        root = project()
        annotate(root, "--to=quickfix", "-o", "hot")
        said = self.drive(
            root,
            """
          (find-file "hot") (compilation-mode) (compile-goto-error)
          (set-buffer (window-buffer)) (where)""",
        )
        self.assertEqual(said, [["loom.ml", 5, 4]])

    def test_margins_steps_and_clearing(self):
        said = self.drive(
            awkward_project(),
            f"""
          (mlannotate {json.dumps(REPORT_NAME)} "prog.map") (where) (margin)
          (goto-char (point-min)) (let ((create-lockfiles nil)) (insert "\\n"))
          (mlannotate-next) (where) (kill-buffer)
          (mlannotate-previous) (where)
          (mlannotate-next) (margin)
          (mlannotate-clear) (margin)""",
        )
        self.assertEqual(
            said,
            [
                [SOURCE_NAME, 5, 4],
                [
                    8,
                    [4, "10.00%", "mlannotate-heat-3"],
                    [5, "50.00%", "mlannotate-heat-4"],
                    [31, "5.00%", "mlannotate-heat-2"],
                ],
                ["yarn.ml", 3, 2],
                [SOURCE_NAME, 6, 4],
                [8, [3, "20.00%", "mlannotate-heat-3"]],
                [0],
            ],
        )

    def test_a_failure_is_shown(self):
        said = self.drive(
            project(),
            """
          (condition-case failure (mlannotate "script.txt" "absent.map")
            (user-error (say (cadr failure))))""",
        )
        self.assertIn("absent.map: No such file", said[0])

    @needs("ocamlopt", "perf")
    def test_a_recording(self):
        said = self.drive(recorded_project(), '(mlannotate "perf.data" "hot") (where)')
        self.assertEqual(said, [["hot.ml", 2, 0]])

    def test_totals_and_callers_from_the_newer_recording(self):
        said = self.drive(
            tower_with_pprof(),
            """
          (mlannotate) (totals)
          (goto-char (point-min)) (let ((create-lockfiles nil)) (insert "\\n\\n\\n\\n"))
          (callers-at 6) (say (split-string (buffer-string) "\\n" t))
          (search-forward "Tower.main") (press-return) (where)
          (mlannotate-clear) (totals)""",
        )
        self.assertEqual(said[0], TOTALS)
        self.assertEqual(said[1][0], "Callers of Tower.lay (total 70.00%)")
        self.assertCountEqual(
            said[1][1:3], ["  60.00%  Tower.lay  tower.ml:3", "  60.00%  Tower.build  tower.ml:9"]
        )
        self.assertEqual(said[1][3:], ["  10.00%  Tower.main  tower.ml:15"])
        self.assertEqual(said[2:], [["tower.ml", 19, 2], []])

    def test_why_there_are_no_callers(self):
        said = self.drive(tower_with_pprof(), "(callers-at 1) (mlannotate) (callers-at 12)")
        said += self.drive(project(), '(mlannotate "script.txt" "prog.map") (callers-at 5)')
        for text, reason in zip(said, ("No profile", "in no sample", "no stacks"), strict=True):
            self.assertIn(reason, text)

    def test_a_recording_is_offered_and_needs_no_program(self):
        said = self.drive(
            tower_with_pprof(ONLY_CALLS),
            """
          (setq read-file-name-function
                (lambda (prompt _folder _default _must initial &rest _) (say prompt) initial))
          (call-interactively 'mlannotate) (where)""",
        )
        self.assertEqual(said, ["Profile: ", ["tower.ml", 6, 2]])

    @needs("ocamlopt", "perf")
    def test_a_jump_to_a_caller_in_perf_data(self):
        forms = '(mlannotate) (find-file "shop.ml") (callers-at 21) (press-return) (where)'
        self.assertEqual(self.drive(recorded_shop(), forms), [["shop.ml", 26, 2]])

    @needs_mlrecord("ocamlopt")
    def test_another_event_and_a_stretch(self):
        first = "(let ((spot (aref mlannotate--spots 0))) (say (vector (line-number-at-pos) (plist-get spot :text))))"
        said = self.drive(
            recorded_plant("--heap"),
            f'''(mlannotate) (mlannotate-event "promoted_space") {first}
            (mlannotate-narrow "--time=0.3- --thread=plant") {first}''',
        )
        options = "--event=promoted_space", "--time=0.3-", "--thread=plant"
        self.assertEqual(said, [first_note("--heap", options[0]), first_note("--heap", *options)])

    def test_it_compiles_without_warnings(self):
        root = project()
        write(root, "mlannotate.el", (CONTRIB / "emacs/mlannotate.el").read_bytes())
        done = run("emacs", "-Q", "--batch", "-f", "batch-byte-compile", "mlannotate.el", cwd=root)
        self.assertEqual(done.stderr, b"")


class VsCode(unittest.TestCase):
    @needs("ocamlopt", "perf")
    def test_the_tasks_command_gives_lines_that_its_matcher_reads(self):
        task = json.loads((CONTRIB / "vscode/tasks.json").read_text())["tasks"][0]
        self.assertEqual(task["type"], "process")
        root = recorded_project()
        inputs = {"${input:mlannotateProgram}": "hot", "${input:mlannotateReport}": REPORT_NAME}
        arguments = [inputs.get(argument, argument) for argument in task["args"]]
        notes = run(BUILD / task["command"], *arguments, cwd=root).stdout.decode().splitlines()
        pattern = task["problemMatcher"]["pattern"]
        match = re.match(pattern["regexp"], notes[0])
        found = [match[pattern[field]] for field in ("file", "line", "column")]
        self.assertEqual(found, ["hot.ml", "2", "1"])
        self.assertRegex(match[pattern["message"]], r"^\d+\.\d\d% .* Hot\.fib")

    def test_the_tasks_for_a_recording(self):
        root = tower_with_pprof()
        _, latest, named, *_ = json.loads((CONTRIB / "vscode/tasks.json").read_text())["tasks"]
        # A task's input is a terminal.
        outer, terminal = pty.openpty()
        self.addCleanup(os.close, outer)
        self.addCleanup(os.close, terminal)
        for task in latest, named:
            words = [re.sub(r"\$\{input:\w+\}", "ml.pprof", word) for word in task["args"]]
            done = subprocess.run(
                [BUILD / task["command"], *words], stdin=terminal, capture_output=True, cwd=root
            )
            match = re.match(task["problemMatcher"]["pattern"]["regexp"], done.stdout.decode())
            self.assertEqual(match.groups()[:3], ("tower.ml", "2", "3"))

    @needs_mlrecord("ocamlopt")
    def test_the_tasks_for_an_event_and_for_a_part(self):
        file = json.loads((CONTRIB / "vscode/tasks.json").read_text())
        inputs = {each["id"]: each.get("default") or each["options"][3] for each in file["inputs"]}
        for task, event in zip(file["tasks"][3:], ("inuse_space", "alloc_space"), strict=True):
            words = [re.sub(r"\$\{input:(\w+)\}", lambda m: inputs[m[1]], w) for w in task["args"]]
            done = run(BUILD / task["command"], *words, cwd=recorded_plant("--heap"))
            match = re.match(task["problemMatcher"]["pattern"]["regexp"], done.stdout.decode(), re.M)
            self.assertIn(f"B of {event}) charged to Plant.", match[4])
