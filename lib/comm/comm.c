#include "lib/comm/comm.h"

#include "impl/comm.h"
#include "lib/errors/errhandler.h"
#include "lib/p2p/peer.h"

#include <stdio.h>
#include <stdlib.h>

struct comm comm_world, comm_self;

static void predefine(struct comm *comm, MPI_Comm handle, const char *name, struct group *group,
                      uint64_t seed)
{
    *comm = (struct comm){
        .object.errhandler = &errors_are_fatal,
        .context = mix64(seed) * CHANNEL_COUNT,
        .rank = group->rank,
        .size = group->size,
        .peer_count = group->size,
        .peers = group->members,
        .group = group,
    };
    snprintf(comm->name, sizeof comm->name, "%s", name);
    object_predefine(&comm->object, OBJECT_COMM, HANDLE_BITS(handle));
}

void comm_create_predefined(void)
{
    struct peer **members = allocate((size_t)runtime.size * sizeof(struct peer *));
    for (int rank = 0; rank < runtime.size; rank++)
        members[rank] = &world_peers[rank];
    predefine(&comm_world, MPI_COMM_WORLD, "MPI_COMM_WORLD", group_create(members, runtime.size),
              runtime.job->id);
    predefine(&comm_self, MPI_COMM_SELF, "MPI_COMM_SELF", group_create(&members[runtime.rank], 1),
              runtime.job->id + 1 + (uint64_t)runtime.rank);
    free(members);
}

int impl_comm_rank(struct comm *comm, int *rank)
{
    *rank = comm->rank;
    return MPI_SUCCESS;
}

int impl_comm_size(struct comm *comm, int *size)
{
    *size = comm->size;
    return MPI_SUCCESS;
}
