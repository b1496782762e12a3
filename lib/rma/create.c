/* The four ways to make a window, which differ in where its memory comes from. */
#include "impl/window.h"
#include "lib/collective/internal.h"
#include "lib/info/info.h"
#include "lib/rma/life.h"

#include <inttypes.h>
#include <stdlib.h>

/* More than any machine has, and small enough that a sum over all members cannot overflow. */
static const int64_t ABSURD_BYTES = (int64_t)1 << 48;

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

int impl_win_create(void *base, MPI_Aint size, int64_t disp_unit, struct info *info,
                    struct comm *comm, struct win **win)
{
    struct member mine = {.address = (uintptr_t)base, .size = size, .disp_unit = disp_unit};
    int error = check_shape(size, disp_unit);
    if (!error && !base && size > 0)
        error = reject_null(MPI_ERR_BASE, "base");
    if (!error)
        mine.memory = segment_offset_of(&runtime.segment, base, (size_t)size);
    return win_open(win_create(comm, MPI_WIN_FLAVOR_CREATE, info), comm, mine, error, win);
}

int impl_win_create_dynamic(struct info *info, struct comm *comm, struct win **win)
{
    struct member mine = {.disp_unit = 1};
    return win_open(win_create(comm, MPI_WIN_FLAVOR_DYNAMIC, info), comm, mine, MPI_SUCCESS, win);
}

static int64_t sane_size(int64_t size)
{
    return min64(max64(size, 0), ABSURD_BYTES);
}

int impl_win_allocate(MPI_Aint size, int64_t disp_unit, struct info *info, struct comm *comm,
                      void *baseptr, struct win **win)
{
    struct win *made = win_create(comm, MPI_WIN_FLAVOR_ALLOCATE, info);
    struct member mine = {.size = size, .disp_unit = disp_unit};

    /* Each part might fit where all together do not. Nobody takes any before all have looked. */
    int64_t total = comm_sum(comm, sane_size(size));
    int error = check_shape(size, disp_unit);
    if (total >= BLOCK_CHECKED_BYTES)
        error = win_agree_on(comm, error ? error : block_check_room(total));
    if (!error)
        error = block_allocate(&made->memory_block, size, size, block_alignment_hint(info));
    if (!error) {
        mine.memory = made->memory_block.data;
        mine.address = (uintptr_t)segment_at(&runtime.segment, mine.memory);
    }
    error = win_open(made, comm, mine, error, win);
    if (!error)
        memcpy(baseptr, &win_own_target(made)->memory, sizeof(void *));
    return error;
}

/* Parts follow each other with no gap, unless every rank allows one. */
struct placement {
    int64_t start, total, alignment;
    int64_t allows_gaps;
};

static struct placement place_shared_part(struct comm *comm, int64_t size, const struct info *info)
{
    struct placement mine = {.total = sane_size(size), .alignment = block_alignment_hint(info)};
    mine.allows_gaps = info_get_flag(info, "alloc_shared_noncontig", false);
    struct placement *all = allocate((size_t)comm->size * sizeof *all);
    comm_allgather(comm, &mine, all, sizeof mine);
    struct placement place = {.alignment = 1, .allows_gaps = true};
    for (int rank = 0; rank < comm->size; rank++) {
        place.allows_gaps &= all[rank].allows_gaps;
        place.alignment = max64(place.alignment, all[rank].alignment);
    }
    for (int rank = 0; rank < comm->size; rank++) {
        if (rank == comm->rank)
            place.start = place.total;
        place.total += round_up(all[rank].total, place.allows_gaps ? place.alignment : 1);
    }
    free(all);
    return place;
}

static int check_one_node(const struct comm *comm)
{
    for (int rank = 1; rank < comm->size; rank++)
        if (peer_node(comm->peers[rank]) != peer_node(comm->peers[0]))
            return fail(MPI_ERR_RMA_SHARED,
                        "rank 0 of comm is on " JOB_NODE_NAME " and rank %d on " JOB_NODE_NAME
                        ", which share no memory\n"
                        "  Use a communicator from MPI_Comm_split_type with MPI_COMM_TYPE_SHARED.",
                        peer_node(comm->peers[0]), rank, peer_node(comm->peers[rank]));
    return MPI_SUCCESS;
}

int impl_win_allocate_shared(MPI_Aint size, int64_t disp_unit, struct info *info, struct comm *comm,
                             void *baseptr, struct win **win)
{
    struct win *made = win_create(comm, MPI_WIN_FLAVOR_SHARED, info);
    struct member mine = {.size = size, .disp_unit = disp_unit};
    struct placement place = place_shared_part(comm, size, info);
    info_set_flag(made->hints, "alloc_shared_noncontig", place.allows_gaps);

    int error = check_shape(size, disp_unit);
    if (!error)
        error = check_one_node(comm);
    if (!error && made->rank == 0)
        error = block_allocate(&made->memory_block, place.total, size, place.alignment);
    shm_offset whole = made->memory_block.data;
    comm_bcast(comm, &whole, sizeof whole, 0);

    void *memory = NULL;
    if (!error && whole && (size > 0 || !place.allows_gaps)) {
        mine.memory = whole + (shm_offset)place.start;
        error = win_map(made, 0, whole, &memory);
        mine.address = (uintptr_t)memory + (uintptr_t)place.start;
        if (!error && made->rank > 0)
            error = block_take_part(comm->peers[0]->segment, mine.memory, size);
    }
    error = win_open(made, comm, mine, error, win);
    if (error)
        return error;
    memcpy(baseptr, &win_own_target(made)->memory, sizeof(void *));
    for (int rank = 0; rank < made->size; rank++)
        win_show_memory(made, rank);
    return MPI_SUCCESS;
}
