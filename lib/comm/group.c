#include "lib/comm/group.h"

#include "lib/comm/session.h"
#include "lib/process/peer.h"

#include <stdlib.h>
#include <string.h>

struct group group_empty = {.rank = MPI_UNDEFINED};

void groups_predefine(void)
{
    object_predefine(&group_empty.object, OBJECT_GROUP, HANDLE_BITS(MPI_GROUP_EMPTY));
}

static void destroy_group(struct object *object)
{
    struct group *group = (struct group *)object;
    for (int rank = 0; group->spans_jobs && rank < group->size; rank++)
        peer_release(group->members[rank]);
    if (group->session)
        object_release(&group->session->object);
    free(group);
}

struct group *group_create(struct peer *const *members, int size, struct session *session)
{
    if (size == 0)
        return group_retain(&group_empty);
    struct group *group = allocate(sizeof *group + (size_t)size * sizeof(struct peer *));
    *group = (struct group){.session = session, .size = size, .rank = MPI_UNDEFINED};
    object_init(&group->object, OBJECT_GROUP, destroy_group);
    if (session)
        object_retain(&session->object);
    for (int rank = 0; rank < size; rank++) {
        group->members[rank] = members[rank];
        group->spans_jobs |= peer_is_foreign(members[rank]);
        if (members[rank] == peer_self())
            group->rank = rank;
    }
    for (int rank = 0; group->spans_jobs && rank < size; rank++)
        peer_retain(members[rank]);
    return group;
}

struct group *group_of_world(struct session *session)
{
    struct peer **members = allocate((size_t)runtime.size * sizeof(struct peer *));
    for (int rank = 0; rank < runtime.size; rank++)
        members[rank] = &world_peers[rank];
    struct group *group = group_create(members, runtime.size, session);
    free(members);
    return group;
}

struct group *group_share(struct group *group)
{
    group->user_references++;
    return group_retain(group);
}

int *group_translate(const struct group *group, const struct group *target)
{
    int *ranks = allocate_zeroed((size_t)group->size + 1, sizeof *ranks);
    for (int rank = 0; rank < group->size; rank++)
        group->members[rank]->scratch_rank = MPI_UNDEFINED;
    for (int rank = 0; rank < target->size; rank++)
        target->members[rank]->scratch_rank = rank;
    for (int rank = 0; rank < group->size; rank++)
        ranks[rank] = group->members[rank]->scratch_rank;
    return ranks;
}

/* The first member of `group` that is not in `whole`, or its size if there is none. */
static int first_outsider(const struct group *group, const struct group *whole)
{
    int *ranks = group_translate(group, whole);
    int rank = 0;
    while (rank < group->size && ranks[rank] != MPI_UNDEFINED)
        rank++;
    free(ranks);
    return rank;
}

int group_check_subset(const struct group *group, const struct group *whole)
{
    int outsider = first_outsider(group, whole);
    if (outsider < group->size)
        return fail(MPI_ERR_GROUP, "rank %d of the group is not in the communicator", outsider);
    return MPI_SUCCESS;
}

int group_compare(const struct group *first, const struct group *second)
{
    if (first->size != second->size)
        return MPI_UNEQUAL;
    if (memcmp(first->members, second->members, (size_t)first->size * sizeof(struct peer *)) == 0)
        return MPI_IDENT;
    return first_outsider(first, second) == first->size ? MPI_SIMILAR : MPI_UNEQUAL;
}
