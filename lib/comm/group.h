/* A group is an ordered list of processes, and never changes. */
#pragma once

#include "lib/object/impl.h"

struct peer;

struct group {
    struct object object;
    int64_t user_references; /* the handle lasts while the user has any */
    struct session *session; /* that it came from; counted, and NULL in the world model */
    int size;
    int rank;        /* of this process, or MPI_UNDEFINED */
    bool spans_jobs; /* some member belongs to another job, and so to another segment */
    struct peer *members[];
};

extern struct group group_empty;

/* Copies `members`, and holds a reference to each. Free it with object_release(). */
struct group *group_create(struct peer *const *members, int size, struct session *session);

/* Every process of this job. */
struct group *group_of_world(struct session *session);

static inline struct group *group_retain(struct group *group)
{
    object_retain(&group->object);
    return group;
}

/* Adds a reference for the user to free, as MPI_Comm_group and its kin must. */
struct group *group_share(struct group *group);

/* For each member of `group`, its rank in `target` or MPI_UNDEFINED. The caller frees the array. */
int *group_translate(const struct group *group, const struct group *target);

/* Fails with MPI_ERR_GROUP unless every member of `group` is in `whole`. */
int group_check_subset(const struct group *group, const struct group *whole);

/* MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int group_compare(const struct group *first, const struct group *second);

void groups_predefine(void);
