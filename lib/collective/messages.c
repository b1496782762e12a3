#include "lib/collective/messages.h"

#include "lib/p2p/receive.h"
#include "lib/p2p/send.h"

_Static_assert(2 * (ROUND_OF_MESSAGES + 1) <= 1 << 3, "a tag has three bits for them");

static void note_news(struct coll_run *run)
{
    run->has_news = true;
    if (run->is_resting)
        task_schedule(&run->task);
}

static void on_sent(struct request *request)
{
    struct coll_run *run = request->owner;
    run->pending_sends--;
    note_news(run);
}

static void on_received(struct request *request)
{
    struct coll_run *run = request->owner;
    const struct message *message = CONTAINER_OF(request, struct message, transfer.request);
    const struct transfer *receive = &message->transfer;
    int64_t room = buffer_bytes(receive->buffer);
    run_check_length(run, receive->matched.source, receive->bytes, room);
    message->flow->length = min64(receive->bytes, room);
    count_show(&message->flow->arrived, ALL_BYTES);
    run->pending_receives--;
    note_news(run);
}

/* The two groups of an intercommunicator share a context and reuse each other's ranks, so the tag
 * tells messages within a group from those between them. */
static struct envelope envelope_for(const struct coll_run *run, const struct step *step, int source)
{
    int call = (int)((run->turn * FORM_COUNT + run->form) & INT32_MAX >> 3);
    int tag = call << 3 | step->round << 1 | (step->peer < run->comm->size);
    return envelope_on(run->comm, CHANNEL_COLLECTIVE, source, tag);
}

static struct transfer *transfer_for(struct coll_run *run, struct flow *flow,
                                     void (*notify)(struct request *request))
{
    if (!flow->message)
        flow->message = allocate(sizeof *flow->message);
    flow->message->flow = flow;
    request_init_internal(&flow->message->transfer.request, notify, run);
    return &flow->message->transfer;
}

void message_send(struct coll_run *run, struct flow *flow, struct buffer source)
{
    const struct comm *comm = run->comm;
    int rank = flow->step.peer;
    struct peer *peer =
        rank < comm->size ? comm->group->members[rank] : comm->peers[rank - comm->size];
    struct envelope envelope = envelope_for(run, &flow->step, comm->rank);
    if (send_try_short(peer, envelope, source))
        return;
    struct transfer *send = transfer_for(run, flow, on_sent);
    send_prepare(send, peer, envelope, source, false);
    run->pending_sends++;
    send_start(send);
}

void message_receive(struct coll_run *run, struct flow *flow, struct buffer target)
{
    const struct step *step = &flow->step;
    struct transfer *receive = transfer_for(run, flow, on_received);
    int source = step->peer < run->comm->size ? step->peer : step->peer - run->comm->size;
    receive_prepare(receive, envelope_for(run, step, source), target);
    atomic_init(&flow->arrived, 0);
    run->pending_receives++;
    receive_start(receive);
}

struct buffer message_copy(struct coll_run *run, struct flow *flow)
{
    if (!flow->copy) {
        flow->copy = allocate((size_t)flow->bytes + 1);
        run->footprint += flow->bytes;
    }
    return buffer_of_bytes(flow->copy, flow->bytes);
}
