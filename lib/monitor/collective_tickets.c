/* The blocking collectives of a communicator are a queue. */
#include "lib/check/collectives.h"
#include "lib/collective/launch.h"
#include "lib/inspect/arguments.h"
#include "lib/monitor/queues.h"

/* --check holds a call up before the sequence counts it. */
struct ticket collective_ticket(const struct comm *comm)
{
    uint64_t count = comm->coll_cache ? comm->coll_cache->sequences[FORM_BLOCKING].count : 0;
    return (struct ticket){comm->context, (uint32_t)count + (comm == collectives_awaited_comm())};
}

static bool has_data(const struct call *call, const char *count, const char *datatype_name)
{
    const struct datatype *datatype = call_datatype(call, datatype_name);
    return call_number(call, count) > 0 && datatype && datatype->type->size > 0;
}

static bool receives_data(const struct call *call)
{
    return has_data(call, "count", "datatype") || has_data(call, "recvcount", "recvtype") ||
           has_data(call, "recvcount", "datatype");
}

static void add_senders_of_blocks(struct tickets *tickets, const struct call *call,
                                  const struct comm *comm)
{
    const struct datatype *datatype = call_datatype(call, "recvtype");
    bool is_large = call->procedure->flags & PROCEDURE_LARGE;
    struct numbers counts = {call_pointer(call, "recvcounts"),
                             is_large ? sizeof(MPI_Count) : sizeof(int)};
    if (!datatype || datatype->type->size == 0 || !counts.items)
        return;
    for (int rank = 0; rank < comm->size; rank++)
        if (number_at(counts, rank) > 0)
            tickets_add_rivals(tickets, comm, rank, rank + 1);
}

/* The members without which no algorithm can end the call. Each of these calls counts in the
 * sequence of every member. */
static void add_contributors(struct tickets *tickets, const struct call *call,
                             const struct comm *comm)
{
    int root = (int)call_number(call, "root");
    bool hears_from_all = call_is(call, "Allreduce Allgather Alltoall Reduce_scatter_block") ||
                          (call_is(call, "Reduce Gather") && root == comm->rank);
    if (call_is(call, "Barrier Comm_dup Comm_split Comm_create Win_create Win_create_dynamic "
                      "Win_allocate* Win_fence Win_free") ||
        (hears_from_all && receives_data(call)))
        tickets_add_rivals(tickets, comm, 0, comm->size);
    else if (call_is(call, "Bcast Scatter") && root >= 0 && root < comm->size &&
             root != comm->rank && receives_data(call))
        tickets_add_rivals(tickets, comm, root, root + 1);
    else if (call_is(call, "Scan Exscan") && receives_data(call))
        tickets_add_rivals(tickets, comm, 0, comm->rank);
    else if (call_is(call, "Allgatherv Alltoallv"))
        add_senders_of_blocks(tickets, call, comm);
}

void tickets_await_collective(struct tickets *tickets, const struct call *call)
{
    const struct comm *comm = call_comm(call);
    if (comm && !comm_is_inter(comm)) {
        tickets->awaited = collective_ticket(comm);
        add_contributors(tickets, call, comm);
    }
}
