"""The benchmark's rows.  Each makes its input at a scale, races mlfilt's programs against their
peers, and checks what they wrote."""

import itertools
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import named_copy
import reports
from inputs import SYMBOLS, Inputs, draw, functions_in, output_of, tool, write_repeated
from measure import Run, race

MILLION = 1_000_000
SUM_SCRIPT = r"""{ symbol = $(NF - 1); sum[substr(symbol, 1, index(symbol, "+0x") - 1)] += $4 }"""
SUM_CHAINS = r"""/^\t/ { if (period) sum[substr($2, 1, index($2, "+0x") - 1)] += period; period = 0
                         next } { period = $4 }"""
SUM_FRAMES = (
    r"""/^\t/ { sum[substr($2, 1, index($2, "+0x") - 1)] += period; next } { period = $4 }"""
)
SUM_ROWS = r"""!/^#/ { sum[$NF] += $2 }"""
PRINT_SUMS = r"""END { for (symbol in sum) printf "%s %.0f\n", symbol, sum[symbol] }"""


@dataclass
class Result:
    work: str
    size: int
    ours: list[Run]
    peers: list[Run]


Row = Callable[[Inputs, int], Iterator[Result]]


def check(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"wrong output: {what}")


def repeats(path: Path, unit: str, times: int) -> bool:
    data = unit.encode()
    with path.open("rb") as file:
        return all(file.read(len(data)) == data for _ in range(times)) and not file.read(1)


def mlfilt(inputs: Inputs, stdin: Path, *flags: str | Path) -> Run:
    return Run("mlfilt", [inputs.build / "mlfilt", *flags], stdin)


def filter_cases(inputs: Inputs) -> Iterator[tuple[str, dict[str, str], list[str | Path]]]:
    perf_forms = {raw: raw[4:].replace("__", ".") for raw in inputs.ocaml_symbols()}
    yield "OCaml", perf_forms, []
    names = {form: form.rpartition("_")[0] for form in perf_forms.values()}
    yield "OCaml in perf's form", names, ["--no-location"]
    yield "C++", inputs.cxx_names(), []
    names = {f"L_{label}": inputs.large_map_name(label) for label in range(SYMBOLS)}
    yield "MLton", names, ["-m", inputs.large_map(SYMBOLS)]


def filter_script(inputs: Inputs, scale: int) -> Iterator[Result]:
    for language, names, flags in filter_cases(inputs):
        for chains in (False, True):
            text, named = inputs.script(names, chains, Path(flags[1]) if "-m" in flags else None)
            source = write_repeated(inputs.folder / "input.txt", text, 10 * scale)
            ours = mlfilt(inputs, source, *flags)
            others = ["llvm-cxxfilt", "rustfilt", "cat"] if scale == 1 and not chains else []
            peers = [
                Run(peer, [peer], source) for peer in ["c++filt", *others] if shutil.which(peer)
            ]
            race(inputs.folder, [ours, *peers])
            check(repeats(ours.output, named, 10 * scale), f"{language} names")
            work = f"{language}, {'call chains' if chains else 'one line a sample'}"
            yield Result(work, source.stat().st_size, [ours], peers)


