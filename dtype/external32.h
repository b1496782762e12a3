/* The standard's portable representation: big-endian, with IEEE numbers and fixed sizes. */
#pragma once

#include "dtype/cursor.h"

static inline int64_t external32_size(const struct dtype *type)
{
    return type->signature.length[IN_EXTERNAL32_BYTES];
}

/* Converts as many whole basic types as `bytes` external bytes hold, advances the cursor, which
 * must be open on `type`, and returns the external bytes used. A long that does not fit in 32 bits
 * loses its high bytes. */
int64_t external32_convert(struct cursor *cursor, const struct dtype *type,
                           enum direction direction, unsigned char *external, int64_t bytes);
