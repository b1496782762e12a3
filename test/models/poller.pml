/* The threads of one process in lib/p2p/progress.c: none sleeps through the end of its wait, and
 * the poller's record counts only threads that cannot go on until the process's bell rings.
 *
 * Three threads wait. Another process may send messages to the first two. A fourth thread comes by,
 * and may end the third's wait itself, or leave a task that will. Each step that calls let_go()
 * is one hold of the library's lock. Memory is sequentially consistent here, and arming stands for
 * the nap and its fence too, since doorbell.pml covers those.
 *
 * Fails without: SUCCESSOR CONDITION RECORD_WAKE STUCK_COUNT
 */

#define WAITERS 3
#define NOBODY WAITERS
#define PROCESS WAITERS /* the bell after the threads' own */

bool mail[2], has_task;
bool is_over[WAITERS], is_paused[WAITERS];
byte poller = NOBODY;

byte bell_of[WAITERS];
bool armed[WAITERS]; /* and not rung since */
byte recorded_count;

#define SLEEPS(thread) (is_paused[thread] && armed[thread])
#define IS_STUCK(thread) (is_paused[thread] && !is_over[thread])
#define STUCK_COUNT (IS_STUCK(0) + IS_STUCK(1) + IS_STUCK(2))

inline ring(bell)
{
    armed[0] = armed[0] && bell_of[0] != bell;
    armed[1] = armed[1] && bell_of[1] != bell;
    armed[2] = armed[2] && bell_of[2] != bell
}

inline wake_if_needed(thread)
{
    if
#ifndef WITHOUT_RECORD_WAKE
    :: poller == thread && SLEEPS(thread) && recorded_count -> ring(bell_of[thread])
#endif
    :: poller == thread && SLEEPS(thread) && has_task -> ring(bell_of[thread])
#ifndef WITHOUT_CONDITION
    :: SLEEPS(thread) && is_over[thread] -> ring(bell_of[thread])
#endif
    :: else
    fi
}

#define COMES_BACK(thread) (is_paused[thread] && !armed[thread])

/* ring_waiters(). Any sleeper may be the latest. */
inline let_go(stays)
{
    wake_if_needed(0);
    wake_if_needed(1);
    wake_if_needed(2);
#ifndef WITHOUT_SUCCESSOR
    if
    :: stays || poller != NOBODY || COMES_BACK(0) || COMES_BACK(1) || COMES_BACK(2)
    :: else ->
        if
        :: SLEEPS(0) -> ring(bell_of[0])
        :: SLEEPS(1) -> ring(bell_of[1])
        :: SLEEPS(2) -> ring(bell_of[2])
        :: else
        fi
    fi
#endif
}

inline progress_poll()
{
    is_over[0] = is_over[0] || mail[0];
    is_over[1] = is_over[1] || mail[1];
    is_over[2] = is_over[2] || has_task;
    mail[0] = false; mail[1] = false; has_task = false
}

inline pause(me)
{
    if
    :: bell_of[me] != (poller == NOBODY -> PROCESS : me) ->
        bell_of[me] = (poller == NOBODY -> PROCESS : me);
        armed[me] = false
    :: else
    fi;
    poller = (poller == NOBODY -> me : poller);
    if
    :: poller == me && armed[me] ->
#ifndef WITHOUT_STUCK_COUNT
        recorded_count = 1 + STUCK_COUNT
#else
        recorded_count = 1 + is_paused[0] + is_paused[1] + is_paused[2]
#endif
    :: else
    fi;
    let_go(true);
    is_paused[me] = true;
    sleeps = armed[me]
}

active [WAITERS] proctype waiter()
{
    bool sleeps;
    do
    :: atomic {
           is_paused[_pid] = false;
           if
           :: poller == _pid -> poller = NOBODY; recorded_count = 0
           :: else
           fi;
           progress_poll();
           if
           :: is_over[_pid] -> let_go(false)
           :: else -> pause(_pid)
           fi
       }
       if
       :: !is_paused[_pid] -> break
       :: d_step { is_paused[_pid] && !sleeps; armed[_pid] = true }
       :: is_paused[_pid] && sleeps ->
end:
           !armed[_pid]
       fi
    od
}

active proctype other_process()
{
    if
    :: atomic { mail[0] = true; ring(PROCESS) }
    :: skip
    fi;
    atomic { mail[1] = true; ring(PROCESS) }
}

active proctype passer_by()
{
    if
    :: atomic { is_over[2] = true; let_go(false) }
    :: atomic { has_task = true; let_go(false) }
    :: skip
    fi
}

#define HAS_SLEPT_THROUGH(thread) (is_paused[thread] && is_over[thread])

active proctype detector()
{
end:
    atomic {
        recorded_count && armed[poller % WAITERS] ->
        assert(recorded_count <= STUCK_COUNT && !mail[0] && !mail[1] && !has_task)
    }
}

active proctype when_all_is_still()
{
    timeout;
    assert(!HAS_SLEPT_THROUGH(0) && !HAS_SLEPT_THROUGH(1) && !HAS_SLEPT_THROUGH(2));
    assert(recorded_count == STUCK_COUNT);
    assert(STUCK_COUNT == 0 || !(mail[0] || mail[1] || has_task))
}
