/* The kinds of queue in which a rank holds tickets. */
#pragma once

#include "lib/comm/comm.h"
#include "lib/object/call.h"
#include "lib/process/peer.h"
#include "shm/job/diagnosis.h"

struct win;

static inline void tickets_hold(struct tickets *tickets, struct ticket ticket)
{
    if (tickets->held_count < HELD_TICKETS)
        tickets->held[tickets->held_count++] = ticket;
}

static inline void tickets_add_rivals(struct tickets *tickets, const struct comm *comm, int first,
                                      int end)
{
    for (int rank = first; rank < end; rank++)
        if (!peer_is_foreign(comm->peers[rank]))
            rank_set_add(&tickets->rivals, comm->peers[rank]->rank);
}

/* Its number is that of the calls that this rank has entered. */
struct ticket collective_ticket(const struct comm *comm);

/* Does nothing unless `call` is a collective that needs certain members. */
void tickets_await_collective(struct tickets *tickets, const struct call *call);

/* Those that this rank holds or waits for. */
void tickets_note_locks(struct tickets *tickets, const struct win *win);
