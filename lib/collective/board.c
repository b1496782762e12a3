#include "lib/collective/board.h"

#include "lib/api/call.h"
#include "lib/collective/internal.h"
#include "lib/p2p/peer.h"
#include "lib/p2p/progress.h"
#include "shm/memcheck.h"

#include <stdlib.h>

enum {
    MOST_BOARDS = 32, /* that one process sits at; a communicator takes two */
    SMALLEST_STREAM = 128 * KIB,
    /* A long stream lets a piece leave its reader's cache before it is written again. */
    LARGEST_STREAM = 2 * MIB,
    STREAMS_BUDGET = 32 * MIB,
    /* Ranks that share a core empty its cache anyway, and all streams should fit the last one. */
    CROWDED_STREAMS_BUDGET = 8 * MIB,
};

/* A rank's vote against a board, which outweighs any offset. */
#define VETO (-((int64_t)1 << 52))

struct shared_board {
    _Atomic int32_t left_count;
    struct seat seats[]; /* and then the streams */
};

static int board_count;

static int64_t stream_bytes_for(int size, bool crowded)
{
    int64_t share = (crowded ? CROWDED_STREAMS_BUDGET : STREAMS_BUDGET) / size;
    return max64(SMALLEST_STREAM, min64((int64_t)1 << floor_log2((uint64_t)share), LARGEST_STREAM));
}

static int64_t streams_start(int size)
{
    size_t bytes = sizeof(struct shared_board) + (size_t)size * sizeof(struct seat);
    return round_up((int64_t)bytes, PREFETCH_PAGE);
}

static size_t shared_bytes(int size, int64_t stream_bytes)
{
    return (size_t)(streams_start(size) + size * board_stream_footprint(stream_bytes));
}

/* Returns where rank 0 put the board, or 0. */
static shm_offset agree_on_block(struct comm *comm, size_t bytes)
{
    bool is_willing = board_count <= MOST_BOARDS;
    shm_offset block = 0;
    if (comm->rank == 0 && is_willing)
        block = heap_try_allocate(&runtime.segment, bytes);
    int64_t votes = comm_sum(comm, is_willing ? (int64_t)block : VETO);
    if (votes < 0 && block)
        heap_free(&runtime.segment, block, bytes);
    return (shm_offset)max64(votes, 0);
}

struct board *board_create(struct comm *comm, bool crowded)
{
    int64_t stream_bytes = stream_bytes_for(comm->size, crowded);
    board_count++;
    shm_offset offset = agree_on_block(comm, shared_bytes(comm->size, stream_bytes));
    if (!offset) {
        board_count--;
        return NULL;
    }

    struct shared_board *shared = segment_at(&runtime.segment, offset);
    struct board *board = allocate(sizeof *board + (size_t)comm->size * sizeof(struct doorbell *));
    *board = (struct board){
        .rank = comm->rank,
        .size = comm->size,
        .crowded = crowded,
        .seats = shared->seats,
        .streams = (char *)shared + streams_start(comm->size),
        .stream_bytes = stream_bytes,
        .offset = offset,
    };
    list_init(&board->queue);
    for (int rank = 0; rank < comm->size; rank++)
        board->bells[rank] = &comm->peers[rank]->process->bell;
    return board;
}

void board_leave(struct board *board)
{
    struct shared_board *shared = segment_at(&runtime.segment, board->offset);
    int size = board->size;
    task_cancel(&board->task);
    size_t bytes = shared_bytes(size, board->stream_bytes);
    memcheck_mark_set(shared, bytes);
    if (atomic_fetch_add(&shared->left_count, 1) + 1 == size)
        heap_free(&runtime.segment, board->offset, bytes);
    board_count--;
    free(board);
}

void board_await(const struct notice *notice, uint64_t operation)
{
    /* Watching one line for a moment notices it sooner than the progress loop does. */
    uint32_t steps = calls_are(CALLS_THREADED) ? 0 : wait_spin_steps() / 4;
    for (; steps > 0 && !notice_is_for(notice, operation); steps--)
        cpu_relax();
    if (steps == 0)
        PROGRESS_UNTIL(notice_is_for(notice, operation));
}

/* Updates what we know of the other ranks, and returns the one that is furthest behind. */
static int look_at_readers(struct board *board)
{
    int slowest = 0;
    uint64_t least_finished = UINT64_MAX;
    uint32_t least_taken = 0;
    for (int rank = 0; rank < board->size; rank++) {
        if (rank == board->rank)
            continue;
        const struct seat *seat = &board->seats[rank];
        uint64_t finished = atomic_load_explicit(&seat->finished, memory_order_acquire);
        uint32_t taken = atomic_load_explicit(&seat->taken, memory_order_acquire);
        if (finished < least_finished || (finished == least_finished && taken < least_taken)) {
            slowest = rank;
            least_finished = finished;
            least_taken = taken;
        }
    }

    board->finished_by_all = least_finished < board->opened ? least_finished : board->opened;
    board->tail = board->head;
    if (least_finished < board->opened) {
        const struct stream_claim *claim = &board->claims[(least_finished + 1) % BOARD_NOTICES];
        board->tail =
            claim->position + (uint64_t)min64(least_taken, claim->piece_count) * claim->stride;
    }
    return slowest;
}

/* Returns false if the rank had been asked already. */
static bool ask_to_ring(struct board *board, int rank)
{
    _Atomic uint64_t *waiters = &board->seats[rank].waiters[board->rank / 64];
    uint64_t bit = (uint64_t)1 << board->rank % 64;
    if (atomic_load_explicit(waiters, memory_order_relaxed) & bit)
        return false;
    atomic_fetch_or(waiters, bit);
    /* Pairs with the fence in board_show_progress(): it sees our bit, or we see its progress. */
    atomic_thread_fence(memory_order_seq_cst);
    return true;
}

bool board_look_for_readers(struct board *board, uint64_t operation, int64_t position)
{
    for (;;) {
        int slowest = look_at_readers(board);
        if (board->finished_by_all >= operation && (int64_t)board->tail >= position)
            return true;
        if (!ask_to_ring(board, slowest))
            return false;
    }
}

void board_ring_waiters(struct board *board)
{
    struct seat *seat = &board->seats[board->rank];
    for (int word = 0; 64 * word < board->size; word++)
        for (uint64_t bits = atomic_exchange(&seat->waiters[word], 0); bits; bits &= bits - 1)
            doorbell_ring(board->bells[64 * word + __builtin_ctzll(bits)]);
}
