/* What --explore asks of one run, and what the ranks write down about it.
 *
 * A run makes its choices one at a time, each when all ranks sleep. Those are its *steps*. A step
 * takes the first option that is open to it, unless the script *departs* from that. The log names
 * the other options of each step, also those that only showed later in the run. */
#pragma once

#include "shm/job/diagnosis.h"

/* An option is a sender's rank in its communicator, an index among requests, or one of these. */
enum { OPTION_NOTHING = -1, OPTION_NOW = 0, OPTION_LATER = 1 };

struct departure {
    uint32_t step;
    int32_t option;
};

enum entry_kind {
    ENTRY_UNWRITTEN,
    /* Choices. */
    ENTRY_SENDER,  /* of a receive or probe */
    ENTRY_REQUEST, /* of a wait or test that returns any or some */
    ENTRY_NO_MORE, /* the same, once a call that returns some has enough */
    ENTRY_ALL,     /* whether a test finds all its requests complete */
    ENTRY_LOCK,    /* whether it comes before the next one that conflicts */
    ENTRY_ATOMIC,  /* the same */
    /* What else a user is told. */
    ENTRY_BUFFERED,
    ENTRY_LEFT_EARLY, /* of a collective */
    ENTRY_POLLED_IN_VAIN,
    /* About an earlier step. */
    ENTRY_OPTION,
    ENTRY_STUTTER, /* it was a poll that found nothing, and was only repeated until it succeeded */
};

struct entry {
    uint8_t kind;
    /* A choice that has to wait for its option gets one entry as a step, and one when it is made.
     */
    shared_flag is_step, is_told, is_departure;
    int16_t rank, peer; /* in the world; the second is negative if none applies */
    uint32_t step;
    int32_t option;
    uint64_t situation;      /* a hash of what all ranks had done, and of the open options */
    shm_offset site, origin; /* the second is what started a request, or 0 */
};

enum { LOG_ENTRIES = 1 << 19, MEETING_BUCKETS = 256 };

/* Why a run may not stand for all that take the same options. */
enum doubt {
    DOUBT_THREADS = 1,
    DOUBT_OTHER_JOBS = 2,
    DOUBT_LENGTH = 4, /* the log was full, or an option did not come in time */
    DOUBT_CLOCK = 8,  /* a choice was made while a rank was awake */
};

struct explored_rank {
    alignas(LINE_PAIR) _Atomic uint64_t history; /* a hash of its communication so far */
    _Atomic uint64_t choices;                    /* one of the options that it took, in any order */
    /* For lib/explore/demand.h. */
    _Atomic shared_flag can_release, is_asked, is_pinned, is_polling;
    _Atomic int32_t awaited;
};

struct exploration {
    /* The script. */
    shared_flag keeps_habits; /* sends are buffered and polls succeed, as without --explore */
    uint32_t departure_count;
    shm_offset departures; /* in the order of their steps */

    shm_offset log;
    _Atomic uint32_t entry_count, step_count;
    /* 0, or 1 + the number of steps after which a departure proved impossible. */
    _Atomic uint32_t strayed_after;
    _Atomic uint32_t doubts;

    /* What the ranks share among themselves. */
    _Atomic uint64_t tick;  /* counts the rounds */
    _Atomic uint32_t epoch; /* changes when polls that were in vain are worth another try */
    _Atomic int32_t pinned_count;
    _Atomic shm_offset last_turn, last_exclusive_turn;
    struct futex_lock meetings_lock;
    shm_offset meetings[MEETING_BUCKETS];
    struct explored_rank ranks[];
};

static inline size_t exploration_bytes(int size)
{
    return sizeof(struct exploration) + (size_t)size * sizeof(struct explored_rank);
}
