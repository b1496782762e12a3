"""What the switching tests share."""

import os
from pathlib import Path

PROJECT = Path(__file__).resolve().parent / "project"


def downloaded(variable):
    """A folder that test/switching/rules.mk provides."""
    return Path(os.environ[variable])


def mpich_launcher():
    """Starts ranks on this machine, even where its own name does not resolve."""
    return [downloaded("MPICH_PREFIX") / "bin/mpiexec", "-launcher", "fork",
            "-localhost", "127.0.0.1"]


def search_path(*folders):
    return ":".join(str(folder) for folder in folders)
