/* A board is where the ranks of one communicator publish. Each writes once, for all its readers, so
 * a round needs no matching however many take part.
 *
 * Collectives on a board are numbered from 1. A rank has a slot for each round of its latest ones,
 * and shows how far it has finished, which tells the others what they may reuse. A rank that finds
 * no free slot does not wait: it diverts, which means that it sends messages instead. */
#pragma once

#include "coll/schedule.h"
#include "lib/collective/staging.h"
#include "lib/comm/comm.h"
#include "shm/doorbell.h"

#include <stdalign.h>

enum { SLOT_DATA_BYTES = 104, DEEPEST_BOARD = 32 };

/* Values of `slot_bytes` for blocks that are elsewhere. See staged_streams() for the second. */
enum { IN_ONE_STREAM = SLOT_DATA_BYTES + 1, IN_STREAMS, TOO_LONG_FOR_SLOT };

/* Describes a publication. Its readers compare it with their own, to catch ranks that disagree. */
struct heading {
    int64_t reduced_bytes; /* of the whole call, if it is a reduction */
    uint32_t readers;      /* each one's reader_bit() */
    uint16_t signature;    /* of the call */
    uint8_t slot_bytes;    /* of one block */
    uint8_t stride;        /* of a row of blocks in the slot, or 1 for a row in one stream */
};

/* Up to 40 bytes of data share the first cache line. */
struct slot {
    alignas(LINE_PAIR) _Atomic int64_t number; /* written last */
    struct heading heading;
    union {
        char data[SLOT_DATA_BYTES];
        struct {
            shm_offset staged;
            struct stream stream;
        };
    };
};

/* Only its rank writes to it. */
struct row {
    alignas(LINE_PAIR) _Atomic int64_t entered;
    _Atomic int64_t finished; /* it reads no slot up to this number any more */
    /* What it has not put in a slot up to this number goes as messages. */
    alignas(LINE_PAIR) _Atomic int64_t diverted;
};

struct shared_board {
    uint64_t key;
    shm_offset self, next; /* in the job's directory of boards */
    size_t bytes;
    int32_t finders;          /* ranks that have yet to join; under the directory's lock */
    _Atomic int32_t users;    /* that have yet to leave */
    _Atomic int32_t awaiting; /* ranks that wait until all have entered */
    struct row rows[];        /* and then the slots */
};

/* This process's view. */
struct board {
    int rank, size;
    bool has_far_members;
    struct shared_board *shared;
    struct slot *slots[ROUND_COUNT]; /* by number and then by rank */
    int64_t depths[ROUND_COUNT];     /* powers of two */
    int64_t entered, finished, diverted;
    int64_t finished_by_all; /* as last seen */
    int64_t stalled_at;      /* a `finished_by_all` that was awaited in vain */
    struct list unfinished;  /* nonblocking collectives, oldest first */
    struct member {
        struct doorbell *bell;
        bool is_far;
    } members[];
};

/* Every rank calls this with the same arguments, and none waits: the first makes the board. Returns
 * NULL on all if that one found memory short. A rank can be `depth` collectives ahead on it. */
struct board *board_join(const struct comm *comm, uint64_t key, int depth);

/* The last rank to leave frees the shared memory. */
void board_leave(struct board *board);

/* Equal blocks for all other ranks may lie in a row, which starts with the writer's successor. */
static inline int place_in_row(int writer, int reader, int size)
{
    return reader - writer - 1 + (reader < writer ? size : 0);
}

static inline uint32_t reader_bit(int rank)
{
    return 1U << (unsigned)rank % 32;
}

/* Every rank's slot for one round. */
static inline struct slot *board_slots(const struct board *board, int64_t number, int round)
{
    return board->slots[round] + (number & (board->depths[round] - 1)) * board->size;
}

static inline void slot_publish(struct slot *slot, int64_t number)
{
    /* Pairs with the acquire in slot_holds(). */
    atomic_store_explicit(&slot->number, number, memory_order_release);
}

static inline bool slot_holds(const struct slot *slot, int64_t number)
{
    return atomic_load_explicit(&slot->number, memory_order_acquire) == number;
}

/* Look at the rank's slot after this, since what it published before it diverted is there. */
static inline bool board_has_diverted(const struct board *board, int rank, int64_t number)
{
    /* Pairs with the release in board_divert(). */
    const struct row *row = &board->shared->rows[rank];
    return atomic_load_explicit(&row->diverted, memory_order_acquire) >= number;
}

void board_divert(struct board *board, int64_t number);

/* Brings `finished_by_all` up to `number`, if the ranks have got that far. */
bool board_look_for_finished(struct board *board, int64_t number);

static inline bool board_has_free_slot(struct board *board, int64_t number, int round)
{
    int64_t previous = number - board->depths[round];
    return likely(board->diverted < number) &&
           (likely(board->finished_by_all >= previous) || board_look_for_finished(board, previous));
}

/* Waits a moment for the slowest ranks to finish an earlier collective. Returns if they did. */
bool board_await_room(struct board *board);

/* Counts those that divert, since their messages will wake their readers. */
bool board_have_all_published(const struct board *board, int64_t number, int round);

/* Call after a full fence. */
static inline void board_wake(const struct board *board, int rank)
{
    if (doorbell_has(board->members[rank].bell, DOORBELL_ARMED))
        doorbell_wake(board->members[rank].bell);
}

/* The first rank that has not entered the collective, or -1. Whoever is to sleep on the answer
 * counts itself in `awaiting` first. */
int board_find_absent(const struct board *board, int64_t number);
void board_wake_if_all_entered(const struct board *board);

/* Returns the collective's number. Even where `awaits_all` is false it looks for ranks that wait,
 * since those may have given another count. */
static inline int64_t board_enter(struct board *board, bool awaits_all)
{
    struct shared_board *shared = board->shared;
    atomic_store_explicit(&shared->rows[board->rank].entered, ++board->entered,
                          memory_order_relaxed);
    if (unlikely(awaits_all || atomic_load_explicit(&shared->awaiting, memory_order_relaxed)))
        board_wake_if_all_entered(board);
    return board->entered;
}

static inline void board_finish(struct board *board, int64_t number)
{
    INVARIANT(board->finished <= number && number <= board->entered);
    board->finished = number;
    /* Pairs with the acquire in board_look_for_finished(). */
    atomic_store_explicit(&board->shared->rows[board->rank].finished, number, memory_order_release);
}
