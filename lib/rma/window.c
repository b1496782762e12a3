#include "lib/rma/window.h"

int win_check_null_rank(const struct win *win, int rank, const char *name)
{
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return fail(MPI_ERR_RANK, "%s is %d, which is not a rank\n  %s has ranks 0 to %d.", name, rank,
                win->name[0] ? win->name : "This window", win->size - 1);
}

void win_complete_operations(struct win *win, enum completion how_far)
{
    if (likely(bitmap_next(win->pending, win->size, 0) < 0))
        return;
    /* Targets that sleep inside MPI then work side by side. */
    BITMAP_FOR_EACH (rank, win->pending, win->size)
        if (endpoint_is_busy(win->targets[rank].endpoint, how_far))
            win_ring(win, rank);
    BITMAP_FOR_EACH (rank, win->pending, win->size) {
        endpoint_complete(win->targets[rank].endpoint, how_far);
        if (!endpoint_is_busy(win->targets[rank].endpoint, REMOTELY))
            bitmap_remove(win->pending, rank);
    }
}

void win_show_memory(struct win *win, int rank)
{
    const struct target *target = &win->targets[rank];
    const struct peer *owner = win->comm->peers[win_memory_owner(win, rank)];
    /* Our own blocks are copied already. */
    if (owner == peer_self() || !target->memory)
        return;
    if (!win->shown)
        win->shown = allocate_zeroed((size_t)win->size, sizeof *win->shown);
    fork_copy_add(&win->shown[rank], owner->segment, target->memory, (size_t)target->size);
}
