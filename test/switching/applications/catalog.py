"""Each application: how to start it, and how its output shows that it worked."""

import re
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

from ..support import downloaded

HERE = Path(__file__).resolve().parent


@dataclass
class Application:
    suite: str
    name: str
    command: list
    check: Callable  # of the output, the rank count and the MPI's name
    ranks: tuple = (2, 4)
    quick: bool = False
    launcher_flags: list = field(default_factory=list)  # for RingMPI's mpiexec
    libraries: list = field(default_factory=list)
    prepare: Callable = lambda folder, ranks: None
    ends_by_aborting: bool = False


def python_applications():
    def check(output, ranks, mpi):
        return f"Checked on {ranks} ranks of {mpi}" in output

    for name in ("mpi4py", "h5py", "petsc4py"):
        command = [downloaded("PYTHON_PREFIX") / "bin/python", HERE / f"use_{name}.py"]
        yield Application(name, name, command, check, quick=True, launcher_flags=["--abi", "mpich"])


def scalapack_passed(output, ranks, mpi):
    """The testers word their summaries in several ways, and some only mark each case."""
    failed = re.search(r"FAILED\s*$|[1-9]\d* tests completed and failed", output, re.M)
    return not failed and re.search(r"[1-9]\d* tests completed and passed|PASSED|Passed", output) \
        and not re.search(r"\bFailed\b", output)


def pblas_passed(output, ranks, mpi):
    rows = re.findall(r"\|\s+P\w+\s+\d+\s+(\d+)\s+(\d+)\s+\d+", output)
    return rows and all(failed == "0" for _, failed in rows) and "End of Tests" in output


def blacs_passed(output, ranks, mpi):
    begun = re.findall(r"(SDRV|BSBR|SUM|AMX|AMN) TESTS: BEGIN", output)
    passed = re.findall(r"(\w+) TESTS: (?:PASSED ALL|.* 0 FAILED)", output)
    return (begun and begun == passed and not re.search(r"FAILED +[A-Z]", output)
            and "The final auxiliary test is for BLACS_ABORT" in output)


def fit_input(text, ranks):
    # On 2 x 2 grids, ScaLAPACK 2.2's condition estimate often makes ranks disagree on the next
    # call, and hangs on MPICH too: https://github.com/Reference-ScaLAPACK/scalapack/issues/121
    text = re.sub(r"^T(?=\s.*Test Cond\. Est\.)", "F", text, flags=re.M)
    if ranks == 2:
        # The BLACS testers stop at a grid that is too large, where the others skip it.
        text = re.sub(r"\d+ +Number of grids\n.*\n.*", "2\n1 2\n2 1", text)
    return text


def copy_inputs_from(source):
    def prepare(folder, ranks):
        for path in source.glob("*.dat"):
            (folder / path.name).write_text(fit_input(path.read_text(), ranks))
    return prepare


def scalapack_applications():
    lib = downloaded("SCALAPACK_ROOT") / "usr/lib" / sysconfig.get_config_var("MULTIARCH")
    tests = lib / "scalapack/mpich-tests"

    def tester(suite, program, check, **options):
        return Application(suite, program.name, [program], check,
                           libraries=[lib, lib / "openblas-serial"],
                           prepare=copy_inputs_from(program.parent), **options)

    for program in sorted(tests.glob("x[sdcz]*")):
        # The inputs of these have grids of 3 or 4 ranks, at which they stop.
        needs_four = program.name.endswith(("sep", "svd", "evr"))
        yield tester("ScaLAPACK", program, scalapack_passed, ranks=(4,) if needs_four else (2, 4),
                     quick=program.name in ("xdlu", "xzqr"))
    for program in sorted(tests.glob("PBLAS/?pb?tst")):
        yield tester("PBLAS", program, pblas_passed, quick=program.name == "dpb1tst")
    for program in sorted(tests.glob("BLACS/x?btest")):
        yield tester("BLACS", program, blacs_passed, ends_by_aborting=True,
                     quick=program.name == "xCbtest")


def intel_applications():
    """These builds compare no data, so they pass if every listed benchmark runs on all ranks."""
    def check(output, ranks, mpi):
        names = re.findall(r"^# (\w+)$", output.partition("List of Benchmarks")[2], re.M)
        return (names and all(f"# Benchmarking {name}" in output for name in names)
                and f"#processes = {ranks}" in output and "entering MPI_Finalize" in output)

    for name in ("IMB-MPI1", "IMB-NBC", "IMB-RMA"):
        program = downloaded("INTEL_PREFIX") / "bin" / name
        yield Application(name, name, [program, "-msglog", "2:18", "-iter", 10], check)


def applications():
    return [*python_applications(), *scalapack_applications(), *intel_applications()]
