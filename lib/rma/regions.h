/* The memory attached to a dynamic window. Origins read each target's table themselves. */
#pragma once

#include "lib/rma/control.h"

struct region {
    uintptr_t address; /* in the process that attached it */
    int64_t size;
    shm_offset memory; /* 0 if it is private */
};

/* An origin's latest find, which holds until the target detaches something. */
struct region_cache {
    struct region region;
    uint64_t detach_count;
};

/* The region that holds `address`, or NULL. The table lies in `segment`. */
const struct region *regions_find(struct region_table *table, struct segment *segment,
                                  uintptr_t address, struct region_cache *cache);

void regions_free(struct region_table *table);
