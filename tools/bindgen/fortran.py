"""Usage: python3 -m tools.bindgen.fortran ABI GENERATED_FOLDER MPIF_H, from the top of the tree."""

import argparse
from pathlib import Path

from .constants import ABIS, read_constants
from .fortran_bindings import bindings_source
from .fortran_constants import fortran_constants, mpif_h, parameters, types_module
from .fortran_forms import forms_of
from .fortran_interfaces import mpi_f08_interfaces, mpi_interfaces
from .output import write_if_changed
from .table import read_table

HAND_WRITTEN = Path("lib/fortran")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("abi", choices=ABIS)
    parser.add_argument("generated", type=Path)
    parser.add_argument("header", type=Path)
    args = parser.parse_args()

    forms = [form for procedures in read_table(Path("lib/api/table")).values()
             for procedure in procedures for form in forms_of(procedure)]
    constants = fortran_constants(read_constants(Path("lib/api/constants.txt"), args.abi), args.abi)
    files = {
        "bindings.c": bindings_source(forms),
        "mpi_constants.f90": types_module(HAND_WRITTEN, constants),
        "mpi_parameters.inc": parameters(constants, typed_handles=False),
        "mpi_interfaces.inc": mpi_interfaces([form for form in forms if not form.f08]),
        "mpi_f08_parameters.inc": parameters(constants, typed_handles=True),
        "mpi_f08_interfaces.inc": mpi_f08_interfaces([form for form in forms if form.f08]),
    }
    write_if_changed(args.header, mpif_h(HAND_WRITTEN, constants))
    for name, text in files.items():
        write_if_changed(args.generated / name, text)


main()
