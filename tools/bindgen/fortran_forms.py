"""Which procedures Fortran has, and under which names."""

import re
from enum import Enum, auto
from typing import List, NamedTuple, Optional

from .table import Parameter, Procedure

C_ONLY = re.compile(r"^T_|_(toint|fromint|c2f|f2c|c2f08|f082c)$")
# lib/fortran/ has these, since their arguments have different types in one call.
HAND_WRITTEN = {"Status_f082f", "Status_f2f08"}
NOT_IN_F08 = re.compile(r"^(Attr|Keyval)_")
# These use only the address of their buffer.
ADDRESS_ONLY = re.compile(r"^(Get_address|Free_mem|Win_detach|File_.*_end)$")
# These use their buffer at times that no request tells.
KEEPS_BUFFER = re.compile(r"^(Win_create|Psend_init|Precv_init)|attach")
# Open MPI's mpi_f08 has no procedures of its own for these.
CLOCKS = ("Wtime", "Wtick")


class Buffers(Enum):
    """How a procedure gets its buffers."""

    ADDRESS = auto()
    DESCRIPTOR = auto()  # the compiler's own
    C_DESCRIPTOR = auto()  # that of BIND(C)


class Form(NamedTuple):
    """One specific procedure: of mpi_f08, or else of mpif.h and the mpi module."""

    procedure: Procedure
    f08: bool
    large: bool
    buffers: Buffers = Buffers.ADDRESS
    has_own_name: bool = True

    @property
    def parameters(self) -> List[Parameter]:
        return [each for each in self.procedure.parameters if not self.lacks(each)]

    def lacks(self, parameter: Parameter) -> bool:
        takes_command_line = self.procedure.parameters[0].name == "argc"
        return parameter.kind.name == "varargs" or (
            takes_command_line and parameter.name in ("argc", "argv"))

    def find(self, name: str) -> Optional[Parameter]:
        return next((each for each in self.parameters if each.name == name), None)

    @property
    def is_function(self) -> bool:
        return self.procedure.result != "int"

    @property
    def has_ierror(self) -> bool:
        return not self.is_function and self.procedure.name != "Pcontrol"

    @property
    def takes_descriptors(self) -> bool:
        return self.buffers != Buffers.ADDRESS

    @property
    def is_bind_c(self) -> bool:
        return self.buffers == Buffers.C_DESCRIPTOR

    @property
    def c_name(self) -> str:
        return self.procedure.c_name(self.large)

    @property
    def specific_name(self) -> str:
        if not (self.f08 and self.has_own_name):
            return self.c_name
        return self.c_name + ("_f08ts" if self.takes_descriptors else "_f08")

    @property
    def generic_name(self) -> str:
        """Callbacks cannot tell two forms apart, so those procedures keep their _c."""
        if any(is_callback(each) for each in self.parameters):
            return self.c_name
        return self.c_name[:-2] if self.c_name.endswith("_c") else self.c_name

    def symbol(self, prefix: str) -> str:
        name = prefix + self.specific_name
        return name if self.is_bind_c else name.lower() + "_"

    @property
    def has_c_pointer_twin(self) -> bool:
        """The mpi module also returns memory as a TYPE(C_PTR), under a name that ends in _cptr."""
        return not self.f08 and self.find("baseptr") is not None

    def integer_type(self, parameter: Parameter) -> str:
        """The C type of a number as Fortran passes it."""
        return "int" if self.narrows(parameter) else c_integer_type(parameter, self.large)

    def narrows(self, parameter: Parameter) -> bool:
        """MPI-1 kept addresses in default INTEGERs."""
        return "nonstandard" in self.procedure.flags and parameter.kind.c_type == "MPI_Aint"


def c_integer_type(parameter: Parameter, large: bool) -> str:
    return (large and parameter.kind.large_type) or parameter.kind.c_type


def is_choice(parameter: Parameter) -> bool:
    return parameter.kind.name in ("buffer", "pointer")


def is_callback(parameter: Parameter) -> bool:
    return "_function" in parameter.kind.name


def outlives_call(parameter: Parameter) -> bool:
    return is_choice(parameter) and (
        "async" in parameter.modifiers or parameter.name in ("location", "base"))


def has_descriptors(abi: str) -> bool:
    return abi != "openmpi"


def only_reads_at_start(procedure: Procedure) -> bool:
    """Whether a copy of the buffer, made during the call, serves as well as the buffer."""
    name = procedure.name
    if ADDRESS_ONLY.search(name) or KEEPS_BUFFER.search(name) or "_init" in name:
        return False
    return not any(each.is_output for each in procedure.parameters if is_choice(each))


def choose_buffers(procedure: Procedure, abi: str) -> Buffers:
    """For a component such as a(:)%x, gfortran passes an ordinary procedure a copy, which is gone
    after the call. BIND(C) gets the real thing, but miscompiles `a%x` for an allocatable `a`. So it
    is only for where no copy can do."""
    if not has_descriptors(abi) or not any(is_choice(each) for each in procedure.parameters):
        return Buffers.ADDRESS
    outlives = any(outlives_call(each) for each in procedure.parameters)
    needs_original = outlives and not only_reads_at_start(procedure)
    return Buffers.C_DESCRIPTOR if needs_original else Buffers.DESCRIPTOR


def declared_forms(procedure: Procedure, abi: str) -> List[Form]:
    """Those that our mpif.h and modules call."""
    if C_ONLY.search(procedure.name) or procedure.name in HAND_WRITTEN:
        return []
    forms = [] if procedure.name.endswith("_c") else [Form(procedure, f08=False, large=False)]
    if "nonstandard" in procedure.flags or NOT_IN_F08.search(procedure.name):
        return forms
    has_own_name = not (abi == "openmpi" and procedure.name in CLOCKS)
    return forms + [Form(procedure, True, large, choose_buffers(procedure, abi), has_own_name)
                    for large in procedure.forms]


def defined_forms(procedure: Procedure, abi: str) -> List[Form]:
    """Those, and the ones that MPICH's mpi_f08 and that of RingMPI 0.1.0 call."""
    forms = [form for form in declared_forms(procedure, abi) if form.has_own_name]
    outlives = any(outlives_call(each) for each in procedure.parameters)
    kinds = [Buffers.C_DESCRIPTOR] * outlives + [Buffers.DESCRIPTOR] * (abi == "mpich")
    return forms + [form._replace(buffers=kind) for form in forms for kind in kinds
                    if form.takes_descriptors and kind != form.buffers]
