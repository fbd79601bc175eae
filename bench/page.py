"""How soon the HTML page of 100,000 samples of the OCaml compiler opens, and answers a click."""

import contextlib
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from browser import TOOLS, Browser
from inputs import Inputs, output_of, tool
from measure import Run
from rows import Result, check

SAMPLES = 100_000
MODULES = "arg camlinternalFormat ephemeron format hashtbl list map scanf set".split()
ROUNDS = 3
OPEN_SECONDS, CLICK_SECONDS = 2.0, 0.1
# In this order, each for the first time since the page was opened.
CLICKS = [
    ".frame[aria-level='20']",
    "#unzoom",
    "#folded",
    "#inverted",
    "#folded",
    "#categories li button",
    "#to-source",
    "#functions .clear",
    "#functions th:nth-child(3)",
    "#functions tbody tr:nth-child(20)",
    "#calls .call",
    "#functions th:nth-child(4)",
    "#to-flame",
]
# A click is answered when the screen has been drawn; the page is open when all its frames are.
PAINTED = "const painted = () => new Promise(go => requestAnimationFrame(() => setTimeout(go)));"
SETTLED = """return (async () => {
  do await painted(); while (document.querySelector('[aria-busy]'));
  return performance.now();
})()"""
CLICK = """const it = document.querySelector(arguments[0]), start = performance.now();
it.click();
return painted().then(() => performance.now() - start)"""


def record(inputs: Inputs) -> tuple[Path, int]:
    """The page, and its number of samples."""
    folder = inputs.subfolder("page")
    library = Path(output_of("ocamlopt.opt", "-where").strip())
    for module in MODULES:
        shutil.copy(library / f"{module}.ml", folder / f"copy_{module}.ml")
    sources = [f"copy_{module}.ml" for module in MODULES]
    compiler = [tool("ocamlopt.opt"), "-w", "-a", "-g", "-c", "-stop-after", "scheduling"]
    samples, times = 0, 2
    while samples < SAMPLES:
        times = times * SAMPLES * 21 // (20 * samples) + 1 if samples else times
        command: list[str | Path] = [inputs.build / "mlrecord", "-F", "10000", *compiler]
        done = subprocess.run(
            command + list(sources * times), cwd=folder, check=True, capture_output=True, text=True
        )
        samples = int(re.findall(r"(\d+) samples", done.stderr)[-1])
    output_of(inputs.build / "mlannotate", "--to=html", "-o", "page.html", "ml.pprof", cwd=folder)
    return folder / "page.html", samples


def time_page(browser: Browser, path: Path) -> list[float]:
    """Seconds to open it, and then for each click."""
    browser.load(path, "#flame")
    times = [browser.run(PAINTED + SETTLED)]
    check(browser.value("document.querySelectorAll('.frame').length") > 200, "the flame graph")
    for selector in CLICKS:
        before = browser.value("location.hash")
        times.append(browser.run(PAINTED + CLICK, selector))
        browser.run(PAINTED + SETTLED)
        check(browser.value("location.hash") != before, f"a click on {selector}")
    return [time / 1000 for time in times]


def page(inputs: Inputs, scale: int) -> Iterator[Result]:
    if scale > 1:
        return
    path, samples = record(inputs)
    for kind, tools in TOOLS.items():
        for name in tools:
            tool(name)
        with contextlib.closing(Browser(kind, path.parent)) as browser:
            browser.resize(1400, 900)
            rounds = [time_page(browser, path) for _ in range(ROUNDS)]
        opening, *clicks = (min(times) for times in zip(*rounds))
        for work, seconds, limit in [
            (f"open {samples} samples", opening, OPEN_SECONDS),
            ("slowest click", max(clicks), CLICK_SECONDS),
        ]:
            ours, target = Run(kind, [], seconds=seconds), Run("the target", [], seconds=limit)
            yield Result(f"page in {kind}: {work}", path.stat().st_size, [ours], [target])
