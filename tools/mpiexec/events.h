/* Calls a function when a descriptor has input. */
#pragma once

#include "shm/base/base.h"

#define NEVER INT64_MAX

enum { MILLISECOND = 1000 * 1000 }; /* in the units of clock_nanoseconds() */

struct watch {
    int fd;
    void (*ready)(struct watch *watch);
};

void events_add(struct watch *watch);

/* Call before closing the descriptor. A `ready` function may remove and free any watch. */
void events_remove(struct watch *watch);

/* Waits for input or until `deadline`, and serves what is ready. */
void events_serve(int64_t deadline);
