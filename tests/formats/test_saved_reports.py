"""Reports as people save and paste them get the same names, and the same merged counts or a
message that names the cause."""

import json
import re
import unittest

from report_oracle import label_map, read
from support import DATA, MLFILT, mlfilt, run


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.removesuffix("\n").split("\n"))


def quote(line):
    return ("> " + line).rstrip()


def collapse(line):
    return re.sub(r"[ \t]+", " ", line)


def decimal_commas(line):
    return re.sub(r"(?<![\w.])(\d+)\.(\d+)(?=%|\s|e-|s\)|$)", r"\1,\2", line)


def no_break_spaces(text):
    """As in a web page.  Only tables allow for them."""
    return text if re.search(r"<\?xml|cpu-clock: ", text) else text.replace("  ", "\u00a0 ")


WAYS = {
    "CRLF": each_line(lambda line: line + "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "prompt": lambda text: "me@box:~/src$ profile --all | head -99\n" + text + "me@box:~/src$ \n",
    "title": lambda text: "Profile of run 3\n================\n\n" + text,
    "code fence": lambda text: "```\n" + text + "```\n",
    "indented": each_line(lambda line: "    " + line),
    "indented with a tab": each_line(lambda line: "\t" + line),
    "quoted": each_line(quote),
    "quoted twice, with CRLF": each_line(lambda line: ">" + quote(line) + "\r"),
    "no trailing blanks": each_line(str.rstrip),
    "no final newline": lambda text: text.rstrip("\n"),
    "decimal commas": each_line(decimal_commas),
    "no-break spaces": no_break_spaces,
    "collapsed": each_line(collapse),
    "collapsed and trimmed": each_line(lambda line: collapse(line).strip()),
}


# Where cells are blank or hold blanks, only the padding tells them apart.
NEED_PADDING = ("mem-loads", "app-and-image", "diff", "details-debuginfo")


def letters(text):
    """Layout aside: a table that has lost its padding is not given any."""
    return re.sub(r"\.{4,}", "...", re.sub(r"[ \t\u00a0]", "", text))


class Saved(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.reports = {path.name: read(path) for path in sorted(DATA.glob("reports/*/*.txt"))}
        cls.labels = label_map(*cls.reports.values(), header="#!image prog\n")

    def test_names_are_the_same(self):
        for name, text in self.reports.items():
            clean = mlfilt(text, "-m", self.labels)
            for way, save in WAYS.items():
                with self.subTest(f"{name}, {way}"):
                    saved = mlfilt(save(text), "-m", self.labels)
                    self.assertEqual(letters(saved), letters(save(clean)))

    def merged(self, text):
        """The merged rows, or else the message."""
        done = run(MLFILT, "-m", self.labels, "--merge", "--to=json", stdin=text, status=None)
        if done.returncode == 0:
            return json.loads(done.stdout)["rows"]
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        return done.stderr.decode()

    def test_merged_counts_are_the_same_or_the_cause_is_named(self):
        compared = 0
        for name, text in self.reports.items():
            clean = self.merged(text)
            for way, save in WAYS.items():
                with self.subTest(f"{name}, {way}"):
                    saved = self.merged(save(text))
                    may_be_refused = "collapsed" in way and any(n in name for n in NEED_PADDING)
                    if isinstance(clean, str):
                        self.assertIsInstance(saved, str)
                    elif may_be_refused and isinstance(saved, str):
                        self.assertRegex(saved, r"standard input:\d+: .* pasted, its blanks")
                    else:
                        self.assertEqual(saved, clean)
                        compared += len(clean)
        self.assertGreater(compared, 5000)

    def test_lines_that_end_in_cr_alone_are_not_merged(self):
        for name, text in self.reports.items():
            self.assertIn(":1: lines end in CR alone", self.merged(text.replace("\n", "\r")), name)
