/* Windows.
 *
 * The origin does the work. It reaches memory of the segment with loads and stores, and private
 * memory of another process with commands to that process's mailbox. */
#pragma once

#include "lib/comm/comm.h"
#include "lib/rma/bitmap.h"
#include "lib/rma/block.h"
#include "lib/rma/endpoint.h"
#include "lib/rma/regions.h"

enum held_lock { HELD_NONE, HELD_UNCHECKED, HELD_SHARED, HELD_EXCLUSIVE };

/* A member of the window, as this process sees it. */
struct target {
    char *memory;      /* NULL if it is out of this process's reach */
    uintptr_t address; /* of the same byte in the member's process */
    int64_t size, disp_unit;
    struct control *control;
    shm_offset control_offset;
    struct endpoint *endpoint; /* NULL if it is never needed */
    enum held_lock lock;       /* by MPI_Win_lock */
    bool is_open;              /* locked so, or seen to have posted */
    struct region_cache last_region;
};

/* Which access epoch this process is in. */
enum epoch {
    EPOCH_NONE,
    EPOCH_AFTER_FENCE, /* an operation would make it EPOCH_FENCE, but any other may start too */
    EPOCH_START,
    EPOCH_LOCKS,
    /* From here on, every target is open. */
    EPOCH_FENCE,
    EPOCH_LOCK_ALL,
};

struct win {
    struct object object;
    struct comm *comm; /* a private duplicate */
    int rank, size;
    enum epoch epoch;
    int lock_count;
    unsigned passive_calls;
    bool is_exposed; /* by MPI_Win_post */
    bool has_mailbox;
    bitmap *started, *posted; /* the groups of MPI_Win_start and MPI_Win_post */
    bitmap *pending; /* targets whose endpoints may be busy with this window's operations */

    /* For lock.h. The first two follow the control block of rank 0. */
    struct control *whole;
    bitmap *marked;
    bool holds_whole, awaits_whole;

    int flavor;
    int disp_unit; /* as the attribute gives it */
    struct block control_block, memory_block;
    struct copied_range *shown; /* by rank, or NULL; see win_show_memory() */
    struct info *hints;
    char name[MPI_MAX_OBJECT_NAME];
    struct target targets[];
};

static inline struct target *win_own_target(struct win *win)
{
    return &win->targets[win->rank];
}

static inline void win_ring(const struct win *win, int rank)
{
    doorbell_ring(&win->comm->peers[rank]->process->bell);
}

static inline bool win_has_rank(const struct win *win, int rank)
{
    return likely((unsigned)rank < (unsigned)win->size);
}

/* In whose segment a member's memory lies, if in any. */
static inline int win_memory_owner(const struct win *win, int rank)
{
    return win->flavor == MPI_WIN_FLAVOR_SHARED ? 0 : rank;
}

/* For a rank that is not in the window: MPI_PROC_NULL succeeds, and any other fails. */
int win_check_null_rank(const struct win *win, int rank, const char *name) COLD;

/* Call when the program gets a pointer into a member's memory, which a forked child then copies. */
void win_show_memory(struct win *win, int rank);

/* Waits for all of this process's operations. */
void win_complete_operations(struct win *win, enum completion how_far);
