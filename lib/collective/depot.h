/* The depot is where one rank leaves a block of the segment for others to find later, by a key
 * that they all know. Neither side waits for the other. A job has one, made on first use. */
#pragma once

#include "shm/job/job.h"

/* The start of a block that is left there. */
struct deposit {
    uint64_t key;
    shm_offset self, next;
    size_t bytes;
    int32_t finders;       /* that have yet to find it; under the shelf's lock */
    _Atomic int32_t users; /* that have yet to release it */
};

struct shelf {
    struct futex_lock lock;
    shm_offset oldest, newest;
};

enum { DEPOT_SHELVES = 2048 };

struct depot {
    /* What each world rank is answerable for. They only guide choices, so they order nothing. */
    _Atomic int32_t board_counts[JOB_MAX_RANKS];
    _Atomic int64_t bundle_bytes[JOB_MAX_RANKS];
    struct shelf shelves[DEPOT_SHELVES];
};

struct depot *depot_of_job(void);

/* A zeroed block that `users` ranks will find and release. If memory is short, the first ends the
 * process with a message and the second returns NULL. */
struct deposit *deposit_create(uint64_t key, size_t bytes, int users);
struct deposit *deposit_try_create(uint64_t key, size_t bytes, int users);

/* Frees the block if this is its last user, and returns whether it was. */
bool deposit_release(struct deposit *deposit);

/* Returns the locked shelf on which `key` belongs. The lock orders a block's contents too. */
struct shelf *shelf_open(uint64_t key);
void shelf_close(struct shelf *shelf);

void shelf_put(struct shelf *shelf, struct deposit *deposit);

/* Each user calls this once. Returns NULL if there is nothing under the key. */
struct deposit *shelf_find(struct shelf *shelf, uint64_t key);
