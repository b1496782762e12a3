/* MPI_Comm_split: one allgather, after which each rank works out its own part. */
#include "impl/comm.h"
#include "lib/collective/internal.h"
#include "lib/construct/life.h"

#include <stdlib.h>

struct choice {
    int color, key;
};

struct placing {
    int key, rank;
};

static int compare_placings(const void *first, const void *second)
{
    const struct placing *a = first;
    const struct placing *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->rank - b->rank;
}

/* Those of the communicator's peers that chose the same colour, in the order of their keys. */
static struct group *gather_like_minded(struct comm *comm, struct choice mine)
{
    size_t peer_count = (size_t)comm->peer_count;
    struct peer **members = allocate(
        peer_count * (sizeof(struct peer *) + sizeof(struct choice) + sizeof(struct placing)));
    struct choice *choices = (struct choice *)(members + peer_count);
    struct placing *placings = (struct placing *)(choices + peer_count);
    comm_allgather(comm, &mine, choices, sizeof mine);

    int size = 0;
    for (int rank = 0; mine.color >= 0 && rank < comm->peer_count; rank++)
        if (choices[rank].color == mine.color)
            placings[size++] = (struct placing){choices[rank].key, rank};
    qsort(placings, (size_t)size, sizeof *placings, compare_placings);
    for (int i = 0; i < size; i++)
        members[i] = comm->peers[placings[i].rank];
    struct group *group = group_create(members, size, comm->session);
    free(members);
    return group;
}

/* A rank with a bad colour still takes part, so that the others do not wait for ever. */
int impl_comm_split(struct comm *comm, int color, int key, struct comm **newcomm)
{
    struct choice mine = {color, key};
    uint64_t context = context_derive(comm_next_context(comm), (uint64_t)color);
    struct group *group = gather_like_minded(comm_local(comm), mine);
    struct group *remote = comm_is_inter(comm) ? gather_like_minded(comm, mine) : NULL;
    if (group->size > 0 && (!remote || remote->size > 0))
        *newcomm = comm_publish(comm_create(context, group, remote), comm);
    object_release(&group->object);
    if (remote)
        object_release(&remote->object);

    if (color < 0 && color != MPI_UNDEFINED)
        return fail(MPI_ERR_ARG, "color is %d, but must be MPI_UNDEFINED or not negative", color);
    return MPI_SUCCESS;
}
