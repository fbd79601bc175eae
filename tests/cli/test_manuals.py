"""--help, the option parsers, the manual pages and the shells' completions agree."""

import os
import pty
import re
import select
import subprocess
import time
import tty
import unittest
from collections import namedtuple
from pathlib import Path

from support import BUILD, SOURCE, needs, run, scratch, write

PROGRAMS = ("mlfilt", "mlmap", "mlannotate", "mlreport")
PROGRAMS += ("mlrecord", "mlcompare") * (BUILD / "mlrecord").exists()
PAGES = sorted(SOURCE.glob("man/*.[1-8]"))
COMPLETION = SOURCE / "contrib/completion"
BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")

# The argument is "", "=FILE" or "[=WHEN]".
Option = namedtuple("Option", "short long argument help")


def options(program):
    text = run(BUILD / program, "--help").stdout.decode()
    found = re.findall(r"(?m)^  (?:(-.), |    )(--[a-z-]+)(\S*) +(.*)", text)
    assert len(found) == len(re.findall(r"(?m)^ +-", text)) > 2, text
    return [Option(*parts) for parts in found]


def spellings(program):
    return {name for option in options(program) for name in option[:2] if name}


def choices(program, option):
    """The words that the parser lists when it refuses a value, if it takes only some."""
    if option.long == "--format":
        return re.split(", | or ", option.help)
    done = run(BUILD / program, option.long + "=?", "--version", status=None)
    listed = re.search("one of (.*), not", done.stderr.decode())
    return listed[1].split(", ") if listed else []


def plain(roff):
    return re.sub(r'\\f[BIRP]|\\[&%c]|"|^\.[A-Z]+ ?', "", roff, flags=re.M).replace("\\-", "-")


def page_entries(program):
    """The tag and the text of each paragraph under OPTIONS."""
    page = (SOURCE / "man" / f"{program}.1").read_text()
    section = re.search(r"(?s)\.SH OPTIONS\n(.*?)\n\.SH ", page)[1]
    section = re.sub(r"(?s)\.RS\n.*?\.RE", lambda inner: inner[0].replace(".TP", ""), section)
    return [plain(entry).split("\n", 1) for entry in re.split(r"(?m)^\.TP.*\n", section)[1:]]


def option_names(text):
    return set(re.findall(r"(?<![\w-])(--[a-z][a-z-]+|-[A-Za-z_](?![\w-]))", text))


class Parsers(unittest.TestCase):
    def test_every_option_of_the_help_is_accepted(self):
        for program in PROGRAMS:
            for option in options(program):
                values = choices(program, option) or ["1-2" if "FROM-TO" in option.argument else "1"] if option.argument else []
                forms = [[f"{option.long}={value}"] for value in values]
                if not option.argument.startswith("="):
                    forms.append([option.long])
                if option.short:
                    forms.append([option.short, *values[:1]])
                for form in forms:
                    with self.subTest(program=program, form=form):
                        self.assertIn(program, run(BUILD / program, *form, "-v").stdout.decode())

    def test_the_help_names_every_choice(self):
        for program in PROGRAMS:
            for option in options(program):
                for choice in choices(program, option):
                    self.assertIn(choice, option.help)

    def test_other_options_are_wrong_usage(self):
        for program in PROGRAMS:
            unknown = {"--unknown", *(f"-{letter}" for letter in "abcdfgjlqxz")} - spellings(
                program
            )
            for name in unknown:
                done = run(BUILD / program, name, status=2)
                self.assertEqual(done.stdout, b"")
                self.assertRegex(done.stderr.decode(), rf"^{program}: .*\nTry '{program} --help'")


class Pages(unittest.TestCase):
    def test_pages_have_the_options_of_the_help(self):
        for program in PROGRAMS:
            with self.subTest(program):
                tags = "\n".join(tag for tag, _ in page_entries(program))
                self.assertEqual(option_names(tags), spellings(program))

    def test_pages_name_every_choice(self):
        for program in PROGRAMS:
            entries = page_entries(program)
            for option in options(program):
                text = "".join(tag + body for tag, body in entries if option.long in tag)
                for choice in choices(program, option):
                    self.assertIn(choice, text, f"{program} {option.long}")

    def test_every_page_is_installed(self):
        listed = re.findall(r"\sman/(\S+\.[1-8])\b", (BUILD / "Makefile").read_text())
        self.assertEqual(sorted(set(listed)), [page.name for page in PAGES])

    def test_references_to_our_pages_lead_somewhere(self):
        for page in PAGES:
            for name, section in re.findall(r"\b(ml[\w-]+) ?\((\d)\)", plain(page.read_text())):
                if name not in ("mlton", "mlprof"):
                    self.assertIn(SOURCE / "man" / f"{name}.{section}", PAGES, page.name)

    @needs("groff")
    def test_groff_has_no_warning(self):
        for page in PAGES:
            with self.subTest(page.name):
                done = run("groff", "-man", "-t", "-ww", "-Tutf8", "-P-cbou", page)
                self.assertEqual(done.stderr.decode(), "")
                self.assertRegex(done.stdout.decode(), rf"NAME\n +{page.stem} ")


