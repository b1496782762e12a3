/* A communicator's members and name. */
#include "impl/comm.h"
#include "lib/comm/comm.h"
#include "lib/object/observer.h"

#include <stdio.h>

static int compare_members(const struct comm *first, const struct comm *second)
{
    if (comm_is_inter(first) != comm_is_inter(second))
        return MPI_UNEQUAL;
    int local = group_compare(first->group, second->group);
    int remote =
        comm_is_inter(first) ? group_compare(first->remote_group, second->remote_group) : MPI_IDENT;
    if (local == MPI_UNEQUAL || remote == MPI_UNEQUAL)
        return MPI_UNEQUAL;
    return local == MPI_IDENT && remote == MPI_IDENT ? MPI_CONGRUENT : MPI_SIMILAR;
}

int impl_comm_compare(struct comm *comm1, struct comm *comm2, int *result)
{
    *result = comm1 == comm2 ? MPI_IDENT : compare_members(comm1, comm2);
    return MPI_SUCCESS;
}

int impl_comm_set_name(struct comm *comm, const char *comm_name)
{
    snprintf(comm->name, sizeof comm->name, "%.*s", object_name_length(comm_name), comm_name);
    if (!comm->object.predefined)
        ANNOUNCE(comm_renamed, comm);
    return MPI_SUCCESS;
}

int impl_comm_get_name(struct comm *comm, char *comm_name, int *resultlen)
{
    *resultlen =
        snprintf(comm_name, MPI_MAX_OBJECT_NAME, "%s", comm ? comm->name : "MPI_COMM_NULL");
    return MPI_SUCCESS;
}
