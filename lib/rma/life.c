#include "lib/rma/life.h"

#include "impl/window.h"
#include "lib/collective/internal.h"
#include "lib/construct/life.h"
#include "lib/errors/errhandler.h"
#include "lib/rma/epoch.h"
#include "lib/rma/hints.h"
#include "lib/rma/mailbox.h"

#include <stdlib.h>

/* Requests may keep the object, but no longer need anything in it. */
static void destroy_win(struct object *object)
{
    struct win *win = (struct win *)object;
    object_release(&win->comm->object);
    object_release(&win->hints->object);
    free(win->pending);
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
    win->pending = allocate_zeroed(3 * bitmap_words(win->size), sizeof(bitmap));
    win->started = win->pending + bitmap_words(win->size);
    win->posted = win->started + bitmap_words(win->size);
    win->hints = win_hints_create(info);
    return win;
}

int win_agree_on(struct comm *comm, int error)
{
    /* Error classes are small, and only their names are the same in both ABIs. */
    static const int classes[] = {MPI_SUCCESS,  MPI_ERR_OTHER, MPI_ERR_NO_MEM,
                                  MPI_ERR_BASE, MPI_ERR_DISP,  MPI_ERR_SIZE};
    int64_t index = error != MPI_SUCCESS;
    for (size_t i = 0; i < ARRAY_LENGTH(classes); i++)
        if (classes[i] == error)
            index = (int64_t)i;
    int64_t worst = comm_max(comm, error ? index * comm->size + comm->rank : 0);
    if (error || !worst)
        return error;
    return fail(classes[worst / comm->size], "rank %d could not make its part of the window",
                (int)(worst % comm->size));
}

int win_map(struct win *win, int rank, shm_offset offset, void **address)
{
    *address = segment_try_at(win->comm->peers[rank]->segment, offset);
    if (*address)
        return MPI_SUCCESS;
    return fail(MPI_ERR_NO_MEM,
                "cannot map the window of rank %d\n  Raise `ulimit -v`, or ask for less.", rank);
}

static int add_target(struct win *win, int rank, const struct member *member)
{
    void *control;
    void *memory = rank == win->rank ? (void *)(uintptr_t)member->address : NULL;
    int error = win_map(win, rank, member->control, &control);
    if (!error && member->memory)
        error = win_map(win, win_memory_owner(win, rank), member->memory, &memory);
    if (error)
        return error;
    win->targets[rank] = (struct target){
        .memory = memory,
        .address = member->address,
        .size = member->size,
        .disp_unit = member->disp_unit,
        .control = control,
        .control_offset = member->control,
    };
    if (member->mailbox && rank != win->rank)
        win->targets[rank].endpoint =
            endpoint_to(win->comm->peers[rank], member->mailbox, win->size);
    if (rank == 0) {
        win->whole = (struct control *)((char *)control + control_bytes(win->size));
        win->marked = (bitmap *)((char *)control + 2 * control_bytes(win->size));
    }
    return MPI_SUCCESS;
}

static int prepare_own_part(struct win *win, struct member *mine)
{
    bool is_private = win->flavor == MPI_WIN_FLAVOR_DYNAMIC || (mine->size > 0 && !mine->memory);
    if (is_private && win->size > 1) {
        int error = mailbox_acquire(&mine->mailbox);
        if (error)
            return error;
        win->has_mailbox = true;
    }
    win->disp_unit = int_or_undefined(mine->disp_unit);
    int64_t bytes = control_bytes(win->size);
    if (win->rank == 0)
        bytes += bytes + (int64_t)(bitmap_words(win->size) * sizeof(bitmap));
    int error = block_allocate_sparse(&win->control_block, bytes);
    mine->control = win->control_block.data;
    return error;
}

/* Collective. Frees whatever the window has got so far. */
static void dismantle(struct win *win)
{
    for (int rank = 0; rank < win->size; rank++) {
        const struct target *target = &win->targets[rank];
        if (target->endpoint)
            endpoint_release(target->endpoint);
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

int win_open(struct win *win, struct comm *comm, struct member mine, int error, struct win **result)
{
    if (!error)
        error = prepare_own_part(win, &mine);
    struct member *all = allocate((size_t)win->size * sizeof *all);
    comm_allgather(comm, &mine, all, sizeof mine);
    for (int rank = 0; rank < win->size && !error && all[rank].control; rank++)
        error = add_target(win, rank, &all[rank]);
    free(all);
    error = win_agree_on(comm, error);
    if (error)
        dismantle(win);
    else
        *result = win;
    return error;
}

int impl_win_free(struct win **win)
{
    call_blame(&(*win)->object);
    if ((*win)->epoch == EPOCH_FENCE && tolerates_openmpi_habits()) {
        win_complete_operations(*win, REMOTELY);
        (*win)->epoch = EPOCH_NONE;
    }
    int error = epoch_check_none(*win);
    if (!error)
        error = epoch_check_not_exposed(*win);
    if (!error)
        error = attributes_delete_all(&(*win)->object);
    if (error)
        return error;
    dismantle(*win);
    *win = NULL;
    return MPI_SUCCESS;
}
