/* The beginning and end of a window. Each member finds its memory, all exchange descriptions of it,
 * and each maps what it can reach. They talk on the program's communicator, which is likely to be
 * set up for collectives already. A failure on one rank is a failure on all. */
#pragma once

#include "lib/rma/window.h"

/* Offsets are in the member's segment, except that `memory` is in that of win_memory_owner(). */
struct member {
    uint64_t address;
    int64_t size, disp_unit;
    shm_offset memory;  /* 0 if it is private */
    shm_offset mailbox; /* 0 unless some of it is, or may be */
    shm_offset control; /* 0 if the member has failed */
};

/* Sends nothing. The window has no memory and knows no member yet. */
struct win *win_create(struct comm *comm, int flavor, const struct info *info);

/* Finds an offset of a member's segment in this process. */
int win_map(struct win *win, int rank, shm_offset offset, void **address);

/* Collective. Returns this rank's error if it has one, or else another rank's. */
int win_agree_on(struct comm *comm, int error);

/* Collective. `error` is this rank's so far. Sets *result, or frees the window. */
int win_open(struct win *win, struct comm *comm, struct member mine, int error,
             struct win **result);
