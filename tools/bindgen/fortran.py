"""Which files Fortran gets."""

from pathlib import Path

from .constants import Constant
from .fortran_bindings import bindings_source
from .fortran_constants import fortran_constants, mpif_h, parameters, types_module
from .fortran_forms import forms_of
from .fortran_interfaces import mpi_f08_interfaces, mpi_interfaces
from .output import fill
from .table import Procedure

TEMPLATES = Path("lib/fortran")


def fortran_files(subjects: dict[str, list[Procedure]], c_constants: list[Constant],
                  abi: str) -> tuple[str, dict[str, str]]:
    """The text of mpif.h, and that of each other file by its name."""
    forms = [form for procedures in subjects.values()
             for procedure in procedures for form in forms_of(procedure)]
    constants = fortran_constants(c_constants, abi)
    common = "".join(fill(TEMPLATES / "fortran_only.inc.in", MPI=name) for name in ("MPI", "PMPI"))
    return mpif_h(TEMPLATES, constants), {
        "bindings.c": bindings_source(forms),
        "mpi_constants.f90": types_module(TEMPLATES, constants),
        "mpi_parameters.inc": parameters(constants, typed_handles=False),
        "mpi_interfaces.inc": mpi_interfaces([form for form in forms if not form.f08]) + common,
        "mpi_f08_parameters.inc": parameters(constants, typed_handles=True),
        "mpi_f08_interfaces.inc": mpi_f08_interfaces([form for form in forms if form.f08]) + common,
    }
