/* The sleep and wake handshake: a sleeper never misses work, and where wakers fence, by habit or
 * because it has asked them to, it does not even sit out a nap with work waiting.
 *
 * One process sends the sleeper two messages, and another frees room for it, which the sleeper
 * comes to want after the first message. A lost wake-up shows as an invalid end state.
 *
 * Fails without: WAKER_FENCE ASKED_FENCE SLEEPER_FENCE MEMBARRIER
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
bool has_chosen, asks_for_fences;

#define FOUND(me) (load(me, MESSAGES) > received || (wants_room && load(me, ROOM)))
#define WISHES(me) (wants_room -> ARMED | WANTS_ROOM : ARMED)
#define sleep_begin(me) skip
#define sleep_end(me) skip
#define on_nap_over(me)                                                                            \
    assert((leaves_fences[SENDER] && !asks_for_fences) || rung_for <= received ||                  \
           memory[BELL(me)] != armed)

#include "wait.pml"

active proctype sleeper()
{
    WAITER_VARIABLES;
    if
    :: d_step { asks_for_fences = true; memory[BELL(SLEEPER)] = WANTS_FENCES; has_chosen = true }
    :: has_chosen = true
    fi;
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
    has_chosen;
    choose_fencing(SENDER);
    do
    :: rung_for < 2 ->
        store_release(SENDER, MESSAGES, rung_for + 1);
        doorbell_ring(SENDER, SLEEPER);
        rung_for++
    :: else -> break
    od
}

active proctype freer()
{
    choose_fencing(FREER);
    store_release(FREER, ROOM, 1);
    doorbell_ring_for_room(FREER, SLEEPER)
}
