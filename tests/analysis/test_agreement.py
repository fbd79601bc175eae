"""On random profiles, every view and export has the figures that the definitions give."""

import base64
import collections
import csv
import gzip
import io
import json
import random
import re
import unittest
from collections.abc import Iterator
from typing import Any, NamedTuple

from record_support import numbers
from report_support import MLREPORT
from support import MLANNOTATE, run, scratch, write

EVENTS = ("cpu-clock", "page-faults")
ML = [f"Web.f{number}" for number in range(6)]
MINE = {*ML, "Web.inlined"}
# None of these claims what runs under it, so a function has one category.
OTHERS = ["Stdlib.List.iter", "compare_val", "memmove"]
Figures = dict[str, tuple[int, ...]]


class Sample(NamedTuple):
    event: str
    thread: int
    frames: list[tuple[str, int]]  # Functions and offsets, from the outermost.
    weight: int

    def names(self) -> list[str]:
        """Each ML function has inlined code at offset 0x20."""
        return [each for name, at in self.frames for each in [name, *["Web.inlined"] * (name in ML and at == 0x28)]]


def symbol(name: str) -> str:
    return "caml" + name.replace(".", "__") + "_1" if "." in name else name


def draw_samples(seed: int) -> list[Sample]:
    draw = random.Random(seed)

    def frames() -> list[tuple[str, int]]:
        part = [(draw.choice(ML + OTHERS), draw.choice([0x8, 0x18, 0x28])) for _ in range(draw.randint(1, 5))]
        return part * draw.choice([1, 1, 2, 40]) + [(draw.choice(ML + OTHERS + ["mark_slice"]), draw.choice([0x8, 0x28]))]

    # A weight is a multiple of the one period of its event, so that counts can stand for weights.
    return [Sample(EVENTS[n % 2], draw.randint(7, 9), frames(), draw.randint(1, 4)) for n in range(40)]


def script_of(samples: list[Sample]) -> str:
    text = ""
    for event, thread, frames, weight in samples:
        lines = "".join(f"\t 4010{at:02x} {symbol(name)}+0x{at:x} (/opt/web)\n" for name, at in reversed(frames))
        text += f"web 7/{thread} 1.000001: 1 {event}: \n{lines}\n" * weight
    return text


def figures_of(stacks: Iterator[tuple[list[str], int]]) -> Figures:
    """Self, total and charged, by the definitions."""
    own, total, charged = (collections.Counter[str]() for _ in range(3))
    for names, weight in stacks:
        own[names[-1]] += weight
        total.update(dict.fromkeys(names, weight))
        charged[next((name for name in reversed(names) if name in MINE), "")] += weight
    return {name: (own[name], total[name], charged[name]) for name in total}


def tree_stacks(nodes: list[dict[str, Any]]) -> Iterator[tuple[list[str], int]]:
    path: list[str] = []
    for node in nodes:
        path[node["depth"] - 1 :] = [node["name"]]
        yield path, node["self"]


def page_stacks(data: dict[str, Any]) -> Iterator[tuple[list[str], int]]:
    own, values = (numbers(iter(gzip.decompress(base64.b64decode(data[key]["packed"] + "=="))))
                   for key in ("samples", "whole"))  # fmt: skip
    weights = []
    for _ in range(data["samples"]["count"]):
        series, weight, *_, slices = (next(own) for _ in range(9))
        weights.append(0 if series else weight)
        for _ in range(3 * slices):
            next(own)
    path: list[str] = []
    sample = 0
    for _ in weights:
        stem, more = next(values), next(values)
        path[stem:] = [data["rows"][data["sites"][2 * next(values)]]["name"] for _ in range(more)]
        sample = (sample + next(values)) % len(weights)
        if weights[sample]:
            yield path, weights[sample]


def callgrind_figures(text: str) -> tuple[collections.Counter[str], collections.Counter[str]]:
    """Each function's own cost, and that of the calls to it."""
    own, called = collections.Counter[str](), collections.Counter[str]()
    names: dict[str, str] = {}
    current: dict[str, str] = {}
    for line in text.splitlines():
        if found := re.match(r"(c?fn)=\((\d+)\) ?(\S*)", line):
            current[found[1]] = names.setdefault(found[2], found[3])
        elif line[:1].isdigit():
            (called if "cfn" in current else own)[current.pop("cfn", current["fn"])] += int(line.split()[1])
    return own, called


