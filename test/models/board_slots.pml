/* STEP_PUBLISH and STEP_READ through the slots of a board (lib/collective/board.h): a reader gets
 * each collective's own block, from its slot or as a message, and the writer never waits for it.
 *
 * There are three collectives and two slots. Both ranks take them in any order, as the later rounds
 * of nonblocking calls do. A reader that waits for a message in vain is an invalid end state.
 *
 * Fails without: PUBLISH_RELEASE FINISHED_CHECK DIVERT_RELEASE SECOND_LOOK STAYING_DIVERTED
 */

#define WRITER 0
#define READER 1
#define THREADS 2

#define COLLECTIVES 3
#define SLOTS 2
#define NUMBER(n) (n % SLOTS)
#define DATA(n) (SLOTS + n % SLOTS)
#define DIVERTED 4
#define FINISHED 5 /* the reader's */
#define WORDS 6

#include "memory.pml"

bool has_message[COLLECTIVES + 1];

/* Picks a collective that is not yet in the set `done`, and adds it. */
inline pick()
{
    atomic {
        if
        :: !(done & 1) -> number = 1
        :: !(done & 2) -> number = 2
        :: !(done & 4) -> number = 3
        fi;
        done = done | 1 << (number - 1)
    }
}

#define ALL_DONE 7
#define DONE_UP_TO (done == ALL_DONE -> 3 : (done == 3 -> 2 : done & 1))

#ifdef WITHOUT_FINISHED_CHECK
#define IS_FREE true
#else
#define IS_FREE (load(WRITER, FINISHED) + SLOTS >= number)
#endif
#ifdef WITHOUT_STAYING_DIVERTED
#define HAS_DIVERTED false
#else
#define HAS_DIVERTED (load(WRITER, DIVERTED) >= number)
#endif

active proctype writer()
{
    byte number, done;
    do
    :: done != ALL_DONE ->
        pick();
        if
        :: IS_FREE && !HAS_DIVERTED ->
            store(WRITER, DATA(number), number);
#ifdef WITHOUT_PUBLISH_RELEASE
            store(WRITER, NUMBER(number), number)
#else
            store_release(WRITER, NUMBER(number), number)
#endif
        :: true -> /* even with a free slot, the staging area may be full */
            if
            :: load(WRITER, DIVERTED) < number ->
#ifdef WITHOUT_DIVERT_RELEASE
                store(WRITER, DIVERTED, number)
#else
                store_release(WRITER, DIVERTED, number)
#endif
            :: else
            fi;
            has_message[number] = true
        fi
    :: else -> break
    od
}

active proctype reader()
{
    byte number, done;
    bool is_in_slot;
    do
    :: done != ALL_DONE ->
        pick();
        do
        :: is_in_slot = load(READER, NUMBER(number)) == number;
            if
            :: is_in_slot || load(READER, DIVERTED) >= number -> break
            :: !is_in_slot && load(READER, NUMBER(number)) == number
            fi
        od;
#ifndef WITHOUT_SECOND_LOOK
        is_in_slot = load(READER, NUMBER(number)) == number;
#endif
        if
        :: is_in_slot -> assert(load(READER, DATA(number)) == number && !has_message[number])
        :: !is_in_slot && has_message[number]
        fi;
        store_release(READER, FINISHED, DONE_UP_TO)
    :: else -> break
    od
}
