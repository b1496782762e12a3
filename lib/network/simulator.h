/* A conservative discrete-event simulation, after Chandy and Misra (1979), which the ranks run
 * among themselves.
 *
 * Each rank has a *bound*, before which it will do nothing, and what it does takes at least the
 * *lookahead* to touch another. So all events up to the least bound plus the lookahead are known.
 * Whichever rank moves that horizon carries them out in order of time, and puts their news in the
 * inboxes. What a rank finds there therefore does not depend on how the processes really ran. */
#pragma once

#include "lib/network/cluster.h"

void simulator_start(void);

/* A rank whose wait was ended by something else than news may have fallen behind. These two take
 * its clock, and return the time at which it can go on. */
int64_t simulator_resume(int64_t clock);

/* The event's time counts from that. */
int64_t simulator_post(int64_t clock, struct event event);

enum outlook {
    OUTLOOK_NEWS,
    OUTLOOK_CLEAR,   /* no news comes until then */
    OUTLOOK_BLOCKED, /* the bell rings when there is more to say */
};

/* Takes this rank's next news, if that comes no later than `until`, which may be NEVER. */
enum outlook simulator_look(int64_t clock, int64_t until, struct event *news);

static inline bool simulator_is_blocked(void)
{
    /* Pairs with the fence of the doorbell_wake() that follows a change by another rank. */
    return atomic_load(&cluster->bounds[runtime.rank]) == NEVER;
}

/* Sets `wants_turn`, which is cleared once no other rank can act before `clock`. Of several that
 * can act at that time, the lowest rank goes first. */
void simulator_ask_for_turn(int64_t clock);

/* The rest need this lock. Unlocking carries out what has become possible. */
void simulator_lock(void);
void simulator_unlock(void);

/* The rank with the least bound, or -1 if all are blocked. */
int simulator_hindmost(void);

void simulator_raise_bound(int rank, int64_t time);

/* Nobody waits for the rank until it acts again. */
void simulator_excuse(int rank);
