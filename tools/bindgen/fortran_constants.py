"""Writes Fortran's constants and handle types."""

import re
from pathlib import Path

from .constants import Constant
from .fortran_sizeof import sizeof_interface
from .kinds import HANDLES
from .output import fill

FIXED_FORM_MARGIN = " " * 6
PREDEFINED_KEY = re.compile(r"MPI_(TAG_UB|IO|HOST|WTIME_IS_GLOBAL|APPNUM|LASTUSEDCODE|UNIVERSE_SIZE"
                            r"|WIN_(BASE|DISP_UNIT|SIZE|CREATE_FLAVOR|MODEL))")


def fortran_constant(constant: Constant, abi: str) -> Constant:
    name, value = constant.name, int(constant.value, 0)
    if name == "MPI_F_STATUS_SIZE":
        name = "MPI_STATUS_SIZE"
    elif name.startswith("MPI_F_"):
        name, value = name.replace("_F_", "_"), value + 1
    elif name.startswith("MPI_MAX_"):
        value -= 1  # no closing null character
    elif abi == "mpich" and PREDEFINED_KEY.fullmatch(name):
        value += 1  # see keyval_from_fortran()
    return Constant(name, constant.c_type, str(value - 2**32 if value >= 2**31 else value))


def fortran_constants(constants: list[Constant], abi: str) -> list[Constant]:
    return [fortran_constant(each, abi) for each in constants
            if (each.is_handle or each.c_type in ("int", "MPI_Offset"))
            and not each.name.startswith("MPI_T_")]


def parameter_statements(constant: Constant, typed_handles: bool) -> list[str]:
    name, value = constant.name, constant.value
    if typed_handles and constant.is_handle:
        return [f"type({constant.c_type}), parameter :: {name} = {constant.c_type}({value})"]
    kind = "(KIND=8)" if constant.c_type == "MPI_Offset" else ""
    return [f"INTEGER{kind} {name}", f"PARAMETER ({name}={value})"]


def in_either_form(lines: list[str]) -> str:
    return "".join(f"{FIXED_FORM_MARGIN}{line}\n" for line in lines)


def parameters(constants: list[Constant], typed_handles: bool) -> str:
    kinds = [Constant(f"MPI_{name}_KIND", "int", size) for name, size in
             (("INTEGER", "4"), ("ADDRESS", "8"), ("OFFSET", "8"), ("COUNT", "8"))]
    return in_either_form([line for constant in kinds + constants
                           for line in parameter_statements(constant, typed_handles)])


def mpif_h(folder: Path, constants: list[Constant]) -> str:
    return fill(folder / "mpif.h.in", PARAMETERS=parameters(constants, typed_handles=False),
                UNTYPED=(folder / "untyped.inc").read_text(),
                SIZEOF=in_either_form(sizeof_interface()))


def types_module(folder: Path, constants: list[Constant]) -> str:
    """Programs built with MPICH's mpi module import the comparisons under these names."""
    types, comparisons = [], []
    for handle in HANDLES:
        name = f"MPI_{handle.capitalize()}"
        types += [f"type, bind(c) :: {name}", "  integer(c_int) :: MPI_VAL", "end type"]
        for function, operator in ((f"{handle}eq", "=="), (f"{handle}neq", "/=")):
            types += [f"interface operator({operator})", f"  module procedure {function}",
                      "end interface", f"private {function}"]
            comparisons += [f"elemental logical function {function}(a, b)",
                            f"  type({name}), intent(in) :: a, b",
                            f"  {function} = a%MPI_VAL {operator} b%MPI_VAL", "end function"]
    values = {constant.name: int(constant.value) for constant in constants}
    public = "integer(c_int) :: MPI_SOURCE, MPI_TAG, MPI_ERROR"
    hidden = f"integer(c_int), private :: MPI_internal({values['MPI_STATUS_SIZE'] - 3})"
    fields = [public, hidden] if values["MPI_SOURCE"] == 1 else [hidden, public]
    return fill(folder / "mpi_constants.f90.in", HANDLES="\n".join(types),
                STATUS_FIELDS="\n".join(fields), COMPARISONS="\n".join(comparisons))
