"""The names under which MPICH and Open MPI had procedures before the standard did."""

from typing import List

from .table import Procedure

COLLECTIVE_SUBJECTS = ("collective", "neighbor", "reduction")


def extension_names(procedure: Procedure, large: bool, abi: str) -> List[str]:
    name = procedure.name
    if abi == "openmpi" and procedure.subject in COLLECTIVE_SUBJECTS and name.endswith("_init"):
        return [] if large else [f"MPIX_{name}", f"PMPIX_{name}"]
    if abi == "mpich" and name.startswith("Remove_error_"):
        return [prefix + name.replace("Remove", "Delete") for prefix in ("MPIX_", "PMPIX_")]
    return []
