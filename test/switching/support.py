"""What the switching tests share."""

import os
from pathlib import Path

PROJECT = Path(__file__).resolve().parent / "project"
FORTRAN = PROJECT.parents[1] / "scenarios/fortran"


def downloaded(variable):
    """A folder that test/switching/rules.mk provides."""
    return Path(os.environ[variable])


def mpich_launcher():
    """Starts ranks on this machine, even where its own name does not resolve."""
    return [downloaded("MPICH_PREFIX") / "bin/mpiexec", "-launcher", "fork",
            "-localhost", "127.0.0.1"]


def openmpi_launcher():
    """Keeps to shared memory, for any user and any number of cores."""
    return [downloaded("OPENMPI_PREFIX") / "bin/mpiexec", "--allow-run-as-root", "--oversubscribe",
            "--mca", "pml", "ob1", "--mca", "btl", "self,sm"]


def search_path(*folders):
    return ":".join(str(folder) for folder in folders)
