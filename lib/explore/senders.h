/* Finds the senders that a receive or probe could have matched, had it waited for them: those whose
 * messages fit, do not depend on its result, and go to no earlier receive. */
#pragma once

#include "lib/explore/causes.h"
#include "lib/p2p/packet.h"

struct past_match;

/* Remembers a step. `order` is that of its proxy, or for a probe that of the latest. */
struct past_match *senders_remember(uint32_t step, struct envelope pattern, uint64_t order);

/* The log has this sender as an option already. */
void senders_pass_over(struct past_match *match, int source);

/* The program has seen its result. */
void senders_note_seen(struct past_match *match);

/* For each message, with the order of the receive that got it. */
void senders_consider(struct envelope message, const cause_count *causes, uint64_t order);
