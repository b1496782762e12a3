"""Writes the modules that define the handle types and compare them.

Programs import a module's procedures and constants by symbols that hold its name. Those built
elsewhere therefore need modules with the peers' names, of which only the object code is kept.
"""

from typing import Dict, List, NamedTuple, Tuple

from .constants import Constant
from .kinds import HANDLES

TYPED, PLAIN = "type(MPI_{Kind})", "integer"


class Comparison(NamedTuple):
    name: str  # with {kind} for the kind of handle
    operator: str
    left: str = TYPED
    right: str = TYPED


class Module(NamedTuple):
    name: str
    comparisons: Tuple[Comparison, ...] = ()
    has_types: bool = True
    has_constants: bool = False


# These are also the names in MPICH's mpi module.
OWN_MODULE = Module("mpi_constants", (Comparison("{kind}eq", "=="), Comparison("{kind}neq", "/=")))
MPICH_COMPARISONS = tuple(
    comparison for word, operator in (("eq", "=="), ("neq", "/="))
    for comparison in (Comparison("mpi_{kind}_" + word, operator),
                       Comparison("mpi_{kind}_f08_" + word + "_f", operator, right=PLAIN),
                       Comparison("mpi_{kind}_f_" + word + "_f08", operator, left=PLAIN)))
OPENMPI_COMPARISONS = (Comparison("ompi_{kind}_op_eq", "=="), Comparison("ompi_{kind}_op_ne", "/="))
PEER_MODULES: Dict[str, List[Module]] = {
    "standard": [],
    "mpich": [Module("mpi_f08_types", MPICH_COMPARISONS),
              Module("mpi_f08_compile_constants", has_types=False, has_constants=True)],
    "openmpi": [Module("mpi_types", OPENMPI_COMPARISONS),
                Module("mpi_f08_types", OPENMPI_COMPARISONS, has_constants=True)],
}


def type_definitions(constants: List[Constant]) -> List[str]:
    values = {constant.name: int(constant.value) for constant in constants}
    public = "  integer(c_int) :: MPI_SOURCE, MPI_TAG, MPI_ERROR"
    hidden = f"  integer(c_int), private :: MPI_internal({values['MPI_STATUS_SIZE'] - 3})"
    fields = [public, hidden] if values["MPI_SOURCE"] == 1 else [hidden, public]
    lines = ["type, bind(c) :: MPI_Status", *fields, "end type"]
    for handle in HANDLES:
        lines += [f"type, bind(c) :: MPI_{handle.capitalize()}", "  integer(c_int) :: MPI_VAL",
                  "end type"]
    return lines


def typed_constant(constant: Constant) -> str:
    c_type = constant.c_type
    return f"type({c_type}), parameter :: {constant.name} = {c_type}({constant.value})"


def comparison_interface(comparison: Comparison, kind: str) -> List[str]:
    name = comparison.name.format(kind=kind)
    return [f"interface operator({comparison.operator})", f"  module procedure {name}",
            "end interface", f"private {name}"]


def comparison_function(comparison: Comparison, kind: str) -> List[str]:
    name = comparison.name.format(kind=kind)
    operands = {"a": comparison.left, "b": comparison.right}
    left, right = (each + "%MPI_VAL" * (form == TYPED) for each, form in operands.items())
    return [f"elemental logical function {name}(a, b)",
            *(f"  {form.format(Kind=kind.capitalize())}, intent(in) :: {each}"
              for each, form in operands.items()),
            f"  {name} = {left} {comparison.operator} {right}", "end function"]


def module_source(module: Module, constants: List[Constant]) -> str:
    pairs = [(comparison, kind) for kind in HANDLES for comparison in module.comparisons]
    lines = ["use, intrinsic :: iso_c_binding, only: c_int",
             *([] if module.has_types else [f"use {OWN_MODULE.name}"]),
             "implicit none", "private c_int",
             *(type_definitions(constants) if module.has_types else []),
             *(typed_constant(each) for each in constants
               if module.has_constants and each.is_handle),
             *(line for pair in pairs for line in comparison_interface(*pair)),
             "contains",
             *(line for pair in pairs for line in comparison_function(*pair))]
    return f"module {module.name}\n" + "".join(f"  {line}\n" for line in lines) + "end module\n"


def own_module(constants: List[Constant]) -> str:
    return module_source(OWN_MODULE, constants)


def peer_modules(constants: List[Constant], abi: str) -> str:
    return "\n".join(module_source(module, constants) for module in PEER_MODULES[abi])
