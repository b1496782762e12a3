/* The operations on groups. Each takes time in proportion to its groups' sizes. */
#include "impl/group.h"
#include "lib/comm/comm.h"
#include "lib/object/checks.h"

#include <stdlib.h>

/* Members picked from one or two groups. */
struct selection {
    struct peer **members;
    int count;
    bool *is_picked; /* by rank in the first group */
};

static struct selection selection_start(int capacity)
{
    return (struct selection){allocate_zeroed((size_t)capacity + 1, sizeof(struct peer *)), 0,
                              allocate_zeroed((size_t)capacity + 1, sizeof(bool))};
}

/* Makes the group unless there was an error, which it passes on. */
static int selection_finish(struct selection *selection, int error, struct session *session,
                            struct group **newgroup)
{
    if (!error) {
        *newgroup = group_create(selection->members, selection->count, session);
        (*newgroup)->user_references++;
    }
    free(selection->members);
    free(selection->is_picked);
    return error;
}

static int check_member(const struct group *group, int64_t rank)
{
    if (rank >= 0 && rank < group->size)
        return MPI_SUCCESS;
    return fail(MPI_ERR_RANK, "rank %lld is not in the group, whose size is %d", (long long)rank,
                group->size);
}

static int pick(struct selection *selection, const struct group *group, int64_t rank)
{
    int error = check_member(group, rank);
    if (error)
        return error;
    if (selection->is_picked[rank])
        return fail(MPI_ERR_RANK, "rank %d is listed twice", (int)rank);
    selection->is_picked[rank] = true;
    selection->members[selection->count++] = group->members[rank];
    return MPI_SUCCESS;
}

static int check_length(int n)
{
    return n < 0 ? reject_negative(MPI_ERR_ARG, n, "n") : MPI_SUCCESS;
}

static int pick_ranks(struct selection *selection, const struct group *group, int n,
                      const int *ranks)
{
    int error = check_length(n);
    for (int i = 0; i < n && !error; i++)
        error = pick(selection, group, ranks[i]);
    return error;
}

static int pick_range(struct selection *selection, const struct group *group, int first, int last,
                      int stride)
{
    if (stride == 0 || (stride > 0 ? first > last : first < last))
        return fail(MPI_ERR_ARG, "the stride %d does not lead from rank %d to rank %d", stride,
                    first, last);
    int error = MPI_SUCCESS;
    for (int64_t rank = first; !error && (stride > 0 ? rank <= last : rank >= last); rank += stride)
        error = pick(selection, group, rank);
    return error;
}

static int pick_ranges(struct selection *selection, const struct group *group, int n,
                       int ranges[][3])
{
    int error = check_length(n);
    for (int i = 0; i < n && !error; i++)
        error = pick_range(selection, group, ranges[i][0], ranges[i][1], ranges[i][2]);
    return error;
}

static void invert(struct selection *selection, const struct group *group)
{
    selection->count = 0;
    for (int rank = 0; rank < group->size; rank++)
        if (!selection->is_picked[rank])
            selection->members[selection->count++] = group->members[rank];
}

int impl_group_incl(struct group *group, int n, const int *ranks, struct group **newgroup)
{
    struct selection selection = selection_start(group->size);
    int error = pick_ranks(&selection, group, n, ranks);
    return selection_finish(&selection, error, group->session, newgroup);
}

int impl_group_excl(struct group *group, int n, const int *ranks, struct group **newgroup)
{
    struct selection selection = selection_start(group->size);
    int error = pick_ranks(&selection, group, n, ranks);
    invert(&selection, group);
    return selection_finish(&selection, error, group->session, newgroup);
}

int impl_group_range_incl(struct group *group, int n, int ranges[][3], struct group **newgroup)
{
    struct selection selection = selection_start(group->size);
    int error = pick_ranges(&selection, group, n, ranges);
    return selection_finish(&selection, error, group->session, newgroup);
}

int impl_group_range_excl(struct group *group, int n, int ranges[][3], struct group **newgroup)
{
    struct selection selection = selection_start(group->size);
    int error = pick_ranges(&selection, group, n, ranges);
    invert(&selection, group);
    return selection_finish(&selection, error, group->session, newgroup);
}

/* Adds the members of `group` that are, or are not, in `other`. */
static void pick_by_membership(struct selection *selection, const struct group *group,
                               const struct group *other, bool wanted)
{
    int *ranks = group_translate(group, other);
    for (int rank = 0; rank < group->size; rank++)
        if ((ranks[rank] != MPI_UNDEFINED) == wanted)
            selection->members[selection->count++] = group->members[rank];
    free(ranks);
}

int impl_group_union(struct group *group1, struct group *group2, struct group **newgroup)
{
    struct selection selection = selection_start(group1->size + group2->size);
    pick_by_membership(&selection, group1, group1, true);
    pick_by_membership(&selection, group2, group1, false);
    struct session *session = group1->size > 0 ? group1->session : group2->session;
    return selection_finish(&selection, MPI_SUCCESS, session, newgroup);
}

int impl_group_intersection(struct group *group1, struct group *group2, struct group **newgroup)
{
    struct selection selection = selection_start(group1->size);
    pick_by_membership(&selection, group1, group2, true);
    return selection_finish(&selection, MPI_SUCCESS, group1->session, newgroup);
}

int impl_group_difference(struct group *group1, struct group *group2, struct group **newgroup)
{
    struct selection selection = selection_start(group1->size);
    pick_by_membership(&selection, group1, group2, false);
    return selection_finish(&selection, MPI_SUCCESS, group1->session, newgroup);
}

int impl_group_translate_ranks(struct group *group1, int n, const int *ranks1, struct group *group2,
                               int *ranks2)
{
    int *translated = group_translate(group1, group2);
    int error = check_length(n);
    for (int i = 0; i < n && !error; i++) {
        bool is_null = ranks1[i] == MPI_PROC_NULL;
        error = is_null ? MPI_SUCCESS : check_member(group1, ranks1[i]);
        if (!error)
            ranks2[i] = is_null ? MPI_PROC_NULL : translated[ranks1[i]];
    }
    free(translated);
    return error;
}

int impl_group_free(struct group **group)
{
    if (--(*group)->user_references == 0)
        object_retire_handle(&(*group)->object);
    object_release(&(*group)->object);
    *group = NULL;
    return MPI_SUCCESS;
}
