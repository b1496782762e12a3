/* The sleep and wake handshake: a sleeper never misses work, and where wakers fence, it does not
 * even sit out a nap with work waiting.
 *
 * One process sends the sleeper two messages, and another frees room for it, which the sleeper
 * comes to want after the first message. A lost wake-up shows as an invalid end state.
 *
 * Fails without: WAKER_FENCE SLEEPER_FENCE MEMBARRIER
 */

#define SLEEPER 0
#define SENDER 1
#define FREER 2
#define THREADS 3

#define BELL(owner) 0
#define MESSAGES 1
#define ROOM 2
#define WORDS 3

#include "memory.pml"

byte received, rung_for;
bool wants_room;

#define FOUND(me) (load(me, MESSAGES) > received || (wants_room && load(me, ROOM)))
#define WISHES(me) (wants_room -> ARMED | WANTS_ROOM : ARMED)
#define sleep_begin(me) skip
#define sleep_end(me) skip
#define on_nap_over(me)                                                                            \
    assert(leaves_fences[SENDER] || rung_for <= received || memory[BELL(me)] != armed)

#include "wait.pml"

active proctype sleeper()
{
    WAITER_VARIABLES;
    do
    :: received < 2 || wants_room ->
        progress_until_found(SLEEPER);
        if
        :: load(SLEEPER, MESSAGES) > received ->
            wants_room = wants_room || received == 0;
            received++
        :: else -> wants_room = false
        fi
    :: else -> break
    od
}

active proctype sender()
{
    choose_fencing(SENDER);
    do
    :: rung_for < 2 ->
        store_release(SENDER, MESSAGES, rung_for + 1);
        doorbell_ring_if(SENDER, SLEEPER, ARMED);
        rung_for++
    :: else -> break
    od
}

active proctype freer()
{
    choose_fencing(FREER);
    store_release(FREER, ROOM, 1);
    doorbell_ring_if(FREER, SLEEPER, WANTS_ROOM)
}