class Completions:
    """Types at a real shell, whose Ctrl-T is bound to append the line to a file."""

    @classmethod
    def setUpClass(cls):
        cls.home = scratch()
        for name in ("my prog.map", "report.txt", "sources/a.ml", "sources.txt"):
            write(cls.home, "work/" + name, "")
        cls.lines = write(cls.home, "lines", "")
        write(cls.home, *cls.startup_file)
        cls.terminal, inner = pty.openpty()
        tty.setraw(inner)
        env = {
            "HOME": str(cls.home),
            "PATH": f"{BUILD}:{os.environ['PATH']}",
            "TERM": "xterm",
            "COMPLETION": str(COMPLETION),
        }
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
        cls.shell = subprocess.Popen(
            cls.command, cwd=cls.home / "work", env=env, start_new_session=True, **streams
        )
        os.close(inner)
        cls.screen = b""
        cls.wait_until(lambda: b"ready>" in cls.screen)

    @classmethod
    def tearDownClass(cls):
        cls.shell.kill()
        cls.shell.wait()
        os.close(cls.terminal)

    @classmethod
    def wait_until(cls, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, cls.screen[-2000:]
            if select.select([cls.terminal], [], [], 0.01)[0]:
                cls.screen += os.read(cls.terminal, 65536)

    def complete(self, typed):
        self.lines.write_text("")
        os.write(self.terminal, typed.encode() + b"\t\x14")
        self.wait_until(lambda: self.lines.read_text().endswith("\n"))
        return self.lines.read_text()[:-1]

    def test_every_option(self):
        for program in PROGRAMS:
            for option in options(program):
                typed = f"{program} {option.long}"
                ends = {"": [" "], "=": ["="], "[": [" ", "="]}[option.argument[:1]]
                self.assertIn(self.complete(typed), [typed + end for end in ends])

    def test_every_choice(self):
        for program in PROGRAMS:
            for option in options(program):
                for choice in choices(program, option):
                    line = f"{program} {option.long}={choice}"
                    self.assertEqual(self.complete(line[:-1]).rstrip(), line)

    def test_files_and_folders(self):
        for typed, line in {
            "mlfilt -m my": r"mlfilt -m my\ prog.map",
            "mlfilt --input=rep": "mlfilt --input=report.txt",
            "mlfilt rep": "mlfilt rep",
            "mlfilt --merge cat": "mlfilt --merge cat",
            "mlrecord -F 99 cat rep": "mlrecord -F 99 cat report.txt",
            "mlmap rep": "mlmap report.txt",
            "mlannotate --color rep": "mlannotate --color report.txt",
            "mlannotate -I sou": "mlannotate -I sources/",
        }.items():
            self.assertEqual(self.complete(typed).rstrip(), line)

    def test_another_programs_option_is_not_offered(self):
        self.assertEqual(self.complete("mlmap --mer"), "mlmap --mer")


@unittest.skipUnless(BASH_COMPLETION.exists(), "missing bash-completion")
class Bash(Completions, unittest.TestCase):
    command = ["bash", "-i"]
    startup_file = ".bashrc", (
        f'. {BASH_COMPLETION}; . "$COMPLETION/mlfilt.bash"; PS1="ready>"\n'
        """bind -x '"\\C-t": echo "$READLINE_LINE" >>~/lines; READLINE_LINE='\n"""
    )


@needs("zsh")
class Zsh(Completions, unittest.TestCase):
    command = ["zsh", "-di"]
    startup_file = ".zshrc", (
        'fpath=("$COMPLETION" $fpath); autoload compinit; compinit -u -D; PS1="ready>"\n'
        'save() { print -r -- "$BUFFER" >>~/lines; BUFFER= }; zle -N save; bindkey -e "^T" save\n'
    )

    def test_no_option_is_invented(self):
        specifications = re.sub(
            r"(?m)^(local|syntax).*|\[.*|#.*", "", (COMPLETION / "_mlfilt").read_text()
        )
        if "mlrecord" not in PROGRAMS:
            specifications = re.sub(r"(?s)mlrecord\).*?;;", "", specifications)
        known = set().union(*map(spellings, PROGRAMS))
        self.assertEqual(option_names(specifications), known)
