/* What ranks tell mpiexec and mpips about themselves. A running job touches almost none of it.
 *
 * The argument for a deadlock report, which test/models/snapshot.pml and threads.pml check:
 * 1. A thread that is about to sleep with no time limit records the value of its armed bell. By
 *    then it has fenced all wakers and looked for work once more, so it cannot leave its wait until
 *    somebody changes the bell.
 * 2. Two passes over all ranks find the same records and the same unrung bells. So the recorded
 *    threads were all held, for the whole time between the passes.
 * 3. In that time, the kernel's count shows an instant for each rank at which its other threads
 *    were sleeping helpers, could not use MPI, or waited for each other (tools/diagnose/threads.h).
 *    Only a running thread can start another or wake one, so this stays true.
 * 4. No rank expects help from outside the job. So nobody is left to ring a bell.
 *
 * The same holds for some of the ranks, if their `needs` and `tickets` show that no other can end
 * their calls.
 *
 * Only when someone wants to know more does a rank describe itself: the asker changes `question`
 * and rings the bells, and each rank that waits or polls writes its activity. */
#pragma once

#include "shm/job/job.h"
#include "shm/job/site.h"

#include <string.h>

enum {
    ROSTER_LENGTH = 48,
    ACTIVITY_CALLS = 4,
    ACTIVITY_ITEMS = 16,
    HELD_TICKETS = 128,
    COUNTED_FINDINGS = 4096,
};

/* Unlike a bool, it means true or false whatever a stray pointer has written there. */
typedef uint8_t shared_flag;

struct rank_set {
    uint64_t words[JOB_MAX_RANKS / 64];
};

static inline void rank_set_add(struct rank_set *set, int rank)
{
    set->words[rank / 64] |= (uint64_t)1 << rank % 64;
}

static inline bool rank_set_has(const struct rank_set *set, int rank)
{
    return set->words[rank / 64] >> rank % 64 & 1;
}

static inline void rank_set_remove(struct rank_set *set, int rank)
{
    set->words[rank / 64] &= ~((uint64_t)1 << rank % 64);
}

static inline void rank_set_add_all(struct rank_set *set, const struct rank_set *others)
{
    for (size_t i = 0; i < ARRAY_LENGTH(set->words); i++)
        set->words[i] |= others->words[i];
}

static inline bool rank_set_is_empty(const struct rank_set *set)
{
    return memcmp(set, &(struct rank_set){0}, sizeof *set) == 0;
}

/* A call cannot end until each of the ranks has acted, or until some of them have. */
struct needs {
    enum { NEEDS_UNKNOWN, NEEDS_EACH, NEEDS_SOME } kind;
    struct rank_set ranks;
};

/* A position in something that ranks pass through in order. Numbers wrap around. */
struct ticket {
    uint64_t queue;
    uint32_t number;
};

/* Who holds a call up may change while it sleeps, as when a lock changes hands. So each sleeper
 * tells only where it stands itself, which stays true until its call ends. The call cannot end
 * while one of `rivals` holds a ticket that comes before `awaited`. */
struct tickets {
    struct ticket awaited;
    struct rank_set rivals;
    uint32_t held_count;
    struct ticket held[HELD_TICKETS];
};

/* The call that one thread is in. */
struct activity_call {
    char name[NAME_BYTES];
    shm_offset site;
    char arguments[256];
    /* If not 0, the call is collective, and is not waiting for ranks that are in the same one. */
    uint64_t context;
    struct rank_set awaited;
    char action[NAME_BYTES]; /* that the awaited ranks have yet to do, or empty */
};

enum item_kind {
    ITEM_RECEIVE,
    ITEM_SEND,
    ITEM_ARRIVAL,
    ITEM_COLLECTIVE,
    ITEM_PARTITIONED,
    ITEM_KINDS
};

/* An unfinished operation, or a message that nothing matched. */
struct activity_item {
    int32_t kind;
    shared_flag awaited;    /* by a call of the activity */
    shared_flag standard;   /* a send that the standard allows to be buffered */
    shared_flag is_foreign; /* the peer is of another world */
    int32_t peer, tag;      /* negative for any */
    int64_t bytes;
    uint64_t context;
    char comm[2 * NAME_BYTES];
    shm_offset origin; /* the site that started it, or 0 */
};

struct queue_depths {
    int64_t posted, unexpected;
};

/* A rank's answer to a question. */
struct activity {
    struct queue_depths depths;
    int64_t sending;
    int64_t world_collectives; /* blocking ones on MPI_COMM_WORLD, begun so far */
    _Atomic int32_t call_count;
    int32_t item_count;
    int64_t omitted_items;
    struct activity_call calls[ACTIVITY_CALLS];
    struct activity_item items[ACTIVITY_ITEMS];
};

/* How reports name a communicator that the program did not name. */
#define UNNAMED_COMM_FORMAT "comm#%04x"

