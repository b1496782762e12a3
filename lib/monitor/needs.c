#include "lib/monitor/needs.h"

#include "lib/inspect/arguments.h"
#include "lib/inspect/describe.h"
#include "lib/inspect/proxy.h"
#include "lib/p2p/send.h"
#include "lib/rma/window.h"

#include <stdlib.h>

static void add_peer(struct needs *needs, const struct peer *peer)
{
    if (peer_is_foreign(peer))
        needs->kind = NEEDS_UNKNOWN;
    else
        rank_set_add(&needs->ranks, peer->rank);
}

static void add_partner(struct needs *needs, const struct comm *comm, int64_t rank)
{
    if (!comm)
        needs->kind = NEEDS_UNKNOWN;
    else if (rank == MPI_ANY_SOURCE)
        for (int peer = 0; peer < comm->peer_count; peer++)
            add_peer(needs, comm->peers[peer]);
    else if (rank >= 0)
        add_peer(needs, comm->peers[rank]);
}

static struct needs needs_of_messages(const struct call *call)
{
    struct needs needs = {.kind = NEEDS_SOME};
    if (call_has(call, "source"))
        add_partner(&needs, call_comm(call), call_number(call, "source"));
    if (call_has(call, "dest"))
        add_partner(&needs, call_comm(call), call_number(call, "dest"));
    return needs;
}

/* Which members a rank waits for depends on the algorithm. */
static struct needs needs_of_collective(const struct comm *comm)
{
    struct needs needs = {.kind = comm && comm_is_inter(comm) ? NEEDS_UNKNOWN : NEEDS_SOME};
    add_partner(&needs, comm, MPI_ANY_SOURCE);
    return needs;
}

static struct needs needs_of_finalizing(void)
{
    struct needs needs = {.kind = NEEDS_EACH};
    for (int rank = 0; rank < runtime.size; rank++)
        if (!runtime.job->processes[rank].is_finalizing)
            rank_set_add(&needs.ranks, rank);
    return needs;
}

/* An origin that completes rings the bell, so this is never out of date. */
static struct needs needs_of_exposure(struct win *win)
{
    struct needs needs = {.kind = NEEDS_EACH};
    BITMAP_FOR_EACH (origin, win->posted, win->size)
        if (is_exposed_to(&win_own_target(win)->control->origins[origin]))
            add_peer(&needs, win->comm->peers[origin]);
    return needs;
}

struct request_search {
    uintptr_t *pending; /* the call's requests, sorted */
    size_t pending_count, found_count;
    struct needs each, some;
};

static int compare_addresses(const void *first, const void *second)
{
    uintptr_t left = *(const uintptr_t *)first;
    uintptr_t right = *(const uintptr_t *)second;
    return (left > right) - (left < right);
}

static void search_unmatched(struct request_search *search, const struct list *list, bool are_sends)
{
    LIST_FOR_EACH (link, list) {
        const struct transfer *transfer = CONTAINER_OF(link, struct transfer, link);
        const struct proxy *proxy = proxy_of(transfer);
        uintptr_t request =
            (uintptr_t) & (proxy && proxy->original ? proxy->original : transfer)->request;
        if (!bsearch(&request, search->pending, search->pending_count, sizeof request,
                     compare_addresses))
            continue;
        search->found_count++;
        struct envelope envelope = transfer->node.key;
        if (are_sends)
            add_peer(&search->each, transfer->peer);
        else
            add_partner(envelope.source == MPI_ANY_SOURCE ? &search->some : &search->each,
                        comm_with_context(envelope.context), envelope.source);
    }
}

static struct needs needs_of_requests(struct request_array requests, bool awaits_all)
{
    struct request_search search = {.each = {.kind = NEEDS_EACH}, .some = {.kind = NEEDS_SOME}};
    search.pending = malloc((size_t)requests.count * sizeof *search.pending);
    if (!search.pending)
        return (struct needs){.kind = NEEDS_UNKNOWN};
    for (int i = 0; i < requests.count; i++) {
        const struct request *request = request_from_handle(requests.handles[i]);
        if (request && request_is_pending(request))
            search.pending[search.pending_count++] = (uintptr_t)request;
    }
    qsort(search.pending, search.pending_count, sizeof *search.pending, compare_addresses);
    search_unmatched(&search, &queues.posted, false);
    search_unmatched(&search, &offered_sends, true);
    free(search.pending);

    if (awaits_all)
        return rank_set_is_empty(&search.each.ranks) ? search.some : search.each;
    if (search.found_count < search.pending_count || search.each.kind == NEEDS_UNKNOWN)
        return (struct needs){.kind = NEEDS_UNKNOWN};
    rank_set_add_all(&search.some.ranks, &search.each.ranks);
    return search.some;
}

struct needs needs_of(const struct call *call)
{
    if (call_is(call, "Send Ssend Rsend Recv Sendrecv Sendrecv_replace Probe Mprobe"))
        return needs_of_messages(call);
    if (call_is(call, "Wait Waitall Waitany Waitsome"))
        return needs_of_requests(call_requests(call), call_is(call, "Wait Waitall"));
    if (call_is(call, "Barrier Bcast Gather* Scatter* Allgather* Alltoall* Allreduce Reduce* Scan "
                      "Exscan Neighbor_* Comm_dup Comm_split Comm_create"))
        return needs_of_collective(call_comm(call));
    if (call_is(call, "Win_wait") && call_object(call, OBJECT_WIN))
        return needs_of_exposure(call_object(call, OBJECT_WIN));
    if (call_is(call, "Finalize") && runtime.process->is_finalizing)
        return needs_of_finalizing();
    return (struct needs){.kind = NEEDS_UNKNOWN};
}
