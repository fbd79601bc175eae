"""Profiles for mlreport, written as the text of perf script."""

import json

from support import BUILD, run, scratch, write

MLREPORT = str(BUILD / "mlreport")
MS = 1_000_000

# The same functions in two builds: symbol, name, file, line.
SHOP = """\
camlShop__entry Shop.entry shop.ml 1
camlShop__reprice_{0}1 Shop.reprice shop.ml {1}0
camlShop__fun_{0}2 Shop.reprice.(fun) shop.ml {1}1
camlShop__fun_{0}3 Shop.reprice.(fun) shop.ml {1}2
camlShop__even_{0}4 Shop.even shop.ml {1}4
camlShop__odd_{0}5 Shop.odd shop.ml {1}6
camlShop__added_{0}6 Shop.added shop.ml {1}8
camlJson__parse_{0}7 Json.parse json.ml 3
camlStdlib__List__iter_9 Stdlib.List.iter list.ml 108
"""
SHORT = {"main": "entry", "one": "fun_{0}2", "two": "fun_{0}3"}


class Build:
    """A folder with a source and a map.  STAMP and TENS move every stamp and line."""

    def __init__(self, stamp=1, tens=1, folder=None):
        self.folder = folder or scratch()
        sources = {"shop.ml": self.folder, "json.ml": "/home/u/.opam/lib/json", "list.ml": "/b/stdlib"}
        lines = ["#!mlfilt-map 1", "#!image shop", "#!language ocaml"]
        lines += [f"#!source {n}\t{file}\t{at}" for n, (file, at) in enumerate(sources.items(), 1)]
        self.symbols = {}
        for entry in SHOP.format(stamp, tens).splitlines():
            symbol, name, file, line = entry.split()
            number = list(sources).index(file) + 1
            rows = f"0:{line},20:{int(line) + 1}"
            lines.append(f"{symbol}\t{name}\t{file}:{line}\tsource={number}\trows={rows}")
            self.symbols[name.rpartition(".")[2]] = symbol
        self.symbols.update({k: "camlShop__" + v.format(stamp) for k, v in SHORT.items()})
        self.symbols.update(gc="mark_slice", minor="caml_oldify_one", compare="compare_val")
        self.map = write(self.folder, "shop.map", "\n".join(lines) + "\n")

    def script(self, stacks, event="cpu-clock"):
        """STACKS maps "main;reprice+;gc" to a count.  A + is a call from the second line."""
        text = ""
        for stack, count in stacks.items():
            sample = f"shop 7 1.000001: {MS} {event}: \n"
            for frame in reversed(stack.split(";")):
                symbol = self.symbols.get(frame.rstrip("+"), frame)
                offset = "28" if frame.endswith("+") else "8"
                sample += f"\t          4010{offset:0>2} {symbol}+0x{offset} (/opt/shop)\n"
            text += (sample + "\n") * count
        return text

    def run(self, stacks, *options, **more):
        return run(MLREPORT, "-m", self.map, *options, stdin=self.script(stacks), cwd=self.folder, **more)

    def text(self, stacks, *options, **more):
        return self.run(stacks, *options, **more).stdout.decode()

    def report(self, stacks, *options):
        return json.loads(self.text(stacks, "--to=json", *options))


def figures(report, *keys):
    """Each row's figures in milliseconds, by name."""
    return {row["name"]: tuple(row[key] // MS for key in keys) for row in report["rows"]}


def report_of(*arguments, **options):
    return json.loads(run(MLREPORT, "--to=json", *arguments, **options).stdout)
