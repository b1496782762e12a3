/* The types that a type is made of. They may be shared, and may nest deeper than the stack. */
#pragma once

#include "dtype/dtype.h"

/* Lists each part once, after its own parts and with `type` last, and sets its `place` to its
 * index. The caller frees the list. Returns NULL when memory runs out. */
struct dtype **dtype_list_parts(struct dtype *type, int64_t *count);

/* Makes the type that describes the same data in a file whose basic types take
 * `stored_bytes(basic, context)` each, unaligned. Distances that were given in extents scale,
 * and those in bytes stay. The result is made of bytes. */
typedef int64_t stored_size_function(struct dtype *basic, void *context);
enum dtype_outcome dtype_rescale(struct dtype *type, stored_size_function *stored_bytes,
                                 void *context, struct dtype **rescaled);
