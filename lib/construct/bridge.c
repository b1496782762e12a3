#include "lib/construct/bridge.h"

#include "lib/collective/internal.h"
#include "lib/p2p/guest.h"

#include <stdlib.h>
#include <string.h>

/* Far above any real group. A socket may carry anything. */
enum { LARGEST_GROUP = 1 << 16 };

struct introduction {
    uint64_t context;
    int64_t size;
};

int comm_share_outcome(struct comm *comm, int leader, int error)
{
    char *text = copy_string(error ? failure_text() : "");
    int64_t outcome[] = {error, (int64_t)strlen(text) + 1};
    comm_bcast(comm, outcome, sizeof outcome, leader);
    if (outcome[0]) {
        text = reallocate(text, (size_t)outcome[1]);
        comm_bcast(comm, text, outcome[1], leader);
        describe_failure("%s", text);
    }
    free(text);
    return (int)outcome[0];
}

/* For the leader. Sets *theirs to the joint context and the other side's size. */
static int swap_rosters(const struct group *group, struct bridge *bridge,
                        struct introduction *theirs, struct peer_address **roster)
{
    struct introduction mine = {context_unique(), group->size};
    int error = bridge->swap(bridge, &mine, sizeof mine, theirs, sizeof *theirs);
    if (error)
        return error;
    if (theirs->size < 1 || theirs->size > LARGEST_GROUP)
        return fail(bridge->error_class, "the other side is not a RingMPI process");
    theirs->context = context_derive(mine.context + theirs->context, 0);

    struct peer_address *own = allocate((size_t)group->size * sizeof *own);
    for (int rank = 0; rank < group->size; rank++)
        own[rank] = peer_address_of(group->members[rank]);
    size_t their_bytes = (size_t)theirs->size * sizeof *own;
    *roster = allocate(their_bytes);
    error = bridge->swap(bridge, own, (size_t)group->size * sizeof *own, *roster, their_bytes);
    free(own);
    return error;
}

/* The group is short of members if one of them cannot be reached. */
static struct group *reach_all(const struct peer_address *roster, int size, struct session *session)
{
    struct peer **members = allocate((size_t)size * sizeof(struct peer *));
    int count = 0;
    while (count < size && (members[count] = peer_reach(&roster[count])))
        count++;
    struct group *group = group_create(members, count, session);
    for (int rank = 0; rank < count; rank++)
        peer_release(members[rank]);
    free(members);
    return group;
}

/* Also keeps every process here until all the others have opened its segment. */
static int agree_on_reach(struct comm *local, int leader, struct bridge *bridge, bool reached_all)
{
    int failed_rank = (int)comm_max(local, reached_all ? -1 : local->rank);
    int error = reached_all ? MPI_SUCCESS : bridge->error_class;
    if (failed_rank >= 0)
        error = comm_share_outcome(local, failed_rank, error);
    if (local->rank == leader) {
        int32_t ours = error;
        int32_t theirs = 0;
        int swap_error = bridge->swap(bridge, &ours, sizeof ours, &theirs, sizeof theirs);
        if (!error && theirs)
            error = fail(bridge->error_class, "the other side cannot reach a process of this one");
        error = error ? error : swap_error;
    }
    return comm_share_outcome(local, leader, error);
}

static int join_roster(struct comm *local, int leader, struct bridge *bridge,
                       struct introduction theirs, const struct peer_address *roster,
                       struct comm **intercomm)
{
    struct group *remote = reach_all(roster, (int)theirs.size, local->session);
    bool reached_all = remote->size == theirs.size;
    int error = MPI_SUCCESS;
    if (!reached_all || remote->spans_jobs || local->group->spans_jobs)
        error = agree_on_reach(local, leader, bridge, reached_all);
    if (!error)
        *intercomm = comm_create(theirs.context, local->group, remote);
    object_release(&remote->object);
    return error;
}

int comm_bridge(struct comm *local, int leader, struct bridge *bridge, struct comm **intercomm)
{
    struct introduction theirs = {0};
    struct peer_address *roster = NULL;
    int error = MPI_SUCCESS;
    /* All go on to wait for the leaders, so nobody leaves before both groups have entered. */
    comm_barrier(local);
    if (local->rank == leader)
        error = swap_rosters(local->group, bridge, &theirs, &roster);
    error = comm_share_outcome(local, leader, error);
    if (!error) {
        comm_bcast(local, &theirs, sizeof theirs, leader);
        roster = reallocate(roster, (size_t)theirs.size * sizeof *roster);
        comm_bcast(local, roster, theirs.size * (int64_t)sizeof *roster, leader);
        error = join_roster(local, leader, bridge, theirs, roster, intercomm);
    }
    free(roster);
    return error;
}
