/* Communicators.
 *
 * A communicator's context is a 64-bit hash of how it was made, so its members agree on it with
 * no search for a free number, and often with no message at all. */
#pragma once

#include "lib/comm/group.h"

/* Each kind of traffic on a communicator has its own context: the communicator's plus this. */
enum channel { CHANNEL_P2P, CHANNEL_COLLECTIVE, CHANNEL_PARTITIONED, CHANNEL_SETUP, CHANNEL_COUNT };

struct comm {
    struct object object;
    uint64_t context; /* a multiple of CHANNEL_COUNT */
    int rank, size;   /* in the local group */
    int peer_count;
    struct peer *const *peers; /* whom a destination rank names: the remote group if there is one */
    struct group *group;
    struct group *remote_group;      /* NULL in an intracommunicator */
    uint32_t collective_count;       /* collectives started so far, which gives each its tag */
    struct coll_cache *coll_cache;   /* owned by lib/collective */
    struct topology *topology;       /* or NULL */
    struct session *session;         /* NULL in the world model */
    struct send_buffer *send_buffer; /* owned by lib/p2p/buffered.c; or NULL */
    char name[MPI_MAX_OBJECT_NAME];
};

extern struct comm comm_world, comm_self;

void comm_create_predefined(void);

static inline bool comm_is_inter(const struct comm *comm)
{
    return comm->remote_group != NULL;
}
