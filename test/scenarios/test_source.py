"""Rules that the source tree keeps."""

import re
import unittest

from .support import ROOT

MAY_INCLUDE = {
    "shm": {"shm"},
    "dtype": {"dtype", "shm"},
    "coll": {"coll", "dtype", "shm"},
    "lib": {"lib", "impl", "coll", "dtype", "shm"},
    "tools": {"tools", "shm"},
}


class Source(unittest.TestCase):
    def test_includes_point_one_way(self):
        for layer, allowed in MAY_INCLUDE.items():
            for path in (ROOT / layer).rglob("*.[ch]"):
                used = set(re.findall(r'#include "(\w+)/', path.read_text()))
                self.assertLessEqual(used, allowed, path)
