#include "lib/collective/board.h"

#include "lib/collective/bundle.h"
#include "lib/object/call.h"
#include "lib/p2p/peer.h"
#include "lib/p2p/progress.h"

#include <stdlib.h>

enum {
    MOST_BOARDS = 32, /* that one process sits at; a communicator takes up to two */
    SMALLEST_STREAM = 128 * KIB,
    /* A long stream lets a piece leave its reader's cache before it is written again. */
    LARGEST_STREAM = 2 * MIB,
    STREAMS_BUDGET = 32 * MIB,
    /* Ranks that share a core empty its cache anyway, and all streams should fit the last one. */
    CROWDED_STREAMS_BUDGET = 8 * MIB,
};

struct shared_board {
    struct deposit deposit; /* which stands alone for a board that was refused */
    struct seat seats[];    /* and then the streams */
};

int64_t board_stream_bytes(int size, bool crowded)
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

static void count_board(int world_rank, int change)
{
    atomic_fetch_add_explicit(&depot_of_job()->board_counts[world_rank], change,
                              memory_order_relaxed);
}

static bool all_have_a_seat_to_spare(const struct comm *comm)
{
    const _Atomic int32_t *counts = depot_of_job()->board_counts;
    for (int rank = 0; rank < comm->size; rank++)
        if (atomic_load_explicit(&counts[comm->peers[rank]->rank], memory_order_relaxed) >=
            MOST_BOARDS)
            return false;
    return true;
}

static struct deposit *make_or_refuse(const struct comm *comm, uint64_t key, size_t bytes)
{
    struct deposit *board =
        all_have_a_seat_to_spare(comm) ? deposit_try_create(key, bytes, comm->size) : NULL;
    if (!board)
        return deposit_create(key, sizeof(struct deposit), comm->size);
    for (int rank = 0; rank < comm->size; rank++)
        count_board(comm->peers[rank]->rank, 1);
    return board;
}

static struct shared_board *find_shared(const struct comm *comm, uint64_t key, size_t bytes)
{
    struct shelf *shelf = shelf_open(key);
    struct deposit *deposit = shelf_find(shelf, key);
    if (!deposit) {
        shelf_put(shelf, make_or_refuse(comm, key, bytes));
        deposit = shelf_find(shelf, key);
    }
    shelf_close(shelf);
    if (deposit->bytes == bytes)
        return (struct shared_board *)deposit;
    deposit_release(deposit);
    return NULL;
}

struct board *board_join(const struct comm *comm, uint64_t key, bool crowded)
{
    int64_t stream_bytes = board_stream_bytes(comm->size, crowded);
    struct shared_board *shared = find_shared(comm, key, shared_bytes(comm->size, stream_bytes));
    if (!shared)
        return NULL;

    struct board *board = allocate(sizeof *board + (size_t)comm->size * sizeof(struct doorbell *));
    *board = (struct board){
        .rank = comm->rank,
        .size = comm->size,
        .crowded = crowded,
        .seats = shared->seats,
        .streams = (char *)shared + streams_start(comm->size),
        .stream_bytes = stream_bytes,
        .deposit = &shared->deposit,
    };
    list_init(&board->queue);
    for (int rank = 0; rank < comm->size; rank++)
        board->bells[rank] = &comm->peers[rank]->process->bell;
    return board;
}

void board_leave(struct board *board)
{
    task_cancel(&board->task);
    bundles_release(board);
    deposit_release(board->deposit);
    count_board(runtime.rank, -1);
    free(board);
}

struct awaited_notice {
    struct board *board;
    int rank;
    uint64_t operation;
};

static bool is_posted(void *subject)
{
    const struct awaited_notice *it = subject;
    return notice_is_for(board_notice(it->board, it->rank, it->operation), it->operation) ||
           bundle_vouches_for(it->board, it->rank, it->operation);
}

const struct notice *board_await(struct board *board, int rank, uint64_t operation)
{
    struct awaited_notice awaited = {board, rank, operation};
    progress_until(is_posted, &awaited, (struct wait){.watches_memory = true});
    return posted_notice(board, rank, operation);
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
        /* These pair with the releases in board_show_progress(). */
        uint64_t finished = atomic_load_explicit(&seat->finished, memory_order_acquire);
        uint32_t taken = atomic_load_explicit(&seat->taken, memory_order_acquire);
        if (finished < least_finished || (finished == least_finished && taken < least_taken)) {
            slowest = rank;
            least_finished = finished;
            least_taken = taken;
        }
    }

    board->finished_by_all = least_finished < board->opened ? least_finished : board->opened;
    board->begun_by_all = least_finished + (least_taken > 0);
    if (least_finished >= board->opened) {
        board->tail = board->head;
    } else if (board->opened - least_finished <= BOARD_NOTICES) { /* or the claim is forgotten */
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

static bool readers_reached(struct board *board, uint64_t finished, uint64_t begun,
                            int64_t position)
{
    for (;;) {
        int slowest = look_at_readers(board);
        if (board->finished_by_all >= finished && board->begun_by_all >= begun &&
            (int64_t)board->tail >= position)
            return true;
        if (!ask_to_ring(board, slowest))
            return false;
    }
}

bool board_look_for_readers(struct board *board, uint64_t operation, int64_t position)
{
    return readers_reached(board, operation, 0, position);
}

bool board_readers_began(struct board *board, uint64_t operation)
{
    return readers_reached(board, 0, operation, 0);
}

void board_ring_waiters(struct board *board)
{
    struct seat *seat = &board->seats[board->rank];
    for (int word = 0; 64 * word < board->size; word++)
        for (uint64_t bits = atomic_exchange(&seat->waiters[word], 0); bits; bits &= bits - 1)
            doorbell_ring(board->bells[64 * word + __builtin_ctzll(bits)]);
}
