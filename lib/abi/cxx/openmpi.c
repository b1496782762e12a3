/* Stands in for Open MPI's libmpi_cxx. Its mpi.h puts inline code into every C++ program, so
 * these are imported even by programs that never use the C++ bindings, which MPI 3 removed. */
#include "lib/object/export.h"
#include "shm/base/base.h"

static void refuse(void)
{
    die("the program uses MPI's C++ bindings, which MPI 3 removed and RingMPI lacks\n"
        "  Change it to call the C functions, or start it with Open MPI's mpiexec.");
}

ALIAS(_ZN3MPI4CommC1Ev, refuse);        /* MPI::Comm::Comm() */
ALIAS(_ZN3MPI4CommC2Ev, refuse);        /* the same, for a base class */
ALIAS(_ZN3MPI8Datatype4FreeEv, refuse); /* MPI::Datatype::Free() */
ALIAS(_ZN3MPI3Win4FreeEv, refuse);      /* MPI::Win::Free() */
ALIAS(ompi_mpi_cxx_op_intercept, refuse);
ALIAS(ompi_op_set_cxx_callback, refuse);
