"""Python packages, which load their MPI library late."""

import re

from .packages import debian_source
from .program import INPUTS, Case, Speed


def script(name):
    def check(job):
        return f"Checked on {job.ranks} ranks of {job.library}" in job.output

    def speeds(job):
        return [Speed(what, float(seconds), "s")
                for what, seconds in re.findall(r"^(.*) took (\S+) s$", job.output, re.M)]

    def cases(program):
        yield Case([program.packages.python, INPUTS / name], check, speeds=speeds)
    return cases


def suite_passed(job):
    return (f"[{job.ranks - 1}@" in job.output and "FAILED" not in job.output
            and len(re.findall(r"\bOK\b", job.output)) == job.ranks)


def suite_runner(program):
    """The suite is that of mpi4py 4.0.3."""
    return [program.packages.python, suite_folder() / "main.py", "--no-builddir", "--failfast"]


def suite_folder():
    return debian_source("mpi4py", "trixie") / "test"


def mpi4py_suite(modules="*", left_out=()):
    """A job for each module. `left_out` names tests or modules."""
    def cases(program):
        runner = [*suite_runner(program), *(f"-x{pattern}" for pattern in left_out)]
        for pattern in modules.split():
            for path in sorted(suite_folder().glob(f"test_{pattern}.py")):
                if path.stem not in left_out:
                    yield Case([*runner, path.stem], suite_passed, name=path.stem, ranks=(2,))
    return cases


def mpi4py_suite_at_once(modules):
    """One job, without the many repeats of each test on NumPy's arrays."""
    def speeds(job):
        times = re.findall(r"Ran \d+ tests in ([\d.]+)s", job.output)
        return [Speed("tests", max(map(float, times)), "s")]

    def cases(program):
        names = [f"test_{module}" for module in modules.split()]
        yield Case([*suite_runner(program), "--no-numpy", *names], suite_passed, speeds=speeds)
    return cases
