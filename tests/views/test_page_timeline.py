"""The page's timeline and events, on CPU, wall and heap recordings.  What the script adds up is
checked against mlreport and mlannotate with the same narrowing."""

import json
import random
import re

from page_support import NAMES, PageUser, in_each_browser, recorded_plant
from record_support import needs_mlrecord
from support import BUILD, MLANNOTATE, run, scratch, write

UNITS = {"B": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12}
# The theme's colours of which a stretch of a lane has some pixels.
BANDS_IN = """
const [selector, from, to] = arguments;
const canvas = document.querySelector(selector);
const {data} = canvas.getContext('2d').getImageData(
  from * canvas.width, 0, (to - from) * canvas.width, canvas.height);
const colors = new Set();
for (let at = 0; at < data.length; at += 4) {
  colors.add('#' + [...data.slice(at, at + 3)].map(c => c.toString(16).padStart(2, 0)).join(''));
}
const theme = getComputedStyle(document.documentElement);
return ['mine', 'collector', 'waiting', 'idle']
  .filter(band => colors.has(theme.getPropertyValue('--' + band).trim()));
"""


class Narrowing(PageUser):
    profile = "ml.pprof"

    def output(self, program, *options):
        return json.loads(run(program, "--to=json", *options, self.profile, cwd=self.root).stdout)

    def time_option(self):
        return "--time=" + self.chips()["time"].removesuffix(" s")

    def thread_options(self):
        return [f"--thread={number}" for number in re.findall(r"\((\d+)\)", self.chips()["lane"])]

    def bands(self, start=0, end=1):
        return self.browser.run(BANDS_IN, ".lane canvas", start, end)

    def assert_figure(self, text, weight, total):
        if text.endswith("%"):
            self.assertAlmostEqual(float(text[:-1]), 100 * weight / total, delta=0.0051)
        else:
            number, unit = text.split()
            half = 0.05 if "." in number else 0.5
            self.assertAlmostEqual(float(number), weight / UNITS[unit], delta=half * 1.001)

    def assert_table_is_mlreports(self, *options, columns=(0, 1, 2)):
        """COLUMNS are those of charged, self and total."""
        report = self.output(BUILD / "mlreport", *options)
        self.browser.run("window.listRowsUpTo(Infinity)")
        rows = [row for row in self.table() if row[columns[2]] not in ("0.00%", "0 B")]
        least = 1 if "B" in rows[0][0] else report["total"] * 0.00005
        expected = [row for row in report["rows"] if row["total"] >= least]
        self.assertEqual([row[-3] for row in rows], [row["name"] for row in expected])
        for cells, row in zip(rows, expected):
            for column, figure in zip(columns, ("charged", "self", "total")):
                self.assert_figure(cells[column], row[figure], report["total"])
        return report

    def assert_source_is_mlannotates(self, *options):
        self.settle()
        (file,) = [f for f in self.output(MLANNOTATE, *options)["files"] if f["path"] == "plant.ml"]
        found = "[+it.id.split('-')[1], it.querySelector('b').firstChild.data, it.querySelector('.total')?.textContent]"
        lines = self.each(f"#{self.plant()} p[id]:has(b)", found)
        selves = {line: text.split() for line, text, _ in lines if "%" in text}
        self.assertEqual(
            {line: int(words[0]) for line, words in selves.items()},
            {line["line"]: line["counts"][0] for line in file["lines"]},
        )
        totals = {line: total.strip() for line, _, total in lines if total}
        self.assertEqual(set(totals), {call["line"] for call in file["calls"]})
        for call in file["calls"]:
            self.assert_figure(totals[call["line"]], call["total"]["percent"], 100)

    def plant(self):
        files = dict(self.each("h3", "[it.firstChild.data.trim(), it.parentNode.id]"))
        return files["plant.ml"]


