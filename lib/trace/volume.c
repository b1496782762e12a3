#include "lib/trace/volume.h"

#include "lib/comm/comm.h"
#include "lib/datatype/datatype.h"
#include "lib/inspect/sides.h"
#include "lib/p2p/peer.h"

static void add(struct trace_traffic *sent, const struct peer *peer, int kind, int64_t bytes)
{
    if (bytes == 0 || peer_is_foreign(peer))
        return;
    sent[peer->rank].messages[kind]++;
    sent[peer->rank].bytes[kind] += bytes;
}

static int64_t block_bytes(const struct side *side, int index)
{
    return side->block_count ? buffer_bytes(side_block(side, index % side->block_count, 0)) : 0;
}

static int64_t count_collective(const struct call *call, enum flow flow, const struct sides *sides,
                                struct trace_traffic *sent)
{
    const struct comm *comm = call_comm(call);
    int64_t given = 0;
    int64_t taken = 0;
    for (int rank = 0; rank < comm->peer_count; rank++) {
        given += rank < sides->send.block_count ? block_bytes(&sides->send, rank) : 0;
        taken += rank < sides->receive.block_count ? block_bytes(&sides->receive, rank) : 0;
        bool is_reached = flow != FLOW_TO_ROOT || rank == call_number(call, "root");
        if (is_reached && comm->peers[rank] != peer_self())
            add(sent, comm->peers[rank], TRAFFIC_COLLECTIVE, block_bytes(&sides->send, rank));
    }
    return max64(given, taken);
}

static int64_t count_access(const struct call *call, struct trace_traffic *sent)
{
    int target = (int)call_number(call, "target_rank");
    if (target == MPI_PROC_NULL)
        return 0;
    int64_t bytes = call_target_bytes(call);
    add(sent, call_comm(call)->peers[target], TRAFFIC_RMA, bytes);
    return bytes;
}

int64_t volume_count(const struct call *call, struct trace_traffic *sent)
{
    const struct collective_form *form = collective_form_of(call);
    struct sides sides;
    /* A persistent collective moves nothing when it is made. */
    if (form && !call_has(call, "info") && sides_read(&sides, call, form))
        return count_collective(call, form->flow, &sides, sent);
    return call_has(call, "target_rank") ? count_access(call, sent) : 0;
}
