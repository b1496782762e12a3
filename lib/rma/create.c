/* The four ways to make a window. Each member finds its memory, all exchange descriptions of it,
 * and each maps what it can reach. A failure on one rank is a failure on all. */
#include "impl/window.h"
#include "lib/collective/internal.h"
#include "lib/object/checks.h"
#include "lib/rma/courier.h"
#include "lib/rma/mailbox.h"
#include "lib/rma/window.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Offsets are in the member's segment, except that a shared window lies in that of rank 0. */
struct description {
    uint64_t address;
    int64_t size, disp_unit;
    shm_offset memory;  /* 0 if it is private */
    shm_offset mailbox; /* 0 unless some of it is, or may be */
    shm_offset control;
};

/* More than any machine has, and small enough that a sum over all members cannot overflow. */
static const int64_t ABSURD_BYTES = (int64_t)1 << 48;

/* Collective. Returns this rank's error if it has one, or else another rank's. */
static int agree_on(struct win *win, int error)
{
    /* Error classes are small, and only their names are the same in both ABIs. */
    static const int classes[] = {MPI_SUCCESS,  MPI_ERR_OTHER, MPI_ERR_NO_MEM,
                                  MPI_ERR_BASE, MPI_ERR_DISP,  MPI_ERR_SIZE};
    int64_t index = error != MPI_SUCCESS;
    for (size_t i = 0; i < ARRAY_LENGTH(classes); i++)
        if (classes[i] == error)
            index = (int64_t)i;
    int64_t worst = comm_max(win->comm, error ? index * win->size + win->rank : 0);
    if (error || !worst)
        return error;
    return fail(classes[worst / win->size], "rank %d could not make its part of the window",
                (int)(worst % win->size));
}

static int check_shape(int64_t size, int64_t disp_unit)
{
    if (size < 0)
        return reject_negative(MPI_ERR_SIZE, size, "size");
    if (disp_unit <= 0)
        return fail(MPI_ERR_DISP,
                    "disp_unit is %" PRId64 ", but must be positive\n"
                    "  Give the size of one element, or 1 to count in bytes.",
                    disp_unit);
    return MPI_SUCCESS;
}

static int map(struct win *win, int rank, shm_offset offset, void **address)
{
    *address = segment_try_at(win->comm->peers[rank]->segment, offset);
    if (*address)
        return MPI_SUCCESS;
    return fail(MPI_ERR_NO_MEM,
                "cannot map the window of rank %d\n  Raise `ulimit -v`, or ask for less.", rank);
}

static int meet(struct win *win, int rank, const struct description *member)
{
    void *control;
    void *memory = rank == win->rank ? (void *)(uintptr_t)member->address : NULL;
    int error = map(win, rank, member->control, &control);
    if (!error && member->memory)
        error = map(win, win->flavor == MPI_WIN_FLAVOR_SHARED ? 0 : rank, member->memory, &memory);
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
    if (member->mailbox && rank != win->rank) {
        win->targets[rank].courier = courier_to(win->comm->peers[rank], member->mailbox, win->size);
        win->has_couriers = true;
    }
    return MPI_SUCCESS;
}

static int meet_members(struct win *win, const struct description *mine)
{
    struct description *all = allocate((size_t)win->size * sizeof *all);
    comm_allgather(win->comm, mine, all, sizeof *mine);
    int error = MPI_SUCCESS;
    for (int rank = 0; rank < win->size && !error && all[rank].control; rank++)
        error = meet(win, rank, &all[rank]);
    free(all);
    return error;
}

static int prepare_own_part(struct win *win, struct description *mine)
{
    bool is_private = win->flavor == MPI_WIN_FLAVOR_DYNAMIC || (mine->size > 0 && !mine->memory);
    if (is_private && win->size > 1) {
        int error = mailbox_acquire(&mine->mailbox);
        if (error)
            return error;
        win->has_mailbox = true;
    }
    win->disp_unit = int_or_undefined(mine->disp_unit);
    int error = block_allocate_sparse(&win->control_block, (int64_t)control_bytes(win->size));
    mine->control = win->control_block.data;
    return error;
}

/* `error` is this rank's so far. A rank that failed describes itself with no control block. */
static int finish(struct win *win, struct description mine, int error, struct win **result)
{
    if (!error)
        error = prepare_own_part(win, &mine);
    int later_error = meet_members(win, &mine);
    error = agree_on(win, error ? error : later_error);
    if (error)
        win_dismantle(win);
    else
        *result = win;
    return error;
}

