/* What the bits of a basic type mean. This holds no pointer and does not depend on the ABI. */
#pragma once

#include <float.h>
#include <stdbool.h>
#include <stdint.h>

enum format {
    FORMAT_NONE,
    FORMAT_INT8,
    FORMAT_INT16,
    FORMAT_INT32,
    FORMAT_INT64,
    FORMAT_INT128,
    FORMAT_UINT8,
    FORMAT_UINT16,
    FORMAT_UINT32,
    FORMAT_UINT64,
    FORMAT_HALF,
    FORMAT_FLOAT,
    FORMAT_DOUBLE,
    FORMAT_LONG_DOUBLE,
    FORMAT_QUAD,
    FORMAT_COUNT,
};

/* The standard's groups of types, which decide the operations that apply. */
enum family {
    FAMILY_NONE, /* no basic type, or more than one */
    FAMILY_TEXT,
    FAMILY_BYTE,
    FAMILY_LOGICAL,
    FAMILY_INTEGER,
    FAMILY_REAL,
    FAMILY_COMPLEX, /* two numbers of `format` */
    FAMILY_PAIR,    /* a value of `format` and an index of `index_format` */
    FAMILY_COUNT,
};

struct element {
    uint8_t family, format, index_format;
    uint8_t bytes; /* packed */
};

/* IEEE 754 binary128. */
#if LDBL_MANT_DIG == 113
typedef long double quad;
#else
typedef __float128 quad;
#endif

/* The x87's numbers leave the end of their storage unused. */
enum { LONG_DOUBLE_VALUE_BYTES = LDBL_MANT_DIG == 64 ? 10 : sizeof(long double) };

static inline bool format_is_integer(enum format format)
{
    return format != FORMAT_NONE && format < FORMAT_HALF;
}

static inline int format_bytes(enum format format)
{
    static const uint8_t bytes[FORMAT_COUNT] = {
        [FORMAT_INT8] = 1,
        [FORMAT_INT16] = 2,
        [FORMAT_INT32] = 4,
        [FORMAT_INT64] = 8,
        [FORMAT_INT128] = 16,
        [FORMAT_UINT8] = 1,
        [FORMAT_UINT16] = 2,
        [FORMAT_UINT32] = 4,
        [FORMAT_UINT64] = 8,
        [FORMAT_HALF] = 2,
        [FORMAT_FLOAT] = 4,
        [FORMAT_DOUBLE] = 8,
        [FORMAT_LONG_DOUBLE] = sizeof(long double),
        [FORMAT_QUAD] = 16,
    };
    return bytes[format];
}
