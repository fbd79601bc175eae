"""What must hold between a report and its filtered text.  It shares nothing with the product:
symbols are found by regular expressions, and cells by the ruler or the separator."""

import re

from support import CORPUS, DATA, scratch, write

COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
LABEL = r"(?<![\w.])(?:L|loop|x|Chunk)_\d+\b"
UNIT_WORD = r"(?:entry|code_begin|code_end|data_begin|data_end|gc_roots|frametable)"
RAW = rf"(?<![\w/])caml[A-Z][\w$.]*(?:_\d+|[_.]{UNIT_WORD}|\.\d+)(?![\w$])"
PERF_FORM = rf"(?<=[ ;-])(?:[A-Z]\w*\.)+(?:\S+?_\d+|{UNIT_WORD})(?=\+0x|[\s;,|]|$)"
HEADING = re.compile(
    r"[#\s]*(?:Overhead|Children|Symbol|Baseline|Samples|Period|Pid:Command)\b(?!:).*Sym"
    r"|# Symbol|.* symbol name$|.* ticks total$| *time +seconds|index % time"
)
BARE_ROW = re.compile(r".*\[[.kguH]\] |(?:[0-9a-f]{8,} +)?\d+ +\d+\.\d{3,4} +[^:\s]| *[\[(]\d+[\])] [a-zL]")
IDENTIFIER = re.compile(r"c?fn=|<symboldata ")


def read(path):
    return path.read_bytes().decode(errors="surrogateescape")


def reports():
    """The samples that the project keeps, and the larger collection if it is there."""
    found = {path.name: path for path in DATA.glob("reports/*/*.txt")}
    for pattern in ("reports/*/*.txt", "published/*.txt"):
        found.update({path.name: path for path in CORPUS.glob(pattern)})
    return [found[name] for name in sorted(found)]


def label_name(label):
    """Some are far longer than any column, and some labels share one."""
    number = int(label.rpartition("_")[2]) % 97
    return f"Prog.{'Deep.' * (number % 12)}f{number}", f"prog.sml:{70000 + number}"


def label_map(*texts, header=""):
    labels = sorted({label for text in texts for label in re.findall(LABEL, text)})
    lines = ("\t".join((label, *label_name(label))) + "\n" for label in labels)
    return write(scratch(), "labels.map", header + "".join(lines))


def perf_form(raw):
    text = raw.removeprefix("caml").replace("__", ".")
    return re.sub(r"\$([0-9a-f]{2})", lambda escape: chr(int(escape[1], 16)), text)


def spelling(symbol, in_stack):
    """For programs with no double underscore in a name."""
    if re.fullmatch(LABEL, symbol):
        return "%s [%s]" % label_name(symbol)
    text = perf_form(symbol) if symbol.startswith("caml") else symbol
    text = text.removeprefix("Dune.exe.")
    parts = re.fullmatch(r"((?:[A-Z]\w*\.)+)(.+)_\d+", text)
    if not parts or parts[2] == "fun":
        return text
    if in_stack:
        return text.replace("'", "\u2032")
    unit, ident = parts.groups()
    return unit + (ident if re.fullmatch(r"[\w']+", ident) else f"({ident})")


def is_stack(line):
    frame = re.match(r"(\s+|.*\d: .*)[0-9a-f]+ \S+( \(.*\))?$", line) and (
        line.startswith("\t") or re.search(r"\d\.\d{6}: ", line)
    )
    folded = re.fullmatch(r"\S+;\S+ \d+|(\d+|\d+\.\d+%) [^<\s]\S*", line)
    return bool(frame or folded)


def scopes(lines):
    """Yield for each line the set of lines whose names are told apart, or None, and whether
    they are all held back before any is written."""
    scope, held, has_chains = None, False, False
    for number, line in enumerate(lines):
        if HEADING.match(line):
            scope, held, has_chains = number, True, False
        elif not line.strip():
            if not lines[number - 1].strip() or (held and not has_chains):
                scope = None
        elif "PerfTop:" in line or line.startswith("Index by function name"):
            scope = None
        elif scope is None and BARE_ROW.match(line):
            scope, held = number, False
        elif re.match(r" *(\||--|\d+(\.\d+%)?( \S+)?$)", line):
            has_chains = True
        yield ("identifiers", False) if IDENTIFIER.match(line) else (scope, held)


def originals(lines, symbols):
    """The (line number, symbol) pairs that must end in " {symbol}": those that read like another
    symbol of their table.  Where lines are not held back, the first keeps its bare name."""
    mentions, owners = [], {}
    for number, (line, (scope, held)) in enumerate(zip(lines, scopes(lines))):
        for symbol in symbols.findall(line) if scope is not None and not is_stack(line) else []:
            rivals = owners.setdefault((scope, spelling(symbol, False)), {})
            rivals[symbol] = None
            if spelling(symbol, False) != symbol:
                mentions.append((number, symbol, held, rivals))
    return {
        (number, symbol)
        for number, symbol, held, rivals in mentions
        if len(rivals) > 1 and (held or next(iter(rivals)) != symbol)
    }


