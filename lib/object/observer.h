/* The one way up. Lower floors announce events here, and never learn who listens.
 *
 * Listeners run under the library's lock, in the order in which they began to listen. An event
 * that nobody listens to costs one load and one branch. */
#pragma once

#include "shm/base/base.h"

struct arrival;
struct awaited;
struct call;
struct comm;
struct envelope;
struct note;
struct proxy;
struct transfer;

struct observer {
    /* Messages. A listener that returns true has taken the operation over, and the announcer
     * leaves it alone. Shortcuts that make no transfer are closed while somebody listens. */
    bool (*send_starting)(struct transfer *send);
    /* `message` is the one that a matched probe took for this receive, or NULL. */
    bool (*receive_starting)(struct transfer *receive, struct arrival *message);
    /* The listener may narrow the pattern. If it takes the probe over, that finds nothing. */
    bool (*probe_starting)(struct envelope *pattern, bool takes_message);
    /* Of a transfer that a listener took over, and that is not complete. */
    bool (*cancelling)(struct transfer *transfer);
    /* A message that carries a note is about to match this posted receive. */
    void (*note_matched)(struct transfer *receive, const struct note *note);
    /* A message whose note asks for a delay has come. It is in no queue, and the listener's. */
    void (*message_delayed)(struct arrival *arrival);

    /* The program's own messages, as lib/inspect/proxy.h tells them. A send's listener may fill in
     * the note, and make the send synchronous. A receive's may take it over. */
    void (*proxy_sending)(struct proxy *send);
    bool (*proxy_receiving)(struct proxy *receive);
    void (*proxy_completed)(const struct proxy *proxy);
    /* These two are for every proxy. A listener that takes the first over starts the send. */
    bool (*proxy_starting_send)(struct proxy *send);
    void (*proxy_matching)(struct proxy *receive, const struct arrival *arrival);

    /* Calls, which are announced only while CALLS_OBSERVED is set. The call runs if `outcome`
     * stays MPI_SUCCESS. Its end comes before the error handler, and with no start for the call
     * in which the listener began to listen. */
    void (*call_starting)(struct call *call, int *outcome);
    void (*call_ending)(struct call *call, int *outcome);

    /* An error handler is about to end the job, for the reason in failure_text(). This one is
     * always announced. */
    void (*call_failing)(const struct call *call);

    /* Habits: what MPICH and Open MPI do, and the standard does not promise. A listener that
     * returns true breaks the habit. First, that MPI_Win_start waits for its posts. */
    bool (*epoch_synchronizing)(void);
    /* That a constructor waits for all members. They all announce the same `turn`. */
    bool (*constructor_synchronizing)(const struct comm *parent, uint64_t turn);
    /* That a listener which holds this thread's collective for all members goes on doing so. */
    bool (*collective_leaving_early)(void);

    /* Waits: a thread found nothing to do, perhaps for the first time since it last did. A listener
     * that returns true has given it something. Otherwise it pauses, and then says so. */
    bool (*wait_stalled)(bool is_first, bool is_internal);
    void (*wait_paused)(void);

    /* The one listener's nanoseconds since MPI_Init stand in for real time. */
    int64_t (*clock_reading)(bool is_for_program);

    /* Deadlock detection always listens from here on, so none of these may be on a fast path. */

    /* MPI_Test or one of its kin has looked for work, since what it asks for is not ready. */
    void (*polled)(bool has_moved);
    /* A thread that waits is about to give up its CPU again. `awaited` may be NULL. */
    void (*idle)(const struct awaited *awaited);
    /* Around a sleep with no time limit, until the bell no longer has the value `armed`. So many
     * threads cannot leave their waits before then. */
    void (*sleep_starting)(uint32_t armed, int thread_count);
    void (*sleep_ended)(void);
    /* 1 while something other than a rank of this mpiexec may end a wait, such as a port or a
     * process of another job, and -1 afterwards. Any thread may announce it, with no lock. */
    void (*outside_help)(int change);

    /* The program's own communicators, once they have a context, a rank and a size. */
    void (*comm_created)(const struct comm *comm);
    void (*comm_renamed)(const struct comm *comm);
    void (*comm_freed)(const struct comm *comm);

    /* MPI_Init is about to return. */
    void (*world_started)(void);
    /* In MPI_Finalize: after the program's last callback, and after all ranks have arrived. */
    void (*world_ending)(void);
    void (*world_ended)(void);
    /* The last of the world and the sessions is being finalized. */
    void (*library_stopping)(void);
};

/* Whom a wait is for, when no message shows it. */
struct awaited {
    const struct comm *comm;
    /* Whether the wait is for this rank of `comm`. Called only for a report. */
    bool (*includes)(const struct awaited *awaited, int rank);
    const char *deed; /* that those ranks have yet to do, such as "release the lock" */
};

enum { MAX_LISTENERS = 8 };

/* Each event's listeners, up to a NULL. */
extern HIDDEN struct observer observers[MAX_LISTENERS + 1];

#define IS_OBSERVED(event) unlikely(observers[0].event)

#define OBSERVE(event, listener)                                                                   \
    do {                                                                                           \
        struct observer *vacant = observers;                                                       \
        while (vacant->event)                                                                      \
            vacant++;                                                                              \
        INVARIANT(vacant < observers + MAX_LISTENERS);                                             \
        vacant->event = (listener);                                                                \
    } while (0)

/* ANNOUNCE(comm_freed, comm), or ANNOUNCE(wait_paused). */
#define ANNOUNCE(event, ...)                                                                       \
    do {                                                                                           \
        for (const struct observer *listening = observers; unlikely(listening->event);             \
             listening++)                                                                          \
            listening->event(__VA_ARGS__);                                                         \
    } while (0)

/* Announces the event until a listener takes it over, and tells whether one did. */
#define IS_TAKEN_OVER(event, ...)                                                                  \
    ({                                                                                             \
        const struct observer *listening = observers;                                              \
        while (unlikely(listening->event) && !listening->event(__VA_ARGS__))                       \
            listening++;                                                                           \
        unlikely(listening->event);                                                                \
    })

/* For a forked child, whose inherited listeners would write to its parent's records. */
void observers_dismiss(void);
