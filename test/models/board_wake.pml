/* In a round where all wait for all, only the last rank to publish wakes the others
 * (publication_wake_sleepers()). Two ranks come late, and one of them may send a message instead.
 * A lost wake-up shows as an invalid end state.
 *
 * Fails without: LAST_FENCE COUNTING_DIVERTED
 */

#define SLEEPER 0
#define THREADS 3

#define BELL(owner) 0
#define PUBLISHED(rank) (rank)
#define DIVERTED 3 /* by rank 2 */
#define MESSAGE 4
#define WORDS 5

#include "memory.pml"

#define FOUND(me) (load(me, PUBLISHED(1)) && (load(me, PUBLISHED(2)) || load(me, MESSAGE)))
#define WISHES(me) ARMED
#define sleep_begin(me) skip
#define sleep_end(me) skip
#define on_nap_over(me) skip

#include "wait.pml"

#ifdef WITHOUT_COUNTING_DIVERTED
#define HAS_COME(me, rank) load(me, PUBLISHED(rank))
#else
#define HAS_COME(me, rank) (load(me, PUBLISHED(rank)) || ((rank) == 2 && load(me, DIVERTED)))
#endif

inline publish(me)
{
    store_release(me, PUBLISHED(me), 1);
    doorbell_waker_fence(me);
    if
    :: load(me, BELL(SLEEPER)) & ARMED ->
#ifndef WITHOUT_LAST_FENCE
        fence(me);
#endif
        if
        :: HAS_COME(me, 3 - me) -> doorbell_wake(me, SLEEPER)
        :: else
        fi
    :: else
    fi
}

active proctype sleeper()
{
    WAITER_VARIABLES;
    progress_until_found(SLEEPER)
}

active proctype first()
{
    choose_fencing(1);
    publish(1)
}

active proctype second()
{
    choose_fencing(2);
    if
    :: publish(2)
    :: store_release(2, DIVERTED, 1);
        store_release(2, MESSAGE, 1);
        doorbell_ring(2, SLEEPER)
    fi
}
