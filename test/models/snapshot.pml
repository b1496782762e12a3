/* The deadlock detector (shm/job/diagnosis.c reads what lib/monitor/sleep.c writes) reports every
 * deadlock, and nothing else.
 *
 * Two ranks pass a message to and fro. In the end rank 1 either ends or waits for one more, and
 * rank 0 waits for ever. The detector must then report, and must not before.
 *
 * Fails without: WAKER_FENCE MEMBARRIER SECOND_SNAPSHOT
 */

#define THREADS 2
#define MESSAGES 3

#define BELL(owner) (owner)
#define SENT_TO(rank) (THREADS + (rank))
#define WORDS (2 * THREADS)

#include "memory.pml"

byte received[THREADS];
bool ended[THREADS];

/* The bell's value that each rank sleeps on, or 0. Its accesses are sequentially consistent. */
byte sleep[THREADS];

#define FOUND(me) (load(me, SENT_TO(me)) > received[me])
#define MAY_SLEEP_FOR_EVER
#define WISHES(me) ARMED
#define on_nap_over(me) skip

inline sleep_begin(me)
{
    if
    :: load(me, BELL(me)) == armed -> d_step { fence(me); sleep[me] = armed }
    :: else
    fi
}

#define sleep_end(me) sleep[me] = 0

#include "wait.pml"

inline send(me, number)
{
    store_release(me, SENT_TO(1 - me), number);
    doorbell_ring(me, 1 - me)
}

/* The ranks follow the two drains. */
active [THREADS] proctype rank()
{
    byte self = _pid - THREADS;
    WAITER_VARIABLES;
    choose_fencing(self);
    if
    :: self == 0 -> send(self, 1)
    :: else
    fi;
    do
    :: progress_until_found(self);
        received[self] = load(self, SENT_TO(self));
        if
        :: received[self] < MESSAGES -> send(self, received[self] + 1)
        :: received[self] == MESSAGES -> break
        :: received[self] == MESSAGES
        fi
    od;
    fence(self) -> ended[self] = true
}

/* A look that finds a rank awake starts afresh, which is the same as waiting for one that does
 * not. A deadlock that goes unreported leaves the detector waiting, in an invalid end state. */
inline look_at(of_rank, seen)
{
    do
    :: atomic { sleep[of_rank] || ended[of_rank]; seen = sleep[of_rank] }
        if
        :: seen && seen == memory[BELL(of_rank)] -> break
        :: else -> seen = 0
        fi;
        if
        :: ended[of_rank] -> break
        :: else
        fi
    od
}

active proctype detector()
{
    byte first[THREADS], second[THREADS];
    do
    :: look_at(0, first[0]);
        look_at(1, first[1]);
#ifdef WITHOUT_SECOND_SNAPSHOT
        break;
#endif
        look_at(0, second[0]);
        look_at(1, second[1]);
        if
        :: first[0] == second[0] && first[1] == second[1] -> break
        :: else -> first[0] = 0; first[1] = 0; second[0] = 0; second[1] = 0
        fi
    od;
    assert(received[1] == MESSAGES)
}
