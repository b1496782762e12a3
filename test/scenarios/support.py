"""What the scenarios share."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build")).resolve()
BIN = BUILD / "bin"
EXAMPLES = ROOT / "docs/examples"


class Scenario(unittest.TestCase):
    """Each test runs its commands in a folder of its own, self.folder."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="ringmpi-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def command(self, *words, env=None, **options):
        """Runs to the end, whatever the exit status. `env` adds to the environment."""
        options = {"cwd": self.folder, "text": True, "capture_output": True, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run([str(word) for word in words], env={**os.environ, **(env or {})},
                              **options)

    def output_of(self, *words, **options):
        """The standard output of a command that must succeed."""
        result = self.command(*words, **options)
        self.assertEqual(result.returncode, 0, f"{words}\n{result.stdout}{result.stderr}")
        return result.stdout

    def compile(self, source, *flags, wrapper="mpicc"):
        program = self.folder / Path(source).stem
        self.output_of(BIN / wrapper, *flags, "-g", source, "-lm", "-o", program)
        return program

    def compile_once(self, source, *flags):
        """For a program that many tests use. One run of test/run.py compiles it for all."""
        program = self.folder / source.stem
        kept = Path(os.environ.get("SHARED_PROGRAMS", self.folder),
                    hashlib.sha256(repr((source, flags)).encode()).hexdigest())
        with open(f"{kept}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if kept.exists():
                shutil.copy(kept, program)
            else:
                shutil.copy(self.compile(source, *flags), kept)
        return program

    def mpiexec(self, *words, **options):
        return self.command(BIN / "mpiexec", *words, **options)

    def job_output(self, *words, **options):
        return self.output_of(BIN / "mpiexec", *words, **options)
