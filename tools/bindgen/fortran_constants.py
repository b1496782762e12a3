"""Writes Fortran's constants and handle types."""

import re
from pathlib import Path
from typing import List

from .constants import Constant
from .fortran_sizeof import sizeof_interface
from .fortran_types import typed_constant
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


def fortran_constants(constants: List[Constant], abi: str) -> List[Constant]:
    return [fortran_constant(each, abi) for each in constants
            if (each.is_handle or each.c_type in ("int", "MPI_Offset"))
            and not each.name.startswith("MPI_T_") and not each.is_extension]


def parameter_statements(constant: Constant, typed_handles: bool) -> List[str]:
    name, value = constant.name, constant.value
    if typed_handles and constant.is_handle:
        return [typed_constant(constant)]
    kind = "(KIND=8)" if constant.c_type == "MPI_Offset" else ""
    return [f"INTEGER{kind} {name}", f"PARAMETER ({name}={value})"]


def in_either_form(lines: List[str]) -> str:
    return "".join(f"{FIXED_FORM_MARGIN}{line}\n" for line in lines)


def parameters(constants: List[Constant], typed_handles: bool) -> str:
    kinds = [Constant(f"MPI_{name}_KIND", "int", size) for name, size in
             (("INTEGER", "4"), ("ADDRESS", "8"), ("OFFSET", "8"), ("COUNT", "8"))]
    return in_either_form([line for constant in kinds + constants
                           for line in parameter_statements(constant, typed_handles)])


def subarray_support(is_supported: bool) -> str:
    value = ".TRUE." if is_supported else ".FALSE."
    names = ("MPI_SUBARRAYS_SUPPORTED", "MPI_ASYNC_PROTECTS_NONBLOCKING")
    return in_either_form([line for name in names
                           for line in (f"LOGICAL {name}", f"PARAMETER ({name}={value})")])


def common_blocks(folder: Path, abi: str) -> str:
    return (folder / f"commons_{'openmpi' if abi == 'openmpi' else 'mpich'}.inc").read_text()


def mpif_h(folder: Path, constants: List[Constant], abi: str) -> str:
    return fill(folder / "mpif.h.in",
                PARAMETERS=parameters(constants, typed_handles=False) + subarray_support(False),
                UNTYPED=(folder / "untyped.inc").read_text(), COMMONS=common_blocks(folder, abi),
                SIZEOF=in_either_form(sizeof_interface(abi)))
