"""Small inputs that are easy to misread.  data/misread has for each NAME a command, its input and
the right output.  A command whose first line is "# or a refusal" may also be refused."""

import os
import unittest

from support import BUILD, DATA, run

CASES = DATA / "misread"
# Their text has all that is needed.
NEVER_REFUSED = {"coloured-by-grep", "deferred-call-chain", "memory-columns"}


class Cases(unittest.TestCase):
    def test_each(self):
        commands = sorted(CASES.glob("*.cmd"))
        self.assertGreater(len(commands), 25)
        for command in commands:
            with self.subTest(command.stem):
                done = run(
                    *("bash", "-o", "pipefail", command),
                    stdin=command.with_suffix(".in").read_bytes(),
                    cwd=CASES,
                    env={"PATH": f"{BUILD}:{os.environ['PATH']}"},
                    status=None,
                )
                may_refuse = command.read_text().startswith("# or a refusal\n")
                if may_refuse and command.stem not in NEVER_REFUSED and not done.stdout:
                    self.assertEqual(done.returncode, 1)
                    self.assertRegex(done.stderr, rb"standard input:\d+: .*likely cause")
                else:
                    self.assertEqual(done.stdout, command.with_suffix(".want").read_bytes())
