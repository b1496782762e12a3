"""What the debugging scenarios share."""

import subprocess
from pathlib import Path

from ..support import BIN, EXAMPLES, Scenario

HERE = Path(__file__).parent
WRONG = EXAMPLES / "wrong"


def place(source, text):
    """FILE:LINE of the first line of the source that holds the text."""
    lines = source.read_text().splitlines()
    return f"{source.name}:{next(n for n, line in enumerate(lines, 1) if text in line)}"


class Debugging(Scenario):
    def program(self, name):
        return self.compile_once(HERE / name, "-pthread")

    def assert_says(self, result, status, *phrases):
        self.assertEqual(result.returncode, status, result.stderr)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)

    def start(self, *words):
        job = subprocess.Popen([str(word) for word in (BIN / "mpiexec", *words)], text=True,
                               stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                               stderr=subprocess.PIPE, cwd=self.folder)
        self.addCleanup(job.__exit__, None, None, None)
        self.addCleanup(job.kill)
        return job

    def assert_ends_quietly(self, job):
        self.assertEqual((job.communicate("\n")[1], job.returncode), ("", 0))
