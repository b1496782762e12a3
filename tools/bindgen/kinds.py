"""The kinds of parameter that the API table uses."""

from typing import NamedTuple


class Kind(NamedTuple):
    name: str
    c_type: str
    large_type: str = ""  # in the large-count form, where that differs
    handle: str = ""  # the object that a handle stands for
    check: str = ""  # a check_ function of lib/, with {} for the value and its name

    @property
    def is_pointer(self) -> bool:
        """Passed as it is, whatever its direction."""
        return self.c_type.endswith("*")


HANDLES = ["comm", "group", "datatype", "op", "info", "errhandler", "request", "win", "file",
           "session", "message"]
HAS_ERROR_HANDLER = ("comm", "win", "file", "session")

# Modifiers of a communicator, and the check of each.
COMM_REQUIREMENTS = {
    "intra": "comm_check_intra({})",
    "inter": "comm_check_inter({})",
    "cart": "comm_check_topology({}, MPI_CART)",
    "graph": "comm_check_topology({}, MPI_GRAPH)",
    "dist_graph": "comm_check_topology({}, MPI_DIST_GRAPH)",
}

KINDS = [
    *(Kind(name, f"MPI_{name.capitalize()}", handle=name) for name in HANDLES),
    Kind("any_datatype", "MPI_Datatype", handle="datatype"),  # need not be committed
    Kind("status", "MPI_Status"),
    Kind("int", "int"),
    Kind("logical", "int"),
    Kind("any_logical", "void *"),  # a Fortran LOGICAL of any size
    Kind("index", "int"),  # counts from 1 in Fortran
    Kind("range", "int"),  # first, last and stride
    Kind("weight", "const int *"),
    Kind("length", "int", check="check_count({})"),
    Kind("dest", "int", check="check_dest(comm_object, {})"),
    Kind("source", "int", check="check_source(comm_object, {})"),
    Kind("root", "int", check="check_root(comm_object, {})"),
    Kind("tag", "int", check="check_tag({})"),
    Kind("any_tag", "int", check="check_any_tag({})"),
    Kind("count", "int", "MPI_Count", check="check_count({})"),
    Kind("number", "int", "MPI_Count"),
    Kind("displacement", "int", "MPI_Aint"),
    Kind("bytes", "MPI_Aint", "MPI_Count"),
    Kind("aint", "MPI_Aint"),
    Kind("offset", "MPI_Offset"),
    Kind("wide_count", "MPI_Count"),
    Kind("buffer", "const void *"),
    Kind("pointer", "void *"),
    Kind("address", "void *"),  # really a void **
    Kind("attribute", "void *"),
    Kind("int_attribute", "void *"),  # a default INTEGER in Fortran
    Kind("state", "void *"),
    Kind("int_state", "void *"),  # a default INTEGER in Fortran
    Kind("string", "const char *"),
    Kind("strings", "char **"),
    Kind("string_lists", "char ***"),
    Kind("argv", "char ***"),
    Kind("varargs", "..."),
]


def find_kind(name: str) -> Kind:
    """Any other type of mpi.h stands for itself, and a function type for a pointer to it."""
    if name.startswith("MPI_"):
        return Kind(name, f"{name} *" if "_function" in name else name)
    for kind in KINDS:
        if kind.name == name:
            return kind
    raise ValueError(f"there is no parameter kind '{name}'")