class Agreement(unittest.TestCase):
    folder = scratch()

    @classmethod
    def setUpClass(cls) -> None:
        lines = ["#!mlfilt-map 2", "#!language ocaml", f"#!source 1\tweb.ml\t{cls.folder}"]
        for n, name in enumerate(ML):
            line = 3 * n + 1
            lines.append(f"#!caller {2 * n + 1}\t{name}\tweb.ml:{line}\tsource=1")
            lines.append(f"#!caller {2 * n + 2}\tWeb.inlined\tweb.ml:19\tin={2 * n + 1}\tcall={line + 2}\tsource=1")
            lines.append(f"{symbol(name)}\t{name}\tweb.ml:{line}\tsource=1\trows=0:{line},10:{line + 1},20:20^{2 * n + 2}")
        write(cls.folder, "web.map", "\n".join(lines) + "\n")
        write(cls.folder, "web.ml", "".join(f"let {name[4:]} () =\n  ();\n  ()\n" for name in [*ML, "Web.inlined"]))

    def output(self, program: str, *options: str) -> str:
        return run(program, "-m", "web.map", *self.narrowing, *options, "profile", cwd=self.folder).stdout.decode()

    def report(self, *options: str) -> Any:
        return json.loads(self.output(MLREPORT, "--to=json", *options))

    def assert_rows(self, rows: list[dict[str, Any]], right: Figures) -> None:
        found = {row["name"]: (int(row["self"]), int(row["total"]), int(row["charged"])) for row in rows}
        self.assertEqual({name: value for name, value in found.items() if name[0] != "<"}, right)

    def check_tables(self, samples: list[Sample], right: Figures, whole: int) -> None:
        self.assert_rows(self.report()["rows"], right)
        self.assert_rows(list(csv.DictReader(io.StringIO(self.output(MLREPORT, "--to=csv")))), right)
        text = self.output(MLREPORT, "--sort=total", "--threshold=0")
        for name, (_, total, _) in right.items():
            self.assertRegex(text, rf" {100 * total / whole:.1f}%  {re.escape(name)}\b")
        for kind in "function line module file category command thread".split():
            report = self.report(f"--by={kind}")
            for key in "self", "charged":
                self.assertEqual(sum(row[key] for row in report["rows"]), whole, (kind, key))
            self.assertEqual(sum(sum(row["charged_by_category"].values()) for row in report["rows"]), whole)
        for row in report["rows"]:
            self.assertEqual(row["self"], sum(each.weight for each in samples if each.thread == row["thread"]))

    def check_calls(self, samples: list[Sample], right: Figures) -> None:
        self.assertEqual(figures_of(tree_stacks(self.report("--tree")["tree"])), right)
        rows = self.report("--callers=.")["rows"]
        self.assert_rows(rows, right)
        for row in rows:
            for caller in {call["name"] for call in row["callers"]}:
                sites = [call["total"] for call in row["callers"] if call["name"] == caller]
                pair = (caller, row["name"])
                weight = sum(each.weight for each in samples if pair in zip(each.names(), each.names()[1:]))
                # A sample with the call at two sites counts at both.
                self.assertTrue(max(sites) <= weight <= sum(sites), pair)

    def check_source(self, right: Figures, whole: int) -> None:
        document = json.loads(self.output(MLANNOTATE, "--to=json"))
        own = {name: value[0] for name, value in right.items() if value[0]}
        self.assertEqual({f["name"]: f["counts"][0] for f in document["functions"] if f["counts"][0]}, own)
        self.assertEqual(
            {d["name"]: tuple(d[key]["count"] for key in ("self", "total", "charged")) for d in document["definitions"]},
            {name: value for name, value in right.items() if name in MINE},
        )
        lines = [line for file in document["files"] for line in file["lines"]]
        for parts in document["categories"], document["files"] + document["unplaced"], lines + document["unplaced"]:
            self.assertEqual(sum(part["counts"][0] for part in parts), whole)
        text, notes = self.output(MLANNOTATE, "--all"), self.output(MLANNOTATE, "--to=quickfix")
        for name in MINE & set(right):
            shares = [f"{100 * value / whole:.2f}%" for value in right[name]]
            self.assertIn(f"-- {name}: self {shares[0]}, charged {shares[2]}, total {shares[1]}", text)
            counts = re.findall(rf"note: [\d.]+% \S+ \((\d+) .* in {name},", notes)
            self.assertEqual(sum(map(int, counts)), right[name][0])

    def check_page(self, right: Figures, whole: int) -> None:
        page = self.output(MLANNOTATE, "--to=html")
        data = json.loads(page.split('id="data">')[1].split("</script>")[0])
        self.assertEqual(figures_of(page_stacks(data)), right)
        table = page.split('id="functions"')[1].split("</table>")[0]
        cells = {data["rows"][int(row)]["name"]: rest for row, rest in re.findall(r'data-row="(\d+)">(.*)', table)}
        for name, (own, total, charged) in right.items():
            shares = [f"{100 * value / whole:.4f}" for value in (charged, own, total)]
            self.assertEqual(re.findall(r"--p:([\d.]+)", cells[name])[:3], shares)

    def check_exports(self, samples: list[Sample], right: Figures) -> None:
        lines = [line.rpartition(" ") for line in self.output(MLREPORT, "--to=folded").splitlines()]
        folded = (([re.sub(r"(_1)?( \[.*)?$", "", f) for f in stack.split(";")[1:]], int(n)) for stack, _, n in lines)
        self.assertEqual(figures_of(folded), right)
        self.output(MLREPORT, "--to=pprof", "-o", "out.pprof")
        self.assert_rows(json.loads(run(MLREPORT, "--to=json", "out.pprof", cwd=self.folder).stdout)["rows"], right)
        own, called = callgrind_figures(self.output(MLANNOTATE, "--to=callgrind"))
        for name, (right_own, total, _) in right.items():
            as_root = sum(each.weight for each in samples if each.names()[0] == name)
            self.assertEqual((own[name], called[name] + as_root), (right_own, total), name)

    def test_random_profiles(self) -> None:
        for seed in range(12):
            everything = draw_samples(seed)
            write(self.folder, "profile", script_of(everything))
            event, threads = EVENTS[seed % 2], [7, 8, 9][: 1 + seed % 3]
            self.narrowing = [f"--event={event}", *(f"--thread={thread}" for thread in threads if len(threads) < 3)]
            samples = [each for each in everything if each.event == event and each.thread in threads]
            right = figures_of((each.names(), each.weight) for each in samples)
            whole = sum(each.weight for each in samples)
            with self.subTest(seed=seed):
                self.check_tables(samples, right, whole)
                self.check_calls(samples, right)
                self.check_source(right, whole)
                self.check_page(right, whole)
                self.check_exports(samples, right)
