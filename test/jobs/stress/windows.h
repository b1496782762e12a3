/* A phase on one window: each rank puts typed data to another, gets it back, and adds to counters.
 */
#pragma once

#include "test/jobs/stress/payload.h"

enum { COUNTERS = 40, DATA_START = COUNTERS * sizeof(long), MOST_WINDOW_BYTES = 1 << 20 };

enum epoch_kind { FENCES, GROUPS, LOCK_ALL, LOCKS, EPOCH_KINDS };

struct epoch {
    enum epoch_kind kind;
    MPI_Win win;
    MPI_Group everyone;
    int target;
};

static inline void epoch_open(const struct epoch *epoch)
{
    if (epoch->kind == FENCES) {
        MPI_Win_fence(0, epoch->win);
    } else if (epoch->kind == GROUPS) {
        MPI_Win_post(epoch->everyone, 0, epoch->win);
        MPI_Win_start(epoch->everyone, 0, epoch->win);
    } else if (epoch->kind == LOCK_ALL) {
        MPI_Win_lock_all(0, epoch->win);
    } else {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, epoch->target, 0, epoch->win);
    }
}

/* Afterwards every rank's operations have taken effect. */
static inline void epoch_close(const struct epoch *epoch, MPI_Comm comm)
{
    if (epoch->kind == FENCES) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, epoch->win);
    } else if (epoch->kind == GROUPS) {
        MPI_Win_complete(epoch->win);
        MPI_Win_wait(epoch->win);
    } else if (epoch->kind == LOCK_ALL) {
        MPI_Win_unlock_all(epoch->win);
    } else {
        MPI_Win_unlock(epoch->target, epoch->win);
    }
    MPI_Barrier(comm);
}

static inline void open_random_epoch(struct stage *stage, struct epoch *epoch, int target)
{
    epoch->kind = random_below(&stage->plan, EPOCH_KINDS);
    epoch->target = target;
    epoch_open(epoch);
}

/* Whole-array and single-element updates of the same counters must exclude each other. */
static inline void add_to_counters(struct stage *stage, struct epoch *epoch, const long *counters)
{
    long ones[COUNTERS];
    long before[COUNTERS];
    for (int i = 0; i < COUNTERS; i++)
        ones[i] = 1;
    int target = random_below(&stage->plan, stage->size);
    open_random_epoch(stage, epoch, target);
    MPI_Accumulate(ones, COUNTERS, MPI_LONG, target, 0, COUNTERS, MPI_LONG, MPI_SUM, epoch->win);
    for (int i = 0; i < COUNTERS; i++)
        MPI_Fetch_and_op(ones, &before[i], MPI_LONG, target, i * (MPI_Aint)sizeof(long), MPI_SUM,
                         epoch->win);
    epoch_close(epoch, stage->comm);
    for (int i = 0; i < COUNTERS; i++) {
        EXPECT(1 <= before[i] && before[i] < 2 * stage->size);
        EXPECT_EQUAL(counters[i], stage->rank == target ? 2 * stage->size : 0);
    }
}

static inline void use_window(struct stage *stage)
{
    int seed = random_seed(&stage->plan);
    struct payload sent = payload_create(seed, MOST_WINDOW_BYTES / stage->size, &stage->whim);
    struct payload fetched = payload_create(seed, MOST_WINDOW_BYTES / stage->size, &stage->whim);
    payload_fill(&sent);

    /* The type's origin may lie on either side of its data, and a displacement is not negative. */
    MPI_Aint lowest = (MPI_Aint)((uintptr_t)sent.image.memory - (uintptr_t)sent.image.base);
    MPI_Aint origin = DATA_START + (lowest < 0 ? -lowest : 0);
    MPI_Aint bytes = origin + lowest + (MPI_Aint)sent.image.memory_bytes;
    struct epoch epoch;
    unsigned char *private = random_below(&stage->plan, 2) ? job_allocate((size_t)bytes) : NULL;
    unsigned char *exposed = private;
    if (private)
        MPI_Win_create(private, bytes, 1, MPI_INFO_NULL, stage->comm, &epoch.win);
    else
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, stage->comm, &exposed, &epoch.win);
    memset(exposed, 0, (size_t)bytes);
    MPI_Win_get_group(epoch.win, &epoch.everyone);
    MPI_Barrier(stage->comm);

    int target = (stage->rank + random_below(&stage->plan, stage->size)) % stage->size;
    open_random_epoch(stage, &epoch, target);
    MPI_Put(TYPED(&sent), target, origin, sent.count, sent.model.handle, epoch.win);
    epoch_close(&epoch, stage->comm);
    struct image window = sent.image;
    window.memory = exposed + origin + lowest;
    EXPECT(image_received(&window, window.bytes, seed));

    open_random_epoch(stage, &epoch, random_below(&stage->whim, stage->size));
    MPI_Get(TYPED(&fetched), epoch.target, origin, sent.count, sent.model.handle, epoch.win);
    epoch_close(&epoch, stage->comm);
    EXPECT(payload_arrived(&fetched));

    add_to_counters(stage, &epoch, (const long *)exposed);
    MPI_Group_free(&epoch.everyone);
    MPI_Win_free(&epoch.win);
    free(private);
    payload_free(&sent);
    payload_free(&fetched);
}
