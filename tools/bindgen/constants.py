"""Reads lib/api/constants.txt, the value of each constant in each binary interface."""

from pathlib import Path
from typing import List, NamedTuple

from .kinds import KINDS

ABIS = ("standard", "mpich", "openmpi")
HANDLE_KINDS = {kind.c_type: kind.handle for kind in KINDS if kind.handle}


class Constant(NamedTuple):
    name: str
    c_type: str
    value: str  # a number, the name of a symbol, or "extern" for a variable
    symbol: str = ""  # of a handle that is an address in C, so that `value` is only Fortran's
    facts: str = ""  # the name of a list, and the rest of its row there

    @property
    def is_handle(self) -> bool:
        return self.c_type in HANDLE_KINDS

    @property
    def is_extension(self) -> bool:
        """The library knows these, and the headers leave them out: programs test for them."""
        return not self.name.startswith("MPI_")


def parse_constant(name: str, c_type: str, cell: str, facts: str) -> Constant:
    symbol, _, value = cell.rpartition(":")
    return Constant(name, c_type, value, symbol, facts.strip())


def read_constants(path: Path, abi: str) -> List[Constant]:
    lines = [line.split("#")[0].partition("|") for line in path.read_text().splitlines()]
    rows = [(cells.split(), facts) for cells, _, facts in lines]
    column = 2 + ABIS.index(abi)
    return [parse_constant(row[0], row[1], row[column], facts)
            for row, facts in rows if row and row[column] != "-"]
