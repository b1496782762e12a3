/* A board is where the ranks of one communicator meet in the segment. Each writes its data once,
 * for all to read, so a collective takes one round and no matching however many take part.
 *
 * Every rank has a seat, which only it writes: a notice for each of its latest operations, and a
 * circular stream for data that does not fit a notice. Operations are numbered, and each rank
 * runs them in order. It shows how far it has read, which tells the others what they may reuse.
 * This file manages that memory, bundle.h what overflows it, and meeting.h runs operations on it.
 */
#pragma once

#include "coll/catalog.h"
#include "lib/collective/depot.h"
#include "lib/comm/comm.h"
#include "lib/process/task.h"
#include "shm/doorbell.h"
#include "shm/handover.h"
#include "shm/segment.h"

#include <stdalign.h>

enum { BOARD_NOTICES = 64, NOTICE_DATA_BYTES = 32 };

/* A count of pieces that means "all there will be". */
#define ALL_PIECES UINT32_MAX

struct notice {
    alignas(CACHE_LINE) _Atomic uint64_t operation; /* written last; the first is number 1 */
    _Atomic uint32_t posted;                        /* pieces of input that may be read */
    _Atomic uint32_t reduced; /* pieces of this rank's slice of a split reduction */
    int64_t bytes;            /* of one block */
    uint32_t piece_bytes;     /* of one block; 0 if all data is in the notice */
    uint32_t signature;       /* of the call, to catch ranks that disagree */
    union {
        char data[NOTICE_DATA_BYTES];
        struct {
            uint64_t position; /* in the stream */
            shm_offset source; /* if not 0, read the user's buffer instead of the stream */
            shm_offset target; /* if not 0, others may write the result there */
        };
    };
};

struct seat {
    alignas(LINE_PAIR) _Atomic uint64_t finished; /* the last operation that it reads no more of */
    _Atomic uint32_t taken;                       /* pieces that it has read of the next */
    _Atomic uint64_t waiters[COLL_BOARD_MAX_RANKS / 64]; /* a bit for each rank to ring then */
    alignas(LINE_PAIR) _Atomic uint64_t bundled; /* the last operation that went in a bundle */
    alignas(LINE_PAIR) struct notice notices[BOARD_NOTICES];
};

/* What one operation took of this rank's stream. */
struct stream_claim {
    uint64_t position;
    uint32_t stride, piece_count;
};

/* This process's view. */
struct board {
    int rank, size;
    bool crowded;
    uint32_t brief_kinds; /* a bit for each kind of collective that runs here if it fits a notice */
    struct seat *seats;
    char *streams;
    int64_t stream_bytes; /* a power of two; a piece takes at most half, and may run over the end */
    struct deposit *deposit; /* the start of the shared memory */
    struct bundle **bundles; /* each rank's that was opened last; NULL until there is one */
    int64_t impatient_until; /* see await_room() */

    uint64_t opened;          /* the number of the latest operation to have started here */
    uint64_t finished_by_all; /* as last seen */
    uint64_t begun_by_all;    /* the same, counting an operation of which they have read some */
    uint64_t head, tail;      /* in our stream: the end of all claims, and of what all have read */
    struct stream_claim claims[BOARD_NOTICES];
    struct handover handover; /* into our stream */

    struct list queue; /* nonblocking operations, oldest first */
    struct task task;  /* which runs them */
    struct doorbell *bells[];
};

int64_t board_stream_bytes(int size, bool crowded);

/* Every rank calls this with the same `key`, and none waits: the first makes the board. Returns
 * NULL on all if it found that memory is short or that one of them has too many boards. */
struct board *board_join(const struct comm *comm, uint64_t key, bool crowded);

/* The last rank to leave frees the shared memory. */
void board_leave(struct board *board);

static inline struct notice *board_notice(const struct board *board, int rank, uint64_t operation)
{
    return &board->seats[rank].notices[operation % BOARD_NOTICES];
}

