/* The life of a window, apart from giving it memory. */
#include "lib/rma/window.h"

#include "impl/window.h"
#include "lib/collective/internal.h"
#include "lib/construct/life.h"
#include "lib/errors/errhandler.h"
#include "lib/object/checks.h"
#include "lib/rma/courier.h"
#include "lib/rma/epoch.h"
#include "lib/rma/mailbox.h"
#include "shm/memcheck.h"

#include <stdlib.h>

/* Requests may keep the object, but no longer need anything in it. */
static void destroy_win(struct object *object)
{
    struct win *win = (struct win *)object;
    object_release(&win->comm->object);
    free(win);
}

struct win *win_create(struct comm *comm, int flavor, const struct info *info)
{
    struct win *win = allocate_zeroed(1, sizeof *win + (size_t)comm->size * sizeof(struct target));
    object_init(&win->object, OBJECT_WIN, destroy_win);
    errhandler_attach(&win->object, &errors_are_fatal);
    win->comm = comm_dup_internal(comm);
    win->rank = comm->rank;
    win->size = comm->size;
    win->flavor = flavor;
    win_hints_init(&win->hints, info);
    return win;
}

int win_check_null_rank(const struct win *win, int rank, const char *name)
{
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return fail(MPI_ERR_RANK, "%s is %d, which is not a rank\n  %s has ranks 0 to %d.", name, rank,
                win->name[0] ? win->name : "This window", win->size - 1);
}

void win_collect_results(struct win *win)
{
    for (int rank = 0; win->has_couriers && rank < win->size; rank++)
        courier_collect(win->targets[rank].courier);
}

void win_complete_operations(struct win *win)
{
    if (!win->has_couriers)
        return;
    for (int rank = 0; rank < win->size; rank++)
        courier_nudge(win->targets[rank].courier);
    for (int rank = 0; rank < win->size; rank++)
        courier_complete(win->targets[rank].courier);
}

void win_show_memory(struct win *win, int rank)
{
    const struct target *target = &win->targets[rank];
    const struct peer *owner = win->comm->peers[win->flavor == MPI_WIN_FLAVOR_SHARED ? 0 : rank];
    /* Our own blocks are copied already. */
    if (owner == peer_self() || !target->memory)
        return;
    if (!win->shown)
        win->shown = allocate_zeroed((size_t)win->size, sizeof *win->shown);
    fork_copy_add(&win->shown[rank], owner->segment, target->memory, (size_t)target->size);
}

void win_dismantle(struct win *win)
{
    for (int rank = 0; rank < win->size; rank++) {
        const struct target *target = &win->targets[rank];
        if (target->courier)
            courier_release(target->courier);
        if (target->memory && win->flavor != MPI_WIN_FLAVOR_CREATE)
            memcheck_mark_set(target->memory, (size_t)target->size);
        if (win->shown)
            fork_copy_remove(&win->shown[rank]);
    }
    free(win->shown);

    /* A passive target learns only here that the others are done with its memory. */
    comm_barrier(win->comm);
    if (win->has_mailbox)
        mailbox_release();
    if (win_own_target(win)->control)
        regions_free(&win_own_target(win)->control->attached);
    block_free(&win->memory_block);
    block_free(&win->control_block);
    object_retire_handle(&win->object);
    object_release(&win->object);
}

int impl_win_free(struct win **win)
{
    call_blame(&(*win)->object);
    if ((*win)->epoch == EPOCH_FENCE && tolerates_openmpi_habits()) {
        win_complete_operations(*win);
        (*win)->epoch = EPOCH_NONE;
    }
    int error = epoch_check_none(*win);
    if (!error)
        error = epoch_check_not_exposed(*win);
    if (!error)
        error = attributes_delete_all(&(*win)->object, &(*win)->attributes);
    if (error)
        return error;
    win_dismantle(*win);
    *win = NULL;
    return MPI_SUCCESS;
}
