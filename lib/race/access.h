/* One access to window memory, and the rules for which two may happen at once. */
#pragma once

#include "shm/segment.h"

enum access_kind { ACCESS_LOAD, ACCESS_STORE, ACCESS_GET, ACCESS_PUT, ACCESS_ATOMIC };

/* Which two accumulates of one origin keep their order, as the hint accumulate_ordering says. */
enum { READ_AFTER_WRITE = 1, WRITE_AFTER_READ = 2, WRITE_AFTER_WRITE = 4 };

enum access_epoch { ACCESS_PASSIVE, ACCESS_FENCED, ACCESS_EXPOSED };

/* The most that a program is taken to poll as one value. */
enum { FLAG_BYTES = 8 };

/* MPI_Compare_and_swap, among the values of enum reduce_op. */
enum { OP_SWAP = UINT8_MAX };

/* Nothing here depends on the ABI, and there is no padding. */
struct window_access {
    shm_offset site;
    /* Of an atomic access, a hash of its basic type. Two puts have the same value if they move the
     * same bytes to the same place. */
    uint64_t signature;
    uint32_t window;
    int16_t origin; /* in the job */
    uint8_t kind, epoch;
    uint8_t op, phase; /* of an atomic access; the second is its address modulo an element's size */
    uint8_t orderings;
    bool needs_same_op; /* the hint accumulate_ops does not allow for MPI_NO_OP */
    bool reads, writes;
    bool polls;       /* a load that looks like the test of a waiting loop */
    bool has_request; /* whose completion is that of the access */
};

static inline bool access_is_local(const struct window_access *access)
{
    return access->kind == ACCESS_LOAD || access->kind == ACCESS_STORE;
}

enum conflict {
    CONFLICT_NONE,
    CONFLICT_PLAIN, /* one writes, and they are not both atomic */
    CONFLICT_OF_TYPES,
    CONFLICT_OF_ALIGNMENT,
    CONFLICT_OF_OPS,
};

/* What goes wrong if the two overlap and nothing orders them. */
enum conflict accesses_conflict(const struct window_access *earlier,
                                const struct window_access *later);

/* Whether both conflict with the same accesses of other origins. */
bool accesses_are_alike(const struct window_access *a, const struct window_access *b);
