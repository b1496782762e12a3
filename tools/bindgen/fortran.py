"""Which files Fortran gets."""

from pathlib import Path
from typing import Dict, List, Tuple

from .constants import Constant
from .fortran_bindings import bindings_source
from .fortran_constants import (common_blocks, fortran_constants, mpif_h, parameters,
                                subarray_support)
from .fortran_forms import declared_forms, defined_forms, has_descriptors
from .fortran_interfaces import mpi_f08_interfaces, mpi_interfaces
from .fortran_sizeof import sizeof_aliases
from .fortran_types import own_module, peer_modules
from .output import fill
from .rarity import is_rare
from .table import Procedure

TEMPLATES = Path("lib/fortran")


def fortran_files(subjects: Dict[str, List[Procedure]], c_constants: List[Constant],
                  abi: str) -> Tuple[str, Dict[str, str]]:
    """The text of mpif.h, and that of each other file by its name."""
    procedures = [procedure for each in subjects.values() for procedure in each]
    forms = [form for procedure in procedures for form in declared_forms(procedure, abi)]
    defined = [form for procedure in procedures for form in defined_forms(procedure, abi)]
    frequent = [form for form in defined if not is_rare(form.procedure)]
    constants = fortran_constants(c_constants, abi)
    common = "".join(fill(TEMPLATES / "fortran_only.inc.in", MPI=name) for name in ("MPI", "PMPI"))
    return mpif_h(TEMPLATES, constants, abi), {
        "frequent.c": bindings_source(frequent, abi) + "\n".join(sizeof_aliases(abi)) + "\n",
        "rare.c": bindings_source([form for form in defined if is_rare(form.procedure)], abi),
        "commons.inc": common_blocks(TEMPLATES, abi),
        "mpi_constants.f90": own_module(constants),
        "peer_modules.f90": peer_modules(constants, abi),
        "mpi_parameters.inc": parameters(constants, typed_handles=False) + subarray_support(False),
        "mpi_interfaces.inc": mpi_interfaces([form for form in forms if not form.f08]) + common,
        "mpi_f08_parameters.inc": (parameters(constants, typed_handles=True)
                                   + subarray_support(has_descriptors(abi))),
        "mpi_f08_interfaces.inc": mpi_f08_interfaces([form for form in forms if form.f08]) + common,
    }