def line_pattern(line, symbols, may_pad, keeps_original):
    """Each symbol named, and all else as it was."""
    pattern, copied = "", 0
    for match in symbols.finditer(line):
        pattern += literal(line[copied : match.start()], may_pad and copied)
        name = spelling(match[0], is_stack(line))
        if line.startswith("<symboldata"):
            name = name.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        pattern += re.escape(f"{name} {{{match[0]}}}" if keeps_original(match[0]) else name)
        copied = match.end()
    return pattern + literal(line[copied:], may_pad and copied)


def literal(text, may_pad):
    return " +".join(map(re.escape, re.split(" +", text))) if may_pad else re.escape(text)


def ruled_cells(line, ruler):
    """Cut at the ruler's runs; the blanks between them must be blank."""
    runs = [match.span() for match in re.finditer(r"\.+", ruler)]
    for start, _ in runs[1:]:
        assert not line[start - 2 : start].strip(), f"a cell overflows:\n{ruler}\n{line}"
    return [line[start:end] for start, end in runs[:-1]] + [line[runs[-1][0] :]]


def perf_tables(lines):
    """Yield the line numbers of each heading and of its rows, and the separator if any."""
    for at, line in enumerate(lines):
        heading = re.match(
            r"#\s+(?:Overhead|Children|Symbol|Baseline|Samples|Period|Pid:Command) *([,|\t;_])?",
            line,
        )
        if not heading or "Symbol" not in line or " / " in line or "Events:" in lines[at - 2]:
            continue
        rows = []
        for number in range(at + 1, len(lines)):
            if rows and lines[number].startswith("#"):
                break
            if re.search(r"\[[.kguH]\] ", lines[number]):
                rows.append(number)
        yield at, rows, heading[1]


class Check:
    """Use as `Check(test, before, after).everything()`."""

    def __init__(self, test, before, after, from_perf, left=r"(?!)"):
        """LEFT matches the symbols that the profiler has damaged, which must stay as they are."""
        self.test = test
        test.assertEqual(COLOUR.findall(before), COLOUR.findall(after))
        self.before, self.after = (COLOUR.sub("", text).split("\n") for text in (before, after))
        forms = [RAW, LABEL] + [PERF_FORM] * from_perf
        self.symbols = re.compile(f"(?!{left})(?:{'|'.join(forms)})")
        self.fitted = set()  # lines whose blanks may change

    def tables(self):
        self.test.assertEqual(len(self.before), len(self.after))
        for heading, rows, separator in perf_tables(self.before):
            (self.separated_table if separator else self.ruled_table)(heading, rows, separator)
        self.early_mlprof_tables()

    def everything(self):
        """Gives the number of symbols that were looked at."""
        self.tables()
        kept = originals(self.before, self.symbols)
        for number, (old, new) in enumerate(zip(self.before, self.after)):
            if number in self.fitted:
                old, new = (re.sub(r" +", " ", re.sub(r"\.{4,}", "....", s)) for s in (old, new))
            # Rows with no heading, and gprof's index, keep their columns as far as they can.
            may_pad = re.search(r"\[[.k]\] ", old) or re.match(r" *[\[(]\d+[\])] [^\d ]", old)
            pattern = line_pattern(old, self.symbols, may_pad, lambda s: (number, s) in kept)
            if number in self.fitted:
                pattern, new = (re.sub(r"(\\? \+?)(?=\\?[,|\t;_])", "", s) for s in (pattern, new))
            self.test.assertTrue(re.fullmatch(pattern, new), f"line {number + 1}:\n{old}\n{new}")
        return sum(len(self.symbols.findall(line)) for line in self.before)

    def same_cells(self, rows, old_cells, new_cells):
        """Cells without a symbol are as they were, and two symbols never read alike."""
        origin = {}
        for number in rows:
            old, new = old_cells(self.before[number]), new_cells(self.after[number])
            self.test.assertEqual(len(old), len(new), self.after[number])
            for was, now in zip(old, new):
                if not re.search(r"\[[.kguH]\] |Symbol", was):
                    self.test.assertEqual(was, now, self.after[number])
                elif was.strip() != now.strip():
                    self.test.assertEqual(origin.setdefault(now.strip(), was.strip()), was.strip())

    def ruled_table(self, heading, rows, _):
        old_ruler, new_ruler = self.before[heading + 1], self.after[heading + 1]
        self.same_cells(
            [heading] + rows,
            lambda line: ruled_cells(line, old_ruler),
            lambda line: ruled_cells(line, new_ruler),
        )
        if old_ruler != new_ruler:
            self.fitted.update([heading, heading + 1] + rows)

    def separated_table(self, heading, rows, separator):
        self.same_cells([heading] + rows, *[lambda line: line.split(separator)] * 2)
        growth = {
            self.after[n].rindex(separator) - self.before[n].rindex(separator)
            for n in [heading] + rows
        }
        self.test.assertEqual(len(growth), 1, "the rows have grown unevenly")
        self.fitted.update([heading] + rows)

    def early_mlprof_tables(self):
        """The shares end in one column if they did before, and otherwise no blank changes."""
        for heading, line in enumerate(self.before):
            if not line.endswith("ticks total"):
                continue
            end = heading + 1
            while self.before[end].endswith("%"):
                end += 1
            if len(set(map(len, self.before[heading + 1 : end]))) == 1:
                self.test.assertEqual(len(set(map(len, self.after[heading + 1 : end]))), 1)
                self.fitted.update(range(heading + 1, end))
