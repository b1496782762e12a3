"""Python packages, which load their MPI library late."""

import re

from .packages import debian_source
from .program import INPUTS, Case


def script(name):
    def check(job):
        return f"Checked on {job.ranks} ranks of {job.library}" in job.output

    def cases(program):
        yield Case([program.packages.python, INPUTS / name], check)
    return cases


def mpi4py_suite(modules="*", left_out=()):
    """The suite of mpi4py 4.0.3, a job for each module. `left_out` names tests or modules."""
    def check(job):
        return (f"[{job.ranks - 1}@" in job.output and "FAILED" not in job.output
                and len(re.findall(r"\bOK\b", job.output)) == job.ranks)

    def cases(program):
        tests = debian_source("mpi4py", "trixie") / "test"
        runner = [program.packages.python, tests / "main.py", "--no-builddir", "--failfast",
                  *(f"-x{pattern}" for pattern in left_out)]
        for pattern in modules.split():
            for path in sorted(tests.glob(f"test_{pattern}.py")):
                if path.stem not in left_out:
                    yield Case([*runner, path.stem], check, name=path.stem, ranks=(2,))
    return cases
