/* A type's signature is its sequence of basic types, wherever they lie. */
#pragma once

#include "shm/base/base.h"

struct dtype;

enum measure { IN_BYTES, IN_ELEMENTS, IN_EXTERNAL32_BYTES, MEASURE_COUNT };

/* Sums up a signature. Equal signatures have equal hashes, in every process and either ABI. */
struct signature {
    int64_t length[MEASURE_COUNT];
    uint64_t hash;
    uint64_t shift; /* what appending this signature multiplies a hash by */
};

#define SIGNATURE_EMPTY ((struct signature){.shift = 1})

struct signature signature_of_basic(const char *name, int64_t bytes, int64_t external32_bytes);
struct signature signature_join(struct signature first, struct signature second);
struct signature signature_repeat(struct signature signature, int64_t count);

/* The longest prefix, of an endless array of `type`, that is at most `limit` long and splits no
 * basic type. A pair counts as two. Costs the type's depth times a logarithm. */
struct signature signature_prefix(const struct dtype *type, enum measure measure, int64_t limit);

/* The basic type that holds packed byte `position` of such an array, which must not be empty.
 * At least *count of them, from that one on, follow each other in the signature. */
const struct dtype *signature_basic_at(const struct dtype *type, int64_t position, int64_t *count);
