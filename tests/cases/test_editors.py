"""Real editors, on mlannotate's notes and with the plug-ins in contrib/."""

import json
import os
import re
import unittest

from annotate_support import annotate, project, record
from support import BUILD, SOURCE, needs, run, write

CONTRIB = SOURCE / "contrib"
ENV = {"PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
# A shell, or an editor's command line, would trip on each of these.
SOURCE_NAME = 'it\'s a "loom" $(touch run) %#é.ml'
REPORT_NAME = '-a "report"; $(touch run) it\'s.txt'


def awkward_project():
    root = project(loom=SOURCE_NAME)
    (root / "script.txt").rename(root / REPORT_NAME)
    return root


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


class VimTests:
    def drive(self, root, *commands):
        """What the commands gave to Say() or Where()."""
        prelude = [
            f"let &runtimepath .= ',' . {str(CONTRIB / 'vim')!r}",
            "runtime plugin/mlannotate.vim",
            "let g:said = []",
            "let Say = {value -> add(g:said, value)}",
            "let Where = {-> add(g:said, [expand('%:t'), line('.'), col('.')])}",
            "let Signs = {-> add(g:said, map(sign_getplaced('%', {'group': '*'})[0].signs,"
            " {_, s -> [s.lnum, trim(sign_getdefined(s.name)[0].text)]}))}",
        ]
        ending = ["call writefile([json_encode(g:said)], 'said')", "qall!"]
        write(root, "test.vim", "\n".join(prelude + list(commands) + ending) + "\n")
        run(self.PROGRAM, "-Nu", "NONE", "-i", "NONE", "-nes", "-S", "test.vim", cwd=root, env=ENV)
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


@needs("vim")
class Vim(VimTests, unittest.TestCase):
    PROGRAM = "vim"


@needs("nvim")
class Neovim(VimTests, unittest.TestCase):
    PROGRAM = "nvim"


@needs("emacs")
class Emacs(unittest.TestCase):
    PRELUDE = """
      (require 'mlannotate)
      (defun say (value) (princ (json-encode value)) (terpri))
      (defun where () (say (vector (file-name-nondirectory buffer-file-name)
                                   (line-number-at-pos) (current-column))))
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