def plain_text(inputs: Inputs, scale: int) -> Iterator[Result]:
    prose = (Path(__file__).resolve().parent.parent / "COPYING").read_text()
    c_names = functions_in(tool("ocamlopt.opt"), r"caml_[a-z_]+", "-D")
    frames, _ = inputs.script({name[5:]: "" for name in c_names}, True)
    for work, text in ("prose", prose * (len(frames) // len(prose))), ("C frames", frames):
        source = write_repeated(inputs.folder / "input.txt", text, 10 * scale)
        ours, peer = mlfilt(inputs, source), Run("cat", ["cat"], source, piped=True)
        ours.piped = True
        race(inputs.folder, [ours, peer])
        check(repeats(ours.output, text, 10 * scale), "plain text")
        yield Result(f"no symbols, through pipes: {work}", source.stat().st_size, [ours], [peer])


def distinct_symbols(inputs: Inputs, scale: int) -> Iterator[Result]:
    stems = itertools.cycle(symbol.rpartition("_")[0] for symbol in inputs.ocaml_symbols())
    source = inputs.folder / "input.txt"
    with source.open("w") as file:
        pieces = itertools.islice(inputs.script_pieces(False), MILLION * scale)
        for stamp, ((before, after), stem) in enumerate(zip(pieces, stems)):
            file.write(f"{before}{stem}_{stamp}{after}")
    ours, peer = mlfilt(inputs, source), Run("c++filt", ["c++filt"], source)
    race(inputs.folder, [ours, peer])
    with source.open() as given, ours.output.open() as got:
        renamed = (line.replace(" caml", " ").replace("__", ".") for line in given)
        check(all(a == b for a, b in itertools.zip_longest(renamed, got)), "distinct symbols")
    yield Result("every symbol distinct", source.stat().st_size, [ours], [peer])


def one_symbol(inputs: Inputs, scale: int) -> Iterator[Result]:
    if scale > 1:
        return
    ours = Run("mlfilt", [inputs.build / "mlfilt", "camlTest__f_77"], repeat=500)
    peer = Run("c++filt", [tool("c++filt"), "_ZN4Loom4spinEi"], repeat=500)
    race(inputs.folder, [ours, peer])
    check(repeats(ours.output, "Test.f\n", 500), "one symbol")
    yield Result("one symbol, start to exit", 0, [ours], [peer])


def load_map(inputs: Inputs, scale: int) -> Iterator[Result]:
    path, label = inputs.large_map(MILLION * scale), 654321
    ours = Run("mlfilt", [inputs.build / "mlfilt", "-m", path, f"L_{label}"])
    table = f'{{ names[$1] = $2 " [" $3 "]" }} END {{ print names["L_{label}"] }}'
    peer = Run("mawk", [tool("mawk"), "-F", r"\t", table, path])
    race(inputs.folder, [ours, peer])
    for run in ours, peer:
        check(run.output.read_text() == inputs.large_map_name(label) + "\n", "the large map")
    yield Result(f"a map of {scale} million labels", path.stat().st_size, [ours], [peer])


def copy_programs(inputs: Inputs, scale: int) -> Iterator[Result]:
    for work, program in named_copy.programs(inputs, scale):
        yield Result(work, program.stat().st_size, *named_copy.compare(inputs, program))


def column_total(path: Path, column: int) -> int:
    with path.open() as lines:
        return sum(int(line.split()[column]) for line in lines if line.strip() and line[0] != "#")


def mawk(name: str, script: str, source: Path) -> Run:
    return Run(name, [tool("mawk"), f"{script} {PRINT_SUMS}"], source)


def add_up(inputs: Inputs, work: str, names: Path, peers: list[Run], is_table: bool) -> Result:
    """The totals are checked against the first peer's: periods or, in a table, samples."""
    source = peers[0].stdin
    merge = Run("--merge", [inputs.build / "mlfilt", "-m", names, "--merge"], source)
    fold = Run("--to=folded", [inputs.build / "mlfilt", "-m", names, "--to=folded"], source)
    annotate = Run(
        "mlannotate", [inputs.build / "mlannotate", "-m", names, "--to=callgrind"], source
    )
    race(inputs.folder, [merge, fold, annotate, *peers])
    total = column_total(peers[0].output, -1)
    samples = column_total(merge.output, 1)
    check((samples if is_table else column_total(merge.output, 2)) == total, "merged total")
    check(column_total(fold.output, -1) == total, "folded total")
    check(f"\ntotals: {samples}\n" in annotate.output.read_text(), "annotated total")
    return Result(work, source.stat().st_size, [merge, fold, annotate], peers)


def add_up_script(inputs: Inputs, scale: int) -> Iterator[Result]:
    program, names = inputs.ocaml_program(20_000), inputs.folder / "prog.map"
    output_of(inputs.build / "mlmap", "-o", names, program)
    symbols = dict.fromkeys(draw(functions_in(program, r"camlUnit\w+_\d+")), "")
    source = inputs.folder / "input.txt"
    write_repeated(source, inputs.script(symbols, False, names)[0], 10 * scale)
    yield add_up(inputs, "one line a sample", names, [mawk("mawk", SUM_SCRIPT, source)], False)
    write_repeated(source, inputs.script(symbols, True, names)[0], 10 * scale)
    peers = [mawk("mawk on top frames", SUM_CHAINS, source), mawk("on all", SUM_FRAMES, source)]
    yield add_up(inputs, "call chains", names, peers, False)
    names.unlink()  # later rows would find it by its name


def add_up_rows(inputs: Inputs, scale: int) -> Iterator[Result]:
    for labels in SYMBOLS, MILLION:
        peer = mawk("mawk", SUM_ROWS, inputs.report(MILLION * scale, labels))
        work = f"{scale} million rows of {labels} labels"
        yield add_up(inputs, work, inputs.large_map(labels), [peer], True)


def report(inputs: Inputs, scale: int) -> Iterator[Result]:
    return itertools.starmap(Result, reports.races(inputs, scale))


ROWS: dict[str, Row] = {
    "filter": filter_script,
    "plain": plain_text,
    "distinct": distinct_symbols,
    "start": one_symbol,
    "map": load_map,
    "copy": copy_programs,
    "script": add_up_script,
    "rows": add_up_rows,
    "report": report,
}
