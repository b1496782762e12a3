/* Stands between the program's sends and receives and the protocols.
 *
 * Each transfer of the program's gets a stand-in that does the real work. That way a send can
 * carry a note and wait for its receive, a receive can be held back, and both are seen to end. */
#pragma once

#include "lib/check/visit.h"
#include "lib/p2p/queues.h"

struct stand_in {
    struct transfer transfer;
    struct transfer *original;
    const struct trace_site *site; /* that started it, or NULL */
    uint64_t order;                /* among the receives */
    bool is_send, is_held, has_note;
    struct note note;
};

void messages_start(void);

/* NULL if the transfer is not a stand-in's. */
struct stand_in *stand_in_of(const struct transfer *transfer);

/* Starts a receive's stand-in on a message that was taken for it, or else on any that matches. */
void stand_in_receive(struct stand_in *stand_in, struct arrival *arrival);

/* Fails the job if a message is still unreceived. */
void messages_check_none_left(void);
