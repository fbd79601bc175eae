"""The scanner's two searches."""

import unittest

from support import BUILD, run


class Cues(unittest.TestCase):
    def test_the_vectorised_search_equals_the_portable_one(self):
        found = run(BUILD / "tests/cues/compare").stdout.strip()
        if found == b"portable":
            self.skipTest("this processor has no AVX2")
        self.assertGreater(int(found), 5000)
