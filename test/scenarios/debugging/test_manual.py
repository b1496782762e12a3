"""The wrong programs print what docs/debugging.md shows."""

import re
import subprocess

from ..support import ROOT
from .support import WRONG, Debugging

SESSION = re.compile(r"(?ms)^```console\n\$ mpiexec ([^\n]* \./(\w+))\n(.*?)^```")


class Manual(Debugging):
    def test_sessions(self):
        sessions = SESSION.findall((ROOT / "docs/debugging.md").read_text(encoding="utf-8"))
        self.assertGreater(len(sessions), 5)
        for words, name, shown in sessions:
            with self.subTest(words):
                self.compile(WRONG / f"{name}.c")
                result = self.mpiexec(*words.split(), capture_output=False,
                                      stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                self.assertEqual(result.stdout, shown)
