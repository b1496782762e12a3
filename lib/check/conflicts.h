/* The unfinished RMA accesses to one rank's part of a window, which all origins list and search.
 *
 * An access is listed from its call until it is known to be complete at the target. Two that are
 * listed together are therefore not ordered by anything. */
#pragma once

#include "dtype/dtype.h"
#include "lib/check/visit.h"
#include "lib/rma/window.h"

/* A full list forgets old accesses, and so may miss a conflict. */
enum { LISTED_ACCESSES = 1024 };

enum access_kind { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC };

struct listed_access {
    int64_t start, end;
    uint64_t identity; /* equal for a call that repeats another exactly */
    shm_offset site;
    uint64_t basic_type; /* a hash */
    uint32_t fence_count;
    int16_t origin;
    uint8_t kind;
    uint8_t op; /* 1 + the operation's kind, or 0 if it goes with any */
    bool changes, fetches, is_passive;
};

struct access_list {
    struct futex_lock lock;
    int32_t count, next_victim;
    struct listed_access items[LISTED_ACCESSES];
};

/* Fails the job if an access to the bytes of `layout` conflicts with a listed one. Then lists it,
 * unless it is over already. */
void conflicts_check(struct access_list *list, const struct win *win, int target,
                     struct listed_access access, struct buffer layout, bool is_over);

enum forgetting { FORGET_OWN, FORGET_OWN_FETCHES, FORGET_EXPOSURE };

void conflicts_forget(struct access_list *list, int origin, enum forgetting which);
