/* shm/doorbell.h and shm/wait.c, for the models of their users.
 *
 * Each thread stands for a process, whose bell is the word BELL(thread). Define that first, and
 * these too:
 *
 *     FOUND(me)              the look for work
 *     WISHES(me)             what the process wants to be woken for
 *     sleep_begin(me)        what it does before a sleep with no time limit,
 *     sleep_end(me)          and after any pause
 *     on_nap_over(me)        what it does when a nap ends with no ring */

#define ARMED 1
#define WANTS_ROOM 2
#define WANTS_FENCES 4
#define RING 8
#define DISARMED(word) ((word) & ~(ARMED | WANTS_ROOM))

/* Whether the process has called doorbell_leave_fences_to_sleepers(). */
bool leaves_fences[THREADS];
bool in_futex[THREADS];

inline choose_fencing(me)
{
    if
    :: leaves_fences[me] = true
    :: skip
    fi
}

inline doorbell_wake(me, owner)
{
#ifndef WITHOUT_WAKER_FENCE
    fence(me);
#endif
    if
    :: d_step {
           fence(me) && (memory[BELL(owner)] & ARMED);
           memory[BELL(owner)] = DISARMED(memory[BELL(owner)]) + RING
       }
       in_futex[owner] = false
    :: !(memory[BELL(owner)] & ARMED)
    fi
}

inline doorbell_waker_fence(me)
{
#ifndef WITHOUT_WAKER_FENCE
    leaves_fences[me] || fence(me)
#else
    skip
#endif
}

inline wake_if(me, owner, wishes)
{
    if
    :: load(me, BELL(owner)) & (wishes) -> doorbell_wake(me, owner)
    :: else
    fi
}

inline doorbell_ring(me, owner)
{
    doorbell_waker_fence(me);
#ifndef WITHOUT_ASKED_FENCE
    wake_if(me, owner, ARMED | WANTS_FENCES)
#else
    wake_if(me, owner, ARMED)
#endif
}

inline doorbell_ring_for_room(me, owner)
{
    doorbell_waker_fence(me);
    !(load(me, BELL(owner)) & WANTS_FENCES) || fence(me);
    wake_if(me, owner, WANTS_ROOM)
}

inline doorbell_arm(me)
{
#ifndef WITHOUT_SLEEPER_FENCE
    d_step {
        fence(me);
        memory[BELL(me)] = memory[BELL(me)] | WISHES(me);
        armed = memory[BELL(me)];
        stage = NAP
    }
#else
    atomic {
        armed = load(me, BELL(me)) | WISHES(me);
        store(me, BELL(me), armed);
        stage = NAP
    }
#endif
}

/* membarrier() reaches the processes one by one, and only those that registered for it. */
inline doorbell_fence_wakers()
{
#ifndef WITHOUT_MEMBARRIER
    for (other : 0 .. THREADS - 1) {
        !leaves_fences[other] || fence(other)
    }
    other = 0
#else
    skip
#endif
}

/* Spinning and yielding only look again, so they are one stage here. */
mtype = {AWAKE, NAP, SLEEP};

#define WAITER_VARIABLES mtype stage = AWAKE; byte armed, other; bool timed_out

inline sleep_on_bell(me)
{
    d_step {
        fence(me);
        in_futex[me] = memory[BELL(me)] == armed
    }
#ifdef MAY_SLEEP_FOR_EVER
end:
#endif
    if
    :: !in_futex[me]
    :: d_step { in_futex[me] && stage == NAP; in_futex[me] = false; timed_out = true; on_nap_over(me) }
    fi;
    if
    :: load(me, BELL(me)) != armed -> stage = AWAKE
    :: load(me, BELL(me)) == armed && timed_out -> doorbell_fence_wakers(); stage = SLEEP
    :: else
    fi;
    timed_out = false
}

inline waiter_give_way(me)
{
    if
    :: stage == AWAKE || (WISHES(me) & ~armed) -> doorbell_arm(me)
    :: else -> sleep_on_bell(me)
    fi
}

inline progress_until_found(me)
{
    do
    :: FOUND(me) -> break
    :: else ->
        if
        :: stage == SLEEP -> sleep_begin(me)
        :: else
        fi;
        waiter_give_way(me);
        sleep_end(me)
    od;
    skip;
    /* waiter_reset() */
    d_step {
        stage == AWAKE || fence(me);
        memory[BELL(me)] = (stage == AWAKE -> memory[BELL(me)] : DISARMED(memory[BELL(me)]));
        stage = AWAKE
    }
}
