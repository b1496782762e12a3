"""MPI_SIZEOF for mpif.h, which must do without assumed ranks: a procedure per type and rank."""

from typing import List, NamedTuple


class Type(NamedTuple):
    declaration: str
    size: int
    own_name: str
    openmpi_name: str


TYPES = [
    Type("CHARACTER", 1, "CH", "CHARACTER"), Type("LOGICAL", 4, "L", "LOGICAL"),
    Type("INTEGER(1)", 1, "I1", "INT8"), Type("INTEGER(2)", 2, "I2", "INT16"),
    Type("INTEGER(4)", 4, "I4", "INT32"), Type("INTEGER(8)", 8, "I8", "INT64"),
    Type("REAL(4)", 4, "R4", "REAL32"), Type("REAL(8)", 8, "R8", "REAL64"),
    Type("COMPLEX(4)", 8, "C4", "COMPLEX32"), Type("COMPLEX(8)", 16, "C8", "COMPLEX64"),
]
# Each subroutine that includes mpif.h pays for compiling these.
RANKS = range(4)
# What programs built with Open MPI's own files may call besides.
OPENMPI_TYPES = [*TYPES, Type("REAL(16)", 16, "", "REAL128"),
                 Type("COMPLEX(16)", 32, "", "COMPLEX128")]
OPENMPI_RANKS = range(16)


def specific_name(each: Type, rank: int, abi: str) -> str:
    if abi == "openmpi":
        return f"MPI_SIZEOF_{each.openmpi_name}_{f'R{rank}' if rank else 'SCALAR'}"
    return f"MPI_SIZEOF_{each.own_name}_{rank}"


def sizeof_interface(abi: str) -> List[str]:
    lines = ["INTERFACE MPI_SIZEOF"]
    for each in TYPES:
        for rank in RANKS:
            shape = f"({'1,' * (rank - 1)}*)" if rank else ""
            lines += [f"SUBROUTINE {specific_name(each, rank, abi)}(X, SIZE, IERROR)",
                      f"{each.declaration} X{shape}", "INTEGER SIZE, IERROR", "END SUBROUTINE"]
    return [*lines, "END INTERFACE"]


def sizeof_aliases(abi: str) -> List[str]:
    types, ranks, prefixes = ((OPENMPI_TYPES, OPENMPI_RANKS, ["", "p"]) if abi == "openmpi"
                              else (TYPES, RANKS, [""]))
    return [*(f"DEFINE_SIZEOF({size})" for size in sorted({each.size for each in types})),
            *(f"ALIAS({prefix}{specific_name(each, rank, abi).lower()}_, sizeof_{each.size});"
              for each in types for rank in ranks for prefix in prefixes)]
