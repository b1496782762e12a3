#include "lib/topology/common.h"

#include "impl/topology.h"
#include "lib/construct/create.h"

int check_not_negative(int value, const char *name)
{
    return value < 0 ? reject_negative(MPI_ERR_ARG, value, name) : MPI_SUCCESS;
}

struct comm *comm_with_topology(struct comm *parent, int size, struct topology *topology)
{
    if (size > 0)
        comm_await_members(parent);
    uint64_t context = comm_next_context(parent);
    if (parent->rank >= size)
        return NULL;
    struct group *group = size == parent->size ? group_retain(parent->group)
                                               : group_create(parent->peers, size, parent->session);
    struct comm *comm = comm_create(context, group, NULL);
    object_release(&group->object);
    comm->topology = topology;
    return comm_publish(comm, parent);
}

int *ints_allocate(int64_t count)
{
    return allocate_zeroed((size_t)count + 1, sizeof(int));
}

int *ints_copy(const int *values, int64_t count)
{
    int *copy = ints_allocate(count);
    for (int64_t i = 0; i < count; i++)
        copy[i] = values[i];
    return copy;
}

void ints_copy_out(int *target, int capacity, const int *values, int count)
{
    for (int i = 0; i < capacity && i < count; i++)
        target[i] = values[i];
}

int impl_topo_test(struct comm *comm, int *status)
{
    *status = comm->topology ? comm->topology->kind : MPI_UNDEFINED;
    return MPI_SUCCESS;
}
