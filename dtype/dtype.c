#include "dtype/dtype.h"

struct dtype dtype_byte = {
    .size = 1, .extent = 1, .true_extent = 1, .dense = true, .name = "MPI_BYTE", .references = 1};