@in_each_browser
@needs_mlrecord("ocamlopt")
class Recordings(Narrowing):
    def load(self, *options, **program):
        self.root = recorded_plant(*options, **program)
        self.open(self.root / "page.html")

    def test_a_drag_and_a_lane_narrow_the_table_the_source_and_the_graph(self):
        self.load(workers=12)
        self.assertLessEqual({"mine", "collector"}, set(self.bands()))
        self.drag(".lane canvas", 0.45, 0.08)
        self.assertEqual(list(self.chips()), ["time"])
        options = [self.time_option()]
        self.assert_table_is_mlreports(*options)
        self.assert_source_is_mlannotates(*options)

        self.click("#functions a", "Plant.lasting")
        report = self.output(BUILD / "mlreport", "--callers=Plant.lasting", *options)
        (row,) = [row for row in report["rows"] if row["name"] == "Plant.lasting"]
        for kind in "callers", "callees":
            shares = self.texts(f"#calls .{kind} .n")
            for text, call in zip(shares, row[kind], strict=True):
                self.assert_figure(text, call["total"], report["total"])
        self.click("#to-flame")
        widths = [width for name, _, width in self.frames() if name == "Plant.lasting"]
        self.assertAlmostEqual(sum(widths), 100 * row["total"] / report["total"], delta=0.01)

        self.undo("time")
        self.click(".lane:nth-child(3) .label")
        self.click("#to-source")
        self.reload()
        self.assertEqual(list(self.chips()), ["lane", "function"])
        self.assert_table_is_mlreports(*self.thread_options())
        self.assertIn("Plant.grind", self.text("#answer"))
        self.assert_readable_in_both_themes()
        self.click(".undo-all")
        self.assert_table_is_mlreports()
        self.back()
        self.assertIn("lane", self.chips())

    def test_the_keys_do_the_same(self):
        self.load(workers=12)
        self.press("l", "Down", "Enter", "Down", " ", "Right", "Right")
        self.press("Right", "Right", "Right", holding="Shift")
        options = [self.time_option(), *self.thread_options()]
        self.assertEqual(len(options), 3)
        self.assert_table_is_mlreports(*options)
        self.assert_source_is_mlannotates(*options)
        self.back()
        self.assertEqual(list(self.chips()), ["lane"])
        self.assertTrue(self.has_focus(".lane"))
        self.press("Escape")
        self.assertEqual(self.chips(), {})
        self.press("Up", "Up", "-")
        self.assertEqual(len(self.texts(".lane")), 1)
        self.press("Tab", holding="Shift")
        self.press("0.1-0.3333", "Enter")
        self.assert_table_is_mlreports("--time=0.1-0.3333")

    def test_a_heap_recording_switches_events_and_keeps_the_selection(self):
        self.load("--heap")
        titles = ["Allocated", "Promoted", "Peak", "At the end"]
        self.assertEqual(self.texts("#events button"), titles)
        self.assertRegex(self.text("#answer"), r"\d [MG]B")
        self.click("#functions a", "Plant.hoard")
        for column, event in (2, "peak_space"), (3, "inuse_space"), (0, "alloc_space"), (1, "promoted_space"):
            if column == 2:
                self.click("#events button", "Peak")
            else:
                self.press("e")
            self.assertEqual(self.text("th[aria-sort]"), titles[column])
            report = self.assert_table_is_mlreports(f"--event={event}", columns=(column, 4, 5))
            (row,) = [row for row in report["rows"] if row["name"] == "Plant.hoard"]
            self.assertEqual(self.texts("tr.chosen .name"), ["Plant.hoard"])
            self.assert_marked(f"{self.plant()}-19")
            self.assert_figure(" ".join(self.text(".marked b").split()[:2]), row["self"], 0)
        self.assert_readable_in_both_themes()
        self.press("l", "Right")
        self.press(*["Right"] * 12, holding="Shift")
        self.assert_table_is_mlreports("--event=promoted_space", self.time_option(), columns=(1, 4, 5))
        self.press("f")
        self.assertRegex(self.texts(".frame .amount")[0], r"^[\d.]+ [KMG]B$")

    def test_a_wall_recording_sets_waiting_apart_and_hides_idle_threads(self):
        self.load("--wall")
        self.assert_table_is_mlreports(columns=(0, 2, 3))
        for _ in "as it was written", "as the script adds it up":
            rows = {row[-3]: [float(cell[:-1]) for cell in row[:2]] for row in self.table()}
            self.assertAlmostEqual(*rows["Plant.rest"], delta=1)
            self.assertGreater(rows["Plant.rest"][1], 2)
            self.assertNotIn("Plant.spare", rows)
            lanes = self.texts(".lane")
            self.assertEqual(self.bands(), ["mine", "collector", "waiting"])
            self.click("#idle")
            self.assert_table_is_mlreports("--idle", columns=(0, 2, 3))
            self.assertIn("Plant.spare", self.texts(NAMES))
            self.assertGreater(len(self.texts(".lane")), len(lanes))
            self.assertIn("idle", self.bands())
            self.assertIn("idle time", self.chips())
            self.press("w")
        self.assert_table_is_mlreports(columns=(0, 2, 3))
        self.drag(".lane canvas", 0.3, 0.95)
        self.assert_table_is_mlreports(self.time_option(), columns=(0, 2, 3))
        self.press("e")
        self.assert_table_is_mlreports(self.time_option(), "--event=cpu-clock", columns=(0, 2, 3))


