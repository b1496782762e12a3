/* The rules that all kinds of synchronisation share. Breaking one is MPI_ERR_RMA_SYNC. */
#pragma once

#include "lib/rma/window.h"

/* Says which epoch is open, and how to end it. */
int epoch_reject_open(const struct win *win) COLD;
int epoch_reject_assertion(int assertion) COLD;

static inline int epoch_check_none(const struct win *win)
{
    return likely(win->epoch <= EPOCH_AFTER_FENCE) ? MPI_SUCCESS : refused(epoch_reject_open(win));
}

int epoch_check_not_exposed(const struct win *win);

static inline int epoch_check_assertion(int assertion, int allowed)
{
    return likely(!(assertion & ~allowed)) ? MPI_SUCCESS
                                           : refused(epoch_reject_assertion(assertion));
}

int epoch_check_passive(const struct win *win);

static inline bool epoch_is_open(const struct win *win, int rank)
{
    return win->targets[rank].is_open || win->epoch >= EPOCH_FENCE;
}

static inline bool epoch_is_passive(const struct win *win)
{
    return win->epoch == EPOCH_LOCKS || win->epoch == EPOCH_LOCK_ALL;
}

/* The first operation after a fence shows that the fence has opened an epoch. */
static inline bool epoch_opens_by_fence(struct win *win)
{
    if (win->epoch != EPOCH_AFTER_FENCE)
        return false;
    win->epoch = EPOCH_FENCE;
    return true;
}

/* Returns once an operation may touch `rank`, which is in the window and not open yet. */
int epoch_admit(struct win *win, int rank);

/* Waits for the MPI_Win_post that matches this process's MPI_Win_start. */
void epoch_await_post(struct win *win, int rank);

/* Complete at the target means visible before any later load of ours. A fetch that is locally
 * complete has been read before any later access, as a program that gets a flag and then the data
 * expects. Each fence pairs with the first in other origins. */
static inline void epoch_order_accesses(enum completion how_far)
{
    if (how_far == REMOTELY)
        atomic_thread_fence(memory_order_seq_cst);
    else
        atomic_thread_fence(memory_order_acquire);
}
