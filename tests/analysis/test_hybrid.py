"""A hybrid CPU records an event for each kind of core.  Every view must give one answer."""

import json
import re
import unittest

from annotate_support import annotate, profile, project, sample
from report_support import report_of

SCRIPT = sample("camlLoom__weave_90+0x4", 1, event="cpu_atom/cycles/") + sample(
    "camlLoom__spin_81+0x14", 99, event="cpu_core/cycles/"
)


def shares_in_each_view(*options: str) -> list[dict[str, float]]:
    root = project()
    report = report_of("-m", "prog.map", *options, stdin=SCRIPT, cwd=root)
    listed = profile(root, *options, report=SCRIPT)["functions"]
    page = annotate(root, "--to=html", *options, report=SCRIPT).out
    table = re.findall(r'<tr data-row="(\d+)"><td class="n share" style="--p:([\d.]+)"', page)
    rows = json.loads(page.split('id="data">')[1].split("</script>")[0])["rows"]
    return [
        {row["name"]: 100 * row["self"] / report["total"] for row in report["rows"]},
        {function["name"]: function["percents"][0] for function in listed if function["counts"][0]},
        {rows[int(row)]["name"]: float(share) for row, share in table},
    ]


class Hybrid(unittest.TestCase):
    def test_the_cores_are_added_up(self) -> None:
        self.assertEqual(shares_in_each_view(), [{"Loom.weave": 1, "Loom.spin": 99}] * 3)

    def test_one_kind_of_core_can_be_chosen(self) -> None:
        self.assertEqual(shares_in_each_view("--event=cpu_atom/cycles/"), [{"Loom.weave": 100}] * 3)
