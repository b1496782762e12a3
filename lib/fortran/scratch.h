/* Memory for the converted arguments of one call. */
#pragma once

#include "shm/base/base.h"

struct scratch {
    struct scratch_block *blocks; /* from the heap */
    size_t used;
    _Alignas(max_align_t) char on_stack[512];
};

/* Declares one, without the cost of clearing it. */
#define SCRATCH(name)                                                                              \
    struct scratch name;                                                                           \
    name.blocks = NULL;                                                                            \
    name.used = 0

void *scratch_take(struct scratch *scratch, size_t bytes) __attribute__((returns_nonnull));
void scratch_free(struct scratch *scratch);
