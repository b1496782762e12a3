"""The test programs that come with ScaLAPACK, MUMPS and OpenCoarrays."""

import math
import re

from .program import Case


def scalapack_passed(job):
    """The testers word their summaries in several ways, and some only mark each case."""
    failed = re.search(r"FAILED\s*$|[1-9]\d* tests completed and failed", job.output, re.M)
    passed = re.search(r"[1-9]\d* tests completed and passed|PASSED|Passed", job.output)
    return passed and not failed and not re.search(r"\bFailed\b", job.output)


def pblas_passed(job):
    rows = re.findall(r"\|\s+P\w+\s+\d+\s+(\d+)\s+(\d+)\s+\d+", job.output)
    return rows and all(failed == "0" for _, failed in rows) and "End of Tests" in job.output


def blacs_passed(job):
    begun = re.findall(r"(SDRV|BSBR|SUM|AMX|AMN) TESTS: BEGIN", job.output)
    passed = re.findall(r"(\w+) TESTS: (?:PASSED ALL|.* 0 FAILED)", job.output)
    return (begun and begun == passed and not re.search(r"FAILED +[A-Z]", job.output)
            and "The final auxiliary test is for BLACS_ABORT" in job.output)


def fit_input(text, ranks):
    # On 2 x 2 grids, ScaLAPACK 2.2's condition estimate often makes ranks disagree on the next
    # call, and hangs on MPICH too: https://github.com/Reference-ScaLAPACK/scalapack/issues/121
    text = re.sub(r"^T(?=\s.*Test Cond\. Est\.)", "F", text, flags=re.M)
    if ranks == 2:
        # The BLACS testers stop at a grid that is too large, where the others skip it.
        text = re.sub(r"\d+ +Number of grids\n.*\n.*", "2\n1 2\n2 1", text)
    return text


def copy_inputs_from(source):
    def prepare(folder, ranks, env):
        for path in source.glob("*.dat"):
            (folder / path.name).write_text(fit_input(path.read_text(), ranks))
    return prepare


def debian_name_of_mpi(program):
    return program.build.name.removeprefix("debian-")


def scalapack(program):
    tests = program.packages.lib / f"scalapack/{debian_name_of_mpi(program)}-tests"

    def tester(path, check, **options):
        return Case([path], check, name=str(path.relative_to(tests)),
                    quick=path.name in ("xdlu", "xzqr", "dpb1tst"),
                    prepare=copy_inputs_from(path.parent), **options)

    for path in sorted(tests.glob("x[sdcz]*")):
        # The inputs of these have grids of 3 or 4 ranks, at which they stop.
        needs_four = path.name.endswith(("sep", "svd", "evr"))
        yield tester(path, scalapack_passed, ranks=(4,) if needs_four else (2, 4))
    for path in sorted(tests.glob("PBLAS/?pb?tst")):
        yield tester(path, pblas_passed)
    for path in sorted(tests.glob("BLACS/x?btest")):
        yield tester(path, blacs_passed, ends_by_aborting=True)


def mumps(program):
    """The package's system of equations has the solution 1, 2, 3, 4, 5."""
    def check(job):
        line = job.output.partition("Solution is")[2].partition("\n")[0]
        solution = [float(number.strip("(").partition(",")[0]) for number in line.split()]
        return (re.search(rf"executing #MPI = +{job.ranks},", job.output) and len(solution) == 5
                and all(math.isclose(x, i, rel_tol=1e-5) for i, x in enumerate(solution, 1)))

    folder = program.packages.root / "usr/lib/mumps"
    for letter, kind in (("s", "real"), ("d", "real"), ("c", "cmplx"), ("z", "cmplx")):
        yield Case([folder / f"{letter}simpletest"], check, name=letter,
                   stdin=(folder / f"input_simpletest_{kind}").read_text())


def opencoarrays(program):
    """Its tests of these features. Some others race, take minutes or need ranks to fail."""
    def check(job):
        return "test passed" in job.output.lower()

    features = ("atomics", "co_", "register", "sendget_", "strided_", "syncall", "syncimages",
                "teams_")
    folder = program.packages.lib / f"open-coarrays/{debian_name_of_mpi(program)}/bin"
    for path in sorted(folder.glob("*-tests/*")):
        if path.name.startswith(features):
            yield Case([path], check, name=path.name, ranks=(4,))
