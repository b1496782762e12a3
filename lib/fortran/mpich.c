/* What programs built with MPICH's mpi module import beside MPI's procedures.
 * tools/bindgen/fortran_types.py writes the comparisons of handles. */
#include "lib/fortran/bindings.h"

#ifdef RINGMPI_MPICH_ABI

DEFINE_SIZEOF(1)
DEFINE_SIZEOF(2)
DEFINE_SIZEOF(4)
DEFINE_SIZEOF(8)
DEFINE_SIZEOF(16)

#define SCALAR_AND_VECTOR(type, original)                                                          \
    ALIAS(__mpi_sizeofs_MOD_mpi_sizeof_##type, original);                                          \
    ALIAS(__mpi_sizeofs_MOD_mpi_sizeof_##type##v, original)

SCALAR_AND_VECTOR(ch1, sizeof_1);
SCALAR_AND_VECTOR(i1, sizeof_1);
SCALAR_AND_VECTOR(i2, sizeof_2);
SCALAR_AND_VECTOR(i4, sizeof_4);
SCALAR_AND_VECTOR(i8, sizeof_8);
SCALAR_AND_VECTOR(l4, sizeof_4);
SCALAR_AND_VECTOR(r4, sizeof_4);
SCALAR_AND_VECTOR(r8, sizeof_8);
SCALAR_AND_VECTOR(cx8, sizeof_8);
SCALAR_AND_VECTOR(cx16, sizeof_16);

/* The names up to MPICH 4.0. */
SCALAR_AND_VECTOR(ch, sizeof_1);
SCALAR_AND_VECTOR(i, sizeof_4);
SCALAR_AND_VECTOR(l, sizeof_4);
SCALAR_AND_VECTOR(r, sizeof_4);
SCALAR_AND_VECTOR(d, sizeof_8);
SCALAR_AND_VECTOR(cx, sizeof_8);

/* Some programs call this so that MPICH learns where the sentinels are. Here the linker knows. */
static void find_sentinels(void)
{
}

ALIAS(mpirinitf_, find_sentinels);

#endif