def crowd(threads, depth):
    """perf's text, for THREADS as (name, number)."""
    draw = random.Random(27)
    lines = []
    for tick in range(3000):
        name, number = draw.choice(threads)
        lines.append(f"{name} 7/{number} {5 + tick / 1000:.6f}: 1000000 cpu-clock: \n")
        frames = [*draw.choices(["fa", "fb", "fc", f"in{tick // 500}"], k=depth), "main"]
        lines += [f"\t 5510a0 {frame}+0x1 (/bin/prog)\n" for frame in frames] + ["\n"]
    return "".join(lines)


@in_each_browser
class Crowds(Narrowing):
    profile = "script.txt"

    def load(self, script):
        self.root = scratch()
        write(self.root, self.profile, script)
        run(MLANNOTATE, "--to=html", "-o", "page.html", self.profile, cwd=self.root)
        self.open(self.root / "page.html")

    def test_hundreds_of_threads_are_grouped_and_their_names_stay_text(self):
        markup = "<img/src=x>&lt"
        threads = [("pool", 100 + n) for n in range(300)] + [(markup, 500 + n) for n in range(60)]
        self.load(crowd(threads + [(f"odd{chr(97 + n)}", 700 + n) for n in range(20)], 4))
        labels = self.texts(".lane .label")
        self.assertEqual(len(labels), 9)
        self.assertEqual(labels[:3] + labels[-1:], ["all", "pool \xd7300", f"{markup} \xd760", "the others \xd715"])
        self.click(".lane .label", labels[2])
        self.assertEqual(self.chips(), {"lane": labels[2]})
        self.assert_table_is_mlreports(f"--thread={markup}")
        self.click(".lane:nth-child(2) .opener")
        self.click(".lane:nth-child(200) .label")
        self.reload()
        self.assertTrue(self.is_on_screen(".lane[aria-selected=true] .label"))
        self.browser.wait_until("!!document.querySelector('[aria-selected=true] .amount').firstChild")
        self.assert_table_is_mlreports(*self.thread_options())
        self.assertEqual(self.texts("img"), [])

    def test_any_stretch_is_mlreports(self):
        self.load(crowd([("prog", 7)], 6))
        for text in "1.2-1.2001", "-0.7", "2.5-", "0.01171875-1.00390625", "1s-2s":
            self.open(self.root / "page.html", f"#source&time={text}")
            self.assert_table_is_mlreports(f"--time={text}")
