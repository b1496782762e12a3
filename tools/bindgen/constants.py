"""Reads lib/api/constants.txt, the value of each constant in each binary interface."""

from dataclasses import dataclass
from pathlib import Path

from .kinds import KINDS

ABIS = ("standard", "mpich")
HANDLE_TYPES = {kind.c_type for kind in KINDS if kind.handle}


@dataclass(frozen=True)
class Constant:
    name: str
    c_type: str
    value: str  # a number, the name of a symbol, or "extern" for a variable

    @property
    def is_handle(self) -> bool:
        return self.c_type in HANDLE_TYPES


def read_constants(path: Path, abi: str) -> list[Constant]:
    rows = [line.split("#")[0].split() for line in path.read_text().splitlines()]
    column = 2 + ABIS.index(abi)
    return [Constant(row[0], row[1], row[column]) for row in rows if row and row[column] != "-"]
