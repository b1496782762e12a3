"""Usage: python3 -m tools.bindgen ABI GENERATED_FOLDER MPI_H, from the top of the source tree."""

import argparse
from pathlib import Path

from . import c_bindings, c_header
from .constants import ABIS, read_constants
from .output import write_if_changed
from .table import read_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("abi", choices=ABIS)
    parser.add_argument("generated", type=Path)
    parser.add_argument("header", type=Path)
    args = parser.parse_args()

    subjects = read_table(Path("lib/api/table"))
    constants = read_constants(Path("lib/api/constants.txt"), args.abi)
    base = c_header.definitions(Path("include"), args.abi, constants)
    everything = [procedure for procedures in subjects.values() for procedure in procedures]

    write_if_changed(args.header, c_header.public_header(Path("include"), base, everything))
    write_if_changed(args.generated / "mpi_definitions.h",
                     c_header.internal_header(base, constants))
    for subject, procedures in subjects.items():
        write_if_changed(args.generated / "impl" / f"{subject}.h",
                         c_bindings.implementation_header(procedures))
        write_if_changed(args.generated / f"{subject}.c",
                         c_bindings.bindings_source(subject, procedures))


main()
