/* Communicators.
 *
 * A communicator's context is a 64-bit hash of how it was made, so its members agree on it with
 * no search for a free number. */
#pragma once

#include "lib/attribute/attribute.h"
#include "lib/comm/group.h"
#include "lib/object/checks.h"
#include "shm/base/list.h"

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
    struct coll_cache *coll_cache;   /* owned by lib/collective */
    struct topology *topology;       /* or NULL */
    struct session *session;         /* NULL in the world model */
    struct send_buffer *send_buffer; /* owned by lib/p2p; or NULL */
    struct comm *local;              /* see comm_local() */
    uint64_t offspring_count;        /* blocking constructors called on it so far */
    uint64_t idup_count;             /* nonblocking ones, which are ordered apart from those */
    unsigned assertions;             /* the hints that the user set */
    struct list session_link;        /* in its session's open_comms, or a list of its own */
    char name[MPI_MAX_OBJECT_NAME];
};

extern struct comm comm_world, comm_self;

static inline bool comm_is_inter(const struct comm *comm)
{
    return comm->remote_group != NULL;
}

/* Whether some member lives in another segment, which is then `segment` in its peer. */
static inline bool comm_spans_jobs(const struct comm *comm)
{
    return comm->group->spans_jobs || (comm->remote_group && comm->remote_group->spans_jobs);
}

/* The context for `purpose`, which is any number, under `context`. */
static inline uint64_t context_derive(uint64_t context, uint64_t purpose)
{
    return mix64(mix64(context) + purpose) * CHANNEL_COUNT;
}

/* A context that all ranks agree on. Every rank calls this once in a collective constructor. */
static inline uint64_t comm_next_context(struct comm *parent)
{
    return context_derive(parent->context, ++parent->offspring_count);
}

/* A context that no other process or call gets. */
uint64_t context_unique(void);

/* Takes references to the groups, of which the second may be NULL. */
void comm_init(struct comm *comm, uint64_t context, struct group *group, struct group *remote_group,
               void (*destroy)(struct object *object));

/* In the world model, whose handler gets an error that concerns no object. */
struct object *comm_default_subject(void);

/* A private intracommunicator over the local group, which an intercommunicator owns. For an
 * intracommunicator, that itself. Not collective. */
struct comm *comm_local(struct comm *comm);

/* Fails with MPI_ERR_COMM unless the communicator is of the kind named. */
int comm_check_intra(const struct comm *comm);
int comm_check_inter(const struct comm *comm);
int comm_check_topology(const struct comm *comm, int kind);

int reject_rank(int error_class, const struct comm *comm, int rank, const char *name) COLD;

static inline int check_dest(const struct comm *comm, int rank, const char *name)
{
    if (likely((unsigned)rank < (unsigned)comm->peer_count) || rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return refused(reject_rank(MPI_ERR_RANK, comm, rank, name));
}

static inline int check_source(const struct comm *comm, int rank, const char *name)
{
    return rank == MPI_ANY_SOURCE ? MPI_SUCCESS : check_dest(comm, rank, name);
}

static inline int check_root(const struct comm *comm, int root, const char *name)
{
    if (likely((unsigned)root < (unsigned)comm->peer_count))
        return MPI_SUCCESS;
    if (comm_is_inter(comm) && (root == MPI_ROOT || root == MPI_PROC_NULL))
        return MPI_SUCCESS;
    return refused(reject_rank(MPI_ERR_ROOT, comm, root, name));
}
