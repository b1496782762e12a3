"""What the tests of memory use share."""

import os
import unittest
from pathlib import Path

from test.scenarios.support import ROOT, Scenario

KIB = 1024
MIB = 1024 * KIB


@unittest.skipIf("-fsanitize" in os.environ.get("CFLAGS", ""), "sanitizers change memory use")
class MemoryScenario(Scenario):
    def build(self, name, *flags):
        return self.compile_once(Path(__file__).with_name(name), f"-I{ROOT}", *flags)
