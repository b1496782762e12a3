#include "lib/collective/board.h"

#include "lib/p2p/progress.h"
#include "lib/process/peer.h"
#include "shm/memcheck.h"

#include <stdlib.h>

/* Collectives of several rounds mostly keep their ranks in step. */
enum { DEEPEST_LATER_ROUND = 8 };

static struct shared_board *shared_at(shm_offset offset)
{
    return segment_at(&runtime.segment, offset);
}

/* If memory is short, a heading alone tells the other ranks so. */
static shm_offset create_shared(uint64_t key, size_t bytes, int size)
{
    shm_offset offset = heap_try_allocate(&runtime.segment, bytes);
    if (!offset) {
        bytes = sizeof(struct shared_board);
        offset = heap_allocate(&runtime.segment, bytes);
    }
    *shared_at(offset) = (struct shared_board){
        .key = key, .self = offset, .bytes = bytes, .finders = size, .users = size};
    return offset;
}

/* The job's directory holds the boards that some of their ranks have yet to join. */
static struct shared_board *find_shared(uint64_t key, size_t bytes, int size)
{
    struct board_bucket *bucket = &runtime.job->boards[mix64(key) % BOARD_BUCKETS];
    futex_lock(&bucket->lock);
    shm_offset *link = &bucket->first;
    while (*link && shared_at(*link)->key != key)
        link = &shared_at(*link)->next;
    if (!*link)
        *link = create_shared(key, bytes, size);
    struct shared_board *shared = shared_at(*link);
    if (--shared->finders == 0)
        *link = shared->next;
    futex_unlock(&bucket->lock);
    return shared;
}

static void release_shared(struct shared_board *shared)
{
    memcheck_mark_set(shared, shared->bytes);
    /* Pairs with itself, so that every user is done before the last one frees. */
    if (atomic_fetch_sub_explicit(&shared->users, 1, memory_order_acq_rel) == 1)
        heap_free(&runtime.segment, shared->self, shared->bytes);
}

struct board *board_join(const struct comm *comm, uint64_t key, int depth)
{
    int64_t later_depth = min64(depth, DEEPEST_LATER_ROUND);
    size_t slot_count = (size_t)(depth + (ROUND_COUNT - 1) * later_depth);
    size_t bytes = sizeof(struct shared_board) +
                   (size_t)comm->size * (sizeof(struct row) + slot_count * sizeof(struct slot));
    struct shared_board *shared = find_shared(key, bytes, comm->size);
    if (shared->bytes != bytes) {
        release_shared(shared);
        return NULL;
    }

    struct board *board = allocate(sizeof *board + (size_t)comm->size * sizeof(struct member));
    *board =
        (struct board){.rank = comm->rank, .size = comm->size, .shared = shared, .stalled_at = -1};
    list_init(&board->unfinished);
    struct slot *slots = (struct slot *)&shared->rows[comm->size];
    for (int round = 0; round < ROUND_COUNT; round++) {
        board->slots[round] = slots;
        board->depths[round] = round == 0 ? depth : later_depth;
        slots += board->depths[round] * comm->size;
    }
    for (int rank = 0; rank < comm->size; rank++) {
        const struct peer *peer = comm->peers[rank];
        bool is_far = !job_ranks_are_near(runtime.job, runtime.rank, peer->rank);
        board->members[rank] = (struct member){.bell = &peer->process->bell, .is_far = is_far};
        board->has_far_members |= is_far;
    }
    return board;
}

void board_leave(struct board *board)
{
    release_shared(board->shared);
    free(board);
}

void board_divert(struct board *board, int64_t number)
{
    board->diverted = max64(board->diverted, number);
    atomic_store_explicit(&board->shared->rows[board->rank].diverted, board->diverted,
                          memory_order_release);
}

bool board_look_for_finished(struct board *board, int64_t number)
{
    int64_t least = INT64_MAX;
    for (int rank = 0; rank < board->size; rank++) {
        const struct row *row = &board->shared->rows[rank];
        int64_t finished = atomic_load_explicit(&row->finished, memory_order_acquire);
        if (finished < number)
            return false;
        least = min64(least, finished);
    }
    board->finished_by_all = least;
    return true;
}

static bool slowest_have_moved(void *subject)
{
    struct board *board = subject;
    return board_look_for_finished(board, board->finished_by_all + 1);
}

/* Readers that are merely slower soon make room, and waiting for them is cheaper than messages.
 * Those that stay away may be waiting for this rank, so it never sleeps for them. */
bool board_await_room(struct board *board)
{
    if (slowest_have_moved(board))
        return true;
    if (board->finished_by_all >= board->finished || board->finished_by_all == board->stalled_at)
        return false;
    board->stalled_at = board->finished_by_all;
    return progress_until(slowest_have_moved, board, (struct wait_options){.limit = WAIT_AWAKE});
}

HOT bool board_have_all_published(const struct board *board, int64_t number, int round)
{
    const struct slot *slots = board_slots(board, number, round);
    for (int rank = board->size - 1; rank >= 0; rank--)
        if (!slot_holds(&slots[rank], number) && !board_has_diverted(board, rank, number))
            return false;
    return true;
}

void board_wake_if_all_entered(const struct board *board)
{
    /* Of two ranks that come last at once, one sees the other. */
    atomic_thread_fence(memory_order_seq_cst);
    if (board_find_absent(board, board->entered) < 0)
        for (int rank = 0; rank < board->size; rank++)
            board_wake(board, rank);
}

int board_find_absent(const struct board *board, int64_t number)
{
    for (int rank = 0; rank < board->size; rank++)
        if (atomic_load_explicit(&board->shared->rows[rank].entered, memory_order_relaxed) < number)
            return rank;
    return -1;
}
