/* What the functions behind the bindings have in common. Each returns an MPI error class. */
#pragma once

#include "lib/object/object.h"

/* Describes an error where it is first known, and returns `error_class`. The first line of the
 * text says what is wrong, and later ones, which start with two spaces, what to do about it. */
#define fail(error_class, ...) (describe_failure(__VA_ARGS__), (error_class))
void describe_failure(const char *format, ...) PRINTF_LIKE(1) COLD;

/* Wraps a call that always fails, so that the compiler need keep nothing alive across it. */
static inline int refused(int error)
{
    ASSUME(error != 0);
    return error;
}

/* The text of the latest fail(), which is forgotten when its call returns. */
const char *failure_text(void);
void failure_forget(void);

/* Any callback, until it is cast back to its own type. */
typedef void any_function(void);

/* An array of counts or displacements, of ints or of 64-bit numbers. */
struct numbers {
    const void *items;
    size_t item_bytes;
};

static inline int64_t number_at(struct numbers numbers, int64_t index)
{
    if (numbers.item_bytes == sizeof(int))
        return ((const int *)numbers.items)[index];
    return ((const int64_t *)numbers.items)[index];
}
