/* The standard's hints for windows. Only the two on layout change what the library does. */
#pragma once

#include "lib/object/impl.h"

enum { WIN_FLAG_HINT_COUNT = 3 };

struct win_hints {
    bool flags[WIN_FLAG_HINT_COUNT];
    bool only_same_op;
    unsigned orderings; /* of accumulates */
    int64_t granularity;
    int64_t alignment;
    bool allows_gaps;
};

/* `info` may be NULL. */
void win_hints_init(struct win_hints *hints, const struct info *info);
