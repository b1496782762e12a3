"""Writes one language's header and bindings for one ABI. Run it from the top of the source tree."""

import argparse
from pathlib import Path

from .c import c_files
from .checked import checked_files
from .constants import ABIS, read_constants
from .fortran import fortran_files
from .output import write_if_changed
from .table import read_table

LANGUAGES = {"c": c_files, "checked": checked_files, "fortran": fortran_files}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.bindgen", description=__doc__)
    parser.add_argument("language", choices=LANGUAGES)
    parser.add_argument("abi", choices=ABIS)
    parser.add_argument("folder", type=Path, help="for the files that only the build reads")
    parser.add_argument("header", type=Path, help="where to put mpi.h or mpif.h")
    args = parser.parse_args()

    subjects = read_table(Path("lib/api/table"))
    constants = read_constants(Path("lib/api/constants.txt"), args.abi)
    header, files = LANGUAGES[args.language](subjects, constants, args.abi)
    write_if_changed(args.header, header)
    for name, text in files.items():
        write_if_changed(args.folder / name, text)


main()
