"""Which files C gets."""

from pathlib import Path
from typing import Dict, List, Tuple

from .c_bindings import bindings_source, implementation_header
from .c_header import definitions, internal_header, public_header
from .constants import Constant
from .rarity import is_rare
from .table import Procedure

TEMPLATES = Path("include")


def c_files(subjects: Dict[str, List[Procedure]], constants: List[Constant],
            abi: str) -> Tuple[str, Dict[str, str]]:
    """The text of mpi.h, and that of each other file by its name."""
    internal = definitions(TEMPLATES, abi, constants)
    files = {"mpi_definitions.h": internal_header(internal, constants)}
    files["rare.c"] = ""
    for subject, procedures in subjects.items():
        files[f"impl/{subject}.h"] = implementation_header(procedures)
        frequent = [each for each in procedures if not is_rare(each)]
        files[f"{subject}.c"] = bindings_source(subject, frequent, abi)
        files["rare.c"] += bindings_source(subject, list(filter(is_rare, procedures)), abi)
    everything = [procedure for procedures in subjects.values() for procedure in procedures]
    public = definitions(TEMPLATES, abi, [each for each in constants if not each.is_extension])
    return public_header(TEMPLATES, public, everything), files