int impl_win_create(void *base, MPI_Aint size, int64_t disp_unit, struct info *info,
                    struct comm *comm, struct win **win)
{
    int error = comm_check_intra(comm);
    if (error)
        return error;
    struct description mine = {.address = (uintptr_t)base, .size = size, .disp_unit = disp_unit};
    error = check_shape(size, disp_unit);
    if (!error && !base && size > 0)
        error = reject_null(MPI_ERR_BASE, "base");
    if (!error)
        mine.memory = segment_offset_of(&runtime.segment, base, (size_t)size);
    return finish(win_create(comm, MPI_WIN_FLAVOR_CREATE, info), mine, error, win);
}

int impl_win_create_dynamic(struct info *info, struct comm *comm, struct win **win)
{
    int error = comm_check_intra(comm);
    if (error)
        return error;
    struct description mine = {.disp_unit = 1};
    return finish(win_create(comm, MPI_WIN_FLAVOR_DYNAMIC, info), mine, MPI_SUCCESS, win);
}

static int64_t sane_size(int64_t size)
{
    return min64(max64(size, 0), ABSURD_BYTES);
}

static int finish_allocated(struct win *win, struct description mine, int error, void *baseptr,
                            struct win **result)
{
    error = finish(win, mine, error, result);
    if (error)
        return error;
    memcpy(baseptr, &win_own_target(win)->memory, sizeof(void *));
    for (int rank = 0; win->flavor == MPI_WIN_FLAVOR_SHARED && rank < win->size; rank++)
        win_show_memory(win, rank);
    return MPI_SUCCESS;
}

int impl_win_allocate(MPI_Aint size, int64_t disp_unit, struct info *info, struct comm *comm,
                      void *baseptr, struct win **win)
{
    int error = comm_check_intra(comm);
    if (error)
        return error;
    struct win *made = win_create(comm, MPI_WIN_FLAVOR_ALLOCATE, info);
    struct description mine = {.size = size, .disp_unit = disp_unit};

    /* Each part might fit where all together do not. Nobody takes any before all have looked. */
    int64_t total = comm_sum(made->comm, sane_size(size));
    error = check_shape(size, disp_unit);
    if (total >= BLOCK_CHECKED_BYTES)
        error = agree_on(made, error ? error : block_check_room(total));
    if (!error)
        error = block_allocate(&made->memory_block, size, made->hints.alignment);
    if (!error) {
        mine.memory = made->memory_block.data;
        mine.address = (uintptr_t)segment_at(&runtime.segment, mine.memory);
    }
    return finish_allocated(made, mine, error, baseptr, win);
}

/* Where this rank's part of a shared window starts. Parts follow each other with no gap, unless
 * every rank allows one. */
static int64_t place_shared_part(struct win *win, int64_t size, int64_t *total)
{
    struct wish {
        int64_t size, alignment;
    } mine = {sane_size(size), win->hints.allows_gaps ? win->hints.alignment : 1};
    struct wish *all = allocate((size_t)win->size * sizeof *all);
    comm_allgather(win->comm, &mine, all, sizeof mine);
    for (int rank = 0; rank < win->size; rank++) {
        win->hints.allows_gaps &= all[rank].alignment > 1;
        win->hints.alignment = max64(win->hints.alignment, all[rank].alignment);
    }
    int64_t start = 0;
    *total = 0;
    for (int rank = 0; rank < win->size; rank++) {
        if (rank == win->rank)
            start = *total;
        *total += round_up(all[rank].size, win->hints.allows_gaps ? win->hints.alignment : 1);
    }
    free(all);
    return start;
}

int impl_win_allocate_shared(MPI_Aint size, int64_t disp_unit, struct info *info, struct comm *comm,
                             void *baseptr, struct win **win)
{
    int error = comm_check_intra(comm);
    if (error)
        return error;
    struct win *made = win_create(comm, MPI_WIN_FLAVOR_SHARED, info);
    struct description mine = {.size = size, .disp_unit = disp_unit};
    int64_t total;
    int64_t start = place_shared_part(made, size, &total);

    error = check_shape(size, disp_unit);
    if (!error && made->rank == 0)
        error = block_allocate(&made->memory_block, total, made->hints.alignment);
    shm_offset whole = made->memory_block.data;
    comm_bcast(made->comm, &whole, sizeof whole, 0);

    void *memory = NULL;
    bool has_place = size > 0 || !made->hints.allows_gaps;
    if (!error && whole && has_place) {
        mine.memory = whole + (shm_offset)start;
        error = map(made, 0, whole, &memory);
        mine.address = (uintptr_t)memory + (uintptr_t)start;
    }
    return finish_allocated(made, mine, error, baseptr, win);
}
