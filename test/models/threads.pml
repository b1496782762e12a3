/* The deadlock detector's argument for ranks with threads (tools/diagnose/threads.c and deadlock.c
 * read what lib/monitor/sleep.c writes): it reports every deadlock, and nothing else.
 *
 * Rank 0's first thread waits for a message. Outside MPI a relay of threads goes by, each starting
 * the next and ending. The last may send to either rank, wait as well, or just end. Rank 1 answers
 * a message with an order to rank 0's helper thread, and waits for the result. One of the kernel's
 * threads ends at any time.
 *
 * Memory is sequentially consistent here, since snapshot.pml covers the fences. A listing of
 * threads may leave out any of them while the relay lasts.
 *
 * Fails without: COUNT SECOND_ROLL HELPER_STATE SECOND_SNAPSHOT
 */

#define FIRST 0
#define HELPER 1
#define WORKER 2
#define RELAY 3
#define THREADS 5
#define BIT(thread) (1 << (thread))
#define HAS(set, thread) ((set) >> (thread) & 1)
#define SIZE(set) (HAS(set, 0) + HAS(set, 1) + HAS(set, 2) + HAS(set, 3) + HAS(set, 4))
#define BYSTANDERS (BIT(HELPER) | BIT(WORKER))

byte alive = BIT(FIRST) | BYSTANDERS | BIT(RELAY); /* the threads of rank 0 */
bool helper_is_awake;
bool mail[2];
bool has_signal = true;

/* A bell is odd while it is armed. The other two are the halves of a rank's `sleep`. */
byte bell[2], recorded_bell[2], sleepers[2];

/* The truth, which the detector cannot see: the threads that are not in a wait that lasts. */
byte runners = 3;
#define IS_DEADLOCK (runners == 0 && !helper_is_awake && !mail[0] && !mail[1])

#define ring(rank) bell[rank] = bell[rank] + (bell[rank] & 1)

inline send(rank)
{
    atomic { mail[rank] = true; ring(rank) }
}

/* Rank 0's first thread is its poller, and counts the others that wait. See poller.pml. */
byte other_waiters;

inline wait_for_ever()
{
    atomic { runners--; other_waiters++; ring(0) }
end:
    false
}

/* Each atomic step is under the library's lock. One signal may end a sleep early. */
inline receive(rank)
{
    runners--;
    do
    :: atomic { mail[rank] -> mail[rank] = false; runners++; break }
    :: d_step {
           !mail[rank];
           bell[rank] = bell[rank] | 1;
           armed = bell[rank];
           sleepers[rank] = 1 + (rank == 0 -> other_waiters : 0);
           recorded_bell[rank] = armed
       }
end:
       atomic {
           bell[rank] != armed || has_signal && rank == 0;
           has_signal = has_signal && bell[rank] != armed;
           sleepers[rank] = 0;
           armed = 0
       }
    od
}

active proctype first_thread()
{
    byte armed;
    do
    :: receive(0)
    od
}

proctype relay(byte self)
{
    if
    :: atomic { self + 1 < THREADS -> alive = alive | BIT(self + 1); runners++; run relay(self + 1) }
    :: send(0)
    :: send(1)
    :: wait_for_ever()
    :: skip
    fi;
    atomic { alive = alive & ~BIT(self); runners-- }
}

active proctype helper()
{
end:
    helper_is_awake -> send(1);
    helper_is_awake = false
}

active proctype worker()
{
    alive = alive & ~BIT(WORKER)
}

active proctype other_rank()
{
    byte armed;
    bool has_ordered;
    do
    :: receive(1);
        if
        :: atomic { !has_ordered -> has_ordered = true; helper_is_awake = true }
        :: else
        fi
    od
}

#define SLEEP_OF(rank)                                                                             \
    (recorded_bell[rank] == bell[rank] && sleepers[rank] -> 4 * bell[rank] + sleepers[rank] : 0)

inline give_up_if(doubt)
{
    if
    :: doubt -> goto no_report
    :: else
    fi
}

/* The threads are looked at one by one. */
inline note_thread(roll, thread)
{
    atomic {
        if
        :: HAS(alive, thread) -> roll = roll | BIT(thread)
        :: !HAS(alive, thread) || alive >= BIT(RELAY) && !was_deadlock
        fi;
#ifndef WITHOUT_HELPER_STATE
        give_up_if(thread == HELPER && HAS(roll, HELPER) && helper_is_awake)
#endif
    }
}

inline call_roll(roll)
{
    note_thread(roll, FIRST);
    note_thread(roll, HELPER);
    note_thread(roll, WORKER);
    note_thread(roll, RELAY);
    note_thread(roll, RELAY + 1)
}

/* The tests on the count come before the second roll, which keeps the search small. */
inline look_at_threads()
{
    call_roll(before);
    atomic {
#ifndef WITHOUT_COUNT
        give_up_if(SIZE(alive) != SIZE(before));
#endif
        give_up_if(SIZE(before & ~BYSTANDERS) != seen[0] % 4)
    }
#ifndef WITHOUT_SECOND_ROLL
    call_roll(after);
    give_up_if(before != after)
#endif
}

/* One look, at any time, stands for all, because the detector keeps nothing from a failed one. */
active proctype detector()
{
    byte seen[2], before, after;
    bool was_deadlock;
    run relay(RELAY);
end_first:
    atomic { SLEEP_OF(0); seen[0] = SLEEP_OF(0) }
end_second:
    atomic {
        SLEEP_OF(1);
        seen[1] = SLEEP_OF(1);
        was_deadlock = IS_DEADLOCK && !has_signal && !HAS(alive, WORKER) &&
                       seen[0] == SLEEP_OF(0) && seen[0] % 4 == SIZE(alive & ~BYSTANDERS)
    }
    look_at_threads();
#ifndef WITHOUT_SECOND_SNAPSHOT
    give_up_if(seen[0] != SLEEP_OF(0));
    give_up_if(seen[1] != SLEEP_OF(1));
#endif
    atomic { assert(IS_DEADLOCK); was_deadlock = false }
no_report:
    atomic {
        assert(!was_deadlock);
        /* So that equal outcomes are equal states. */
        seen[0] = 0; seen[1] = 0; before = 0; after = 0
    }
}
