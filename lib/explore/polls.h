/* Keeps polling loops finite.
 *
 * The standard lets a poll find nothing any number of times. Here it may do so once, by choice. If
 * the rank then repeats it without having done anything else, it is taken for a wait, and succeeds
 * as soon as it can. Until then it is *in vain*, which is no choice. */
#pragma once

#include "lib/explore/log.h"

struct poll;

/* The record of this thread's polls from that site for that subject. One that `only_yields` has no
 * result to choose: it lets other ranks choose, whom the program may be waiting for. */
struct poll *poll_of(const struct site *site, uint64_t subject, bool only_yields);

bool poll_may_be_denied(const struct poll *poll, bool could_succeed);
void poll_was_denied(struct poll *poll, uint32_t step, bool could_succeed);

/* Frees the record. */
void poll_succeeded(struct poll *poll);

/* Whether it was in vain before, and nothing has happened since. */
bool poll_is_idle(const struct poll *poll);

/* In a round. Returns false if the rank has been idle for so long that it counts as blocked. */
bool poll_goes_in_vain(struct poll *poll, const struct site *site);
bool polls_are_blocked(void);

/* Whether a poll that is in vain needs no round, because all other ranks still sleep. */
bool polls_may_skip_round(void);
