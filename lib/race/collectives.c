#include "lib/race/collectives.h"

#include "lib/comm/comm.h"
#include "lib/inspect/sides.h"
#include "lib/object/observer.h"
#include "lib/race/clock.h"
#include "lib/race/followers.h"

#include <stdlib.h>

/* How many collectives a communicator has had. */
struct turn_count {
    struct map_node node;
    uint64_t count;
};

struct followed_collective {
    struct follower follower;
    uint64_t key;
    bool gives;
    int giver_count; /* that this rank learns from */
};

static struct map turns_by_context;

static struct turn_count *find_turns(const struct comm *comm)
{
    return MAP_ITEM(map_find(&turns_by_context, number_key(comm->context)), struct turn_count,
                    node);
}

static uint64_t next_key(const struct comm *comm)
{
    struct turn_count *turns = find_turns(comm);
    if (!turns) {
        turns = allocate_zeroed(1, sizeof *turns);
        map_insert(&turns_by_context, &turns->node, number_key(comm->context));
    }
    return mix64(comm->context) + ++turns->count;
}

static void forget_turns(const struct comm *comm)
{
    struct turn_count *turns = find_turns(comm);
    if (turns)
        map_remove(&turns_by_context, &turns->node);
    free(turns);
}

static void arrive(struct follower *follower)
{
    struct followed_collective *collective = (struct followed_collective *)follower;
    if (follower->is_persistent)
        collective->key = mix64(collective->key);
    if (collective->gives)
        clock_arrive(collective->key);
}

static void depart(struct follower *follower)
{
    const struct followed_collective *collective = (struct followed_collective *)follower;
    if (collective->giver_count > 0)
        clock_learn_arrivals(collective->key, collective->giver_count);
}

static void assign_roles(struct followed_collective *collective, const struct call *call,
                         const struct comm *comm, enum flow flow)
{
    int64_t root = call_number(call, "root");
    bool is_root = comm_is_inter(comm) ? root == MPI_ROOT : root == comm->rank;
    bool is_leaf = root >= 0;
    if (flow == FLOW_FROM_ROOT) {
        collective->gives = is_root;
        collective->giver_count = is_leaf;
    } else if (flow == FLOW_TO_ROOT) {
        collective->gives = is_leaf;
        collective->giver_count = is_root ? comm->peer_count : 0;
    } else {
        bool starts_scan = comm->rank == 0 && call_is(call, "Scan* Iscan Exscan* Iexscan");
        int member_count = comm->size + (comm_is_inter(comm) ? comm->peer_count : 0);
        collective->gives = true;
        collective->giver_count = starts_scan ? 0 : member_count;
    }
}

static void follow_collective(const struct call *call, const struct comm *comm, enum flow flow)
{
    struct followed_collective *collective = allocate(sizeof *collective);
    *collective = (struct followed_collective){
        {.started = arrive, .completed = depart},
        .key = next_key(comm),
    };
    collective->follower.is_persistent = procedure_is_persistent(call->procedure);
    assign_roles(collective, call, comm, flow);
    if (!collective->follower.is_persistent)
        arrive(&collective->follower);
    follow_call(&collective->follower, call);
}

static void learn_from_all(struct follower *follower)
{
    (void)follower;
    clock_learn_from_all();
}

/* These wait for ranks that their arguments do not list, or carry news outside any message. */
static bool may_hear_from_anybody(const struct call *call)
{
    return call_is(call, "File_* Comm_create_group Comm_create_from_group Intercomm_create* "
                         "Comm_accept Comm_connect Comm_join Comm_disconnect Lookup_name");
}

void meetings_enter(const struct call *call)
{
    if (may_hear_from_anybody(call)) {
        struct follower *follower = allocate(sizeof *follower);
        *follower = (struct follower){.completed = learn_from_all};
        follow_call(follower, call);
        return;
    }
    const struct collective_form *form = collective_form_of(call);
    const struct comm *comm = form && !call_is(call, "Finalize") ? call_comm(call) : NULL;
    if (!comm)
        return;
    follow_collective(call, comm, form->flow);
    if (call_is(call, "Win_free"))
        forget_turns(comm);
}

void meetings_start(void)
{
    OBSERVE(comm_freed, forget_turns);
}
