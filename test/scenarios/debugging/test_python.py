"""Reports name the line of a Python script."""

import json
import shutil
import sys
import unittest

from ..support import BUILD
from .support import HERE, Debugging, place

SOLVER = HERE / "solver.py"
LIBRARY = BUILD / "lib/libmpi_abi.so.1"
LOADING = {"MPI_LIBRARY": LIBRARY, "PYTHONDONTWRITEBYTECODE": "1"}
PYTEST = shutil.which("pytest-3") or shutil.which("pytest")


@unittest.skipIf(b"__asan_init" in LIBRARY.read_bytes(), "Python cannot load a sanitized library")
class Python(Debugging):
    def test_deadlock_error_and_crash(self):
        for act, status, phrase in [
                ("stuck", 1, f"comm=MPI_COMM_WORLD) at {place(SOLVER, 'MPI_Recv')}"),
                ("bad", 3, f"bad at {place(SOLVER, 'receive(None)')}"),
                ("crash", 139, f"crash at {place(SOLVER, 'string_at')}")]:
            with self.subTest(act):
                self.assert_says(self.mpiexec(sys.executable, SOLVER, act, env=LOADING), status,
                                 phrase, f"<module> at {place(SOLVER, 'globals()')}")

    @unittest.skipUnless(PYTEST, "pytest is not installed")
    def test_pytest_cannot_swallow_a_finding(self):
        result = self.mpiexec("--check", "--keep-going", "--findings", "findings.json", PYTEST,
                              "-p", "no:cacheprovider", SOLVER, env=LOADING)
        self.assertIn("1 passed", result.stdout)
        self.assert_says(result, 1, "type signatures differ", "frames in installed code",
                         f"test_types at {place(SOLVER, 'receive(FLOAT)')}")
        (finding,) = json.loads((self.folder / "findings.json").read_text())["findings"]
        self.assertEqual((finding["file"], finding["function"]), (str(SOLVER), "receive"))