static inline unsigned context_number(uint64_t context)
{
    return (uint16_t)mix64(context);
}

struct roster_entry {
    uint64_t context;
    int32_t rank, size;
    char name[NAME_BYTES];
    char maker[NAME_BYTES];
};

/* The communicators that the program has made and not freed. */
struct roster {
    int32_t count;
    int64_t omitted;
    struct roster_entry entries[ROSTER_LENGTH];
};

/* The atomics here and in job_diagnosis are sequentially consistent, which the deadlock argument
 * needs. A rank's store to `answered`, `has_stack` or `trace` pairs with the launcher's load, and
 * publishes `activity`, `interrupted` or the log, and `sleep` publishes `needs` and `tickets`. */
struct rank_diagnosis {
    /* The bell's value in the upper half, and in the lower how many threads sleep until it
     * changes. Such a thread has fenced all wakers and found nothing to do since. */
    alignas(LINE_PAIR) _Atomic uint64_t sleep;
    _Atomic int32_t outside_help; /* see lib/object/observer.h */
    _Atomic shared_flag threaded;
    _Atomic uint64_t bid; /* see lib/steer/steer.h for these two */
    _Atomic shared_flag is_called;
    _Atomic shared_flag ended;
    _Atomic shared_flag owes_tickets; /* at its next sleep */
    _Atomic uint32_t answered;        /* the latest question that `activity` answers */
    _Atomic shared_flag gives_stack, has_stack;
    _Atomic shm_offset trace, sites; /* the log, and the first of a list */
    /* Looks, between which the rank did nothing but poll in vain. */
    _Atomic uint32_t first_vain_poll, last_vain_poll;
    _Atomic int64_t virtual_time; /* as its trace last read it */
    uintptr_t bell;               /* its address in the rank */

    struct needs needs;
    shared_flag has_tickets;
    struct roster roster;
    struct activity activity;
    struct site interrupted; /* by STACK_SIGNAL */
    struct tickets tickets;
};

struct job_diagnosis {
    shared_flag wants_stacks; /* on STACK_SIGNAL */
    shared_flag wants_trace;
    _Atomic shared_flag has_virtual_time;
    int64_t trace_origin;                    /* where a trace puts the start of that */
    _Atomic shared_flag checking, shuffling; /* some rank is */
    _Atomic shared_flag allows_deadlock;     /* some rank has turned detection off */
    _Atomic shared_flag chose_by_clock;      /* so --shuffle may not repeat */
    _Atomic uint32_t question;               /* ranks list their activities when this changes */
    _Atomic uint32_t look;                   /* counts mpiexec's, ten in a second */
    _Atomic shared_flag steering;            /* some rank holds choices back for rounds */
    shm_offset exploration;                  /* see shm/job/exploration.h; or 0 */
    _Atomic uint32_t round_count;
    _Atomic uint64_t used_stillness;           /* that ended the latest round */
    _Atomic shm_offset clocks;                 /* see lib/race/clock.c */
    _Atomic int64_t repeats[COUNTED_FINDINGS]; /* of each finding, that ranks did not send */
    struct rank_diagnosis ranks[];
};

/* Valgrind keeps the last real-time signal for itself. */
#define STACK_SIGNAL (SIGRTMAX - 2)

/* The job's diagnosis, made on first use. */
struct job_diagnosis *diagnosis_of(struct segment *segment);

static inline size_t diagnosis_bytes(int size)
{
    return sizeof(struct job_diagnosis) + (size_t)size * sizeof(struct rank_diagnosis);
}

/* Where a world's records are. mpiexec keeps its own, which no rank can overwrite. */
struct diagnosis_view {
    int size;
    struct process *processes;
    struct job_diagnosis *diagnosis;
};

struct diagnosis_view diagnosis_view_of(struct segment *segment);

/* The rank's `sleep`, or 0 if the bell has rung since. */
uint64_t diagnosis_unbroken_sleep(struct diagnosis_view view, int rank);

static inline int sleep_thread_count(uint64_t sleep)
{
    return (int)(uint32_t)sleep;
}

/* How many threads of the rank sleep with no wake-up pending. */
static inline int diagnosis_sleeper_count(struct diagnosis_view view, int rank)
{
    return sleep_thread_count(diagnosis_unbroken_sleep(view, rank));
}

/* 0 unless every rank has ended or has a sleeper. If two calls give the same other value, then
 * that was true of all ranks at once, at some time between them. */
uint64_t diagnosis_stillness(struct diagnosis_view view);

/* 0 if no rank has a choice to make. */
uint64_t diagnosis_lowest_bid(struct diagnosis_view view);

/* Calls the ranks with that bid to choose, unless one has yet to act on the previous call. Returns
 * whether it did. */
bool diagnosis_end_round(struct diagnosis_view view);

/* Of all who find the ranks in one stillness, one ends the round. */
void diagnosis_end_round_if_still(struct diagnosis_view view);
