"""What the catalog says about a program, and what its checks get to see."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

from .builds import Build

INPUTS = Path(__file__).resolve().parent / "inputs"


@dataclass
class Job:
    """A run that has ended."""

    folder: Path
    ranks: int
    library: str  # the first word of the version text of the MPI that it was to run on
    output: str  # standard output, and then standard error

    def text_of(self, name):
        return (self.folder / name).read_text(errors="replace")


@dataclass
class Speed:
    name: str
    value: float
    unit: str  # of a time, or of a rate if it ends in "/s"


@dataclass
class Case:
    """One command. Its check must also notice ranks that ran as lone copies."""

    command: list
    check: Callable  # whether a job shows that it worked
    figures: Callable = None  # a job's numbers, which must be those of a run on the native MPI
    tolerance: float = 0  # of each figure, as a share of it
    speeds: Callable = None  # what a job's own clocks say, as a list of Speed
    name: str = ""
    ranks: tuple = (2, 4)
    quick: bool = True  # if its program is
    prepare: Callable = lambda folder, ranks, env: None
    environment: dict = field(default_factory=dict)
    stdin: str = ""
    ends_by_aborting: bool = False

    def agree(self, ours, native):
        return ours and len(ours) == len(native) and all(
            math.isclose(*pair, rel_tol=self.tolerance) for pair in zip(ours, native))


@dataclass
class Program:
    name: str
    build: Build
    packages: object  # from packages.py
    cases: Callable  # of the program, once its packages are there
    quick: bool = False

    def __str__(self):
        return f"{self.name}/{self.build.name}"
