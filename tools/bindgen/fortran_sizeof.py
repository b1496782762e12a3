"""MPI_SIZEOF for mpif.h, which must do without assumed ranks: a procedure per type and rank."""

TYPES = {
    "CH": ("CHARACTER", 1), "L": ("LOGICAL", 4),
    "I1": ("INTEGER(1)", 1), "I2": ("INTEGER(2)", 2),
    "I4": ("INTEGER(4)", 4), "I8": ("INTEGER(8)", 8),
    "R4": ("REAL(4)", 4), "R8": ("REAL(8)", 8),
    "C4": ("COMPLEX(4)", 8), "C8": ("COMPLEX(8)", 16),
}
# Each subroutine that includes mpif.h pays for compiling these.
RANKS = range(4)


def sizeof_interface() -> list[str]:
    lines = ["INTERFACE MPI_SIZEOF"]
    for name, (fortran_type, _) in TYPES.items():
        for rank in RANKS:
            shape = f"({'1,' * (rank - 1)}*)" if rank else ""
            lines += [f"SUBROUTINE MPI_SIZEOF_{name}_{rank}(X, SIZE, IERROR)",
                      f"{fortran_type} X{shape}", "INTEGER SIZE, IERROR", "END SUBROUTINE"]
    return [*lines, "END INTERFACE"]


def sizeof_aliases() -> list[str]:
    sizes = sorted({size for _, size in TYPES.values()})
    return [*(f"DEFINE_SIZEOF({size})" for size in sizes),
            *(f"ALIAS(mpi_sizeof_{name.lower()}_{rank}_, sizeof_{size});"
              for name, (_, size) in TYPES.items() for rank in RANKS)]
