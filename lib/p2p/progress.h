/* The progress loop, in which every blocking call waits. */
#pragma once

#include "lib/object/lock.h"
#include "lib/object/observer.h"
#include "lib/p2p/request.h"
#include "shm/wait.h"

/* Reads the rings and runs the tasks once. Returns whether anything happened. */
bool progress_poll(void);

/* For MPI_Test and its kin: polls, and gives the CPU away when polls keep finding nothing. Returns
 * false if it did neither that nor anything else. */
bool progress_test(void);

static ALWAYS_INLINE bool progress_test_for(wait_condition *is_over, void *subject)
{
    return is_over(subject) || (progress_test() && is_over(subject));
}

enum wait_limit {
    WAIT_FOREVER,
    WAIT_AWAKE,    /* until it would sleep */
    WAIT_SPINNING, /* only the moment of `watches_memory`, which never lets go of the lock */
};

/* All zeros is an ordinary wait. */
struct wait_options {
    const struct doorbell *peer_bell; /* of the one process that it is for */
    const struct awaited *awaited;    /* whom it is for, where no message tells the reports */
    bool watches_memory; /* another process ends it directly, so polling only delays the news */
    bool is_internal;    /* it ends whatever the ranks' programs do, and takes no virtual time */
    enum wait_limit limit;
};

bool progress_until_slowly(wait_condition *is_over, void *subject, struct wait_options how);

/* Spinning for a rank that sleeps is in vain, as it has yet to be given a reason to wake. */
static inline bool wait_is_for_sleeper(struct wait_options how)
{
    return how.peer_bell && doorbell_has(how.peer_bell, DOORBELL_ARMED);
}

/* Returns false if the limit ended the wait. Other threads may call MPI meanwhile, and it is they
 * who evaluate the condition while this one sleeps, so it must be cheap and keep the lock. If it
 * reads shared memory, whoever makes it true must then ring this process's bell. */
static ALWAYS_INLINE bool progress_until(wait_condition *is_over, void *subject,
                                         struct wait_options how)
{
    if (is_over(subject))
        return true;
    if (how.watches_memory && !wait_is_for_sleeper(how)) {
        for (uint32_t steps = cpu_outlook.spin_steps / 4; steps > 0 && !lock_is_wanted(); steps--) {
            cpu_relax();
            if (is_over(subject))
                return true;
        }
    }
    return how.limit != WAIT_SPINNING && progress_until_slowly(is_over, subject, how);
}

static inline bool request_is_complete(void *request)
{
    return ((const struct request *)request)->complete;
}

static inline void request_wait(struct request *request)
{
    progress_until(request_is_complete, request, (struct wait_options){0});
}
