#include "lib/comm/group.h"

#include "lib/p2p/peer.h"

#include <stdlib.h>

static void destroy_group(struct object *object)
{
    struct group *group = (struct group *)object;
    for (int rank = 0; rank < group->size; rank++)
        peer_release(group->members[rank]);
    free(group);
}

struct group *group_create(struct peer *const *members, int size)
{
    struct group *group = allocate(sizeof *group + (size_t)size * sizeof(struct peer *));
    object_init(&group->object, OBJECT_GROUP, destroy_group);
    group->size = size;
    group->rank = MPI_UNDEFINED;
    for (int rank = 0; rank < size; rank++) {
        group->members[rank] = peer_retain(members[rank]);
        if (members[rank] == peer_self())
            group->rank = rank;
    }
    return group;
}