/* The releases pair with the acquires in notice_is_for() and writers_reached(). */
static inline void notice_publish(struct notice *notice, uint64_t operation, uint32_t posted)
{
    atomic_store_explicit(&notice->posted, posted, memory_order_release);
    atomic_store_explicit(&notice->operation, operation, memory_order_release);
}

/* Pairs with the release in notice_publish(). */
static inline bool notice_is_for(const struct notice *notice, uint64_t operation)
{
    return atomic_load_explicit(&notice->operation, memory_order_acquire) == operation;
}

/* Waits for a rank's notice, which may come in a bundle. */
const struct notice *board_await(struct board *board, int rank, uint64_t operation);

static inline int64_t board_stream_footprint(int64_t stream_bytes)
{
    return stream_bytes + stream_bytes / 2;
}

static inline char *board_stream_at(const struct board *board, int rank, uint64_t position)
{
    return board->streams + rank * board_stream_footprint(board->stream_bytes) +
           (position & (uint64_t)(board->stream_bytes - 1));
}

/* Whether all other ranks have finished `operation` and read our stream up to `position`.
 * If not, our bell will ring when that may have changed. */
bool board_look_for_readers(struct board *board, uint64_t operation, int64_t position);

static inline bool board_readers_passed(struct board *board, uint64_t operation, int64_t position)
{
    return likely(board->finished_by_all >= operation && (int64_t)board->tail >= position) ||
           board_look_for_readers(board, operation, position);
}

/* Whether all other ranks have got to `operation`. If not, our bell will ring likewise. */
bool board_readers_began(struct board *board, uint64_t operation);

/* False while a rank may still be reading the notice that is next in turn. */
static inline bool board_has_free_notice(struct board *board)
{
    return likely(board->opened - board->finished_by_all < BOARD_NOTICES) ||
           board_look_for_readers(board, board->opened + 1 - BOARD_NOTICES, 0);
}

/* Where in our stream the next operation would start. */
static inline uint64_t board_next_position(const struct board *board, uint32_t stride)
{
    return stride < PREFETCH_PAGE ? board->head
                                  : (uint64_t)round_up((int64_t)board->head, PREFETCH_PAGE);
}

/* Starts the next operation, and returns its number. Only writing to our seat needs room. */
static inline uint64_t board_open(struct board *board, uint32_t stride, uint32_t piece_count)
{
    uint64_t operation = ++board->opened;
    board->head = board_next_position(board, stride);
    board->claims[operation % BOARD_NOTICES] =
        (struct stream_claim){board->head, stride, piece_count};
    board->head += (uint64_t)piece_count * stride;
    return operation;
}

/* Orders our stores before our look at who is asleep. See shm/doorbell.h for what it pairs with. */
static inline void board_fence(const struct board *board)
{
    if (board->crowded || doorbell_waker_fences)
        atomic_thread_fence(memory_order_seq_cst);
    else
        atomic_signal_fence(memory_order_seq_cst);
}

/* Call board_fence() first. */
static inline void board_ring(const struct board *board, int rank)
{
    if (unlikely(atomic_load_explicit(&board->bells[rank]->word, memory_order_relaxed) &
                 DOORBELL_ARMED))
        doorbell_wake(board->bells[rank]);
}

void board_ring_waiters(struct board *board);

/* Shows that this rank has finished one operation, and taken so many pieces of the next. */
static inline void board_show_progress(struct board *board, uint64_t finished, uint32_t taken)
{
    struct seat *seat = &board->seats[board->rank];
    /* These pair with the acquires in look_at_readers(). A `taken` that is newer than the
     * `finished` read before it belongs to a later operation, so it promises nothing false. */
    atomic_store_explicit(&seat->taken, taken, memory_order_release);
    atomic_store_explicit(&seat->finished, finished, memory_order_release);
    board_fence(board);
    uint64_t waiters = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(seat->waiters); i++)
        waiters |= atomic_load_explicit(&seat->waiters[i], memory_order_relaxed);
    if (unlikely(waiters))
        board_ring_waiters(board);
}
