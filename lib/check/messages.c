#include "lib/check/messages.h"

#include "lib/check/amount.h"
#include "lib/check/finding.h"
#include "lib/check/races.h"
#include "lib/check/shuffle.h"
#include "lib/check/trace.h"
#include "lib/datatype/datatype.h"
#include "lib/p2p/receive.h"
#include "lib/p2p/send.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct site *sender_site(const struct peer *sender, const struct note *note)
{
    return &((const struct trace_site *)segment_at(sender->segment, note->site))->site;
}

static void check_signature(const struct stand_in *stand_in)
{
    const struct transfer *receive = &stand_in->transfer;
    const struct note *note = &stand_in->note;
    struct amount sent = {receive->bytes, note->signature, note->type_name, note->type_bytes};
    const struct dtype *type = receive->buffer.type;
    if (amounts_match(sent, amount_of(type, receive->bytes)))
        return;
    struct amount expected = amount_of(type, buffer_bytes(receive->buffer));
    finding_fail(&stand_in->site->site,
                 "type signatures differ\n"
                 "  rank %d sent %s with tag %d, from %s,\n"
                 "  and this receive is for %s.\n"
                 "  Use the same basic types, in the same order, on both sides.",
                 receive->peer->rank, amount_words(sent, receive->peer->segment).text,
                 receive->matched.tag, site_words(sender_site(receive->peer, note)).text,
                 amount_words(expected, &runtime.segment).text);
}

static void look_at_received(const struct stand_in *stand_in)
{
    if (debugging.traces)
        trace_received(&stand_in->transfer, &stand_in->note);
    if (debugging.checks && stand_in->site && stand_in->note.site) {
        check_signature(stand_in);
        races_received(stand_in, sender_site(stand_in->transfer.peer, &stand_in->note));
    }
}

static void hand_back(struct request *request)
{
    struct stand_in *stand_in = (struct stand_in *)request;
    struct transfer *original = stand_in->original;
    if (stand_in->has_note && !request->cancelled)
        look_at_received(stand_in);
    if (stand_in->is_send && original->synchronous)
        races_learn(clock_nanoseconds());
    original->stage = TRANSFER_MATCHED;
    original->peer = stand_in->transfer.peer;
    original->matched = stand_in->transfer.matched;
    original->bytes = stand_in->transfer.bytes;
    original->request.error = request->error;
    original->request.cancelled = request->cancelled;
    free(stand_in);
    request_complete(&original->request);
}

struct stand_in *stand_in_of(const struct transfer *transfer)
{
    return transfer->request.notify == hand_back ? (struct stand_in *)transfer : NULL;
}

static struct stand_in *stand_in_for(struct transfer *original)
{
    static uint64_t order;
    struct stand_in *stand_in = allocate(sizeof *stand_in);
    *stand_in = (struct stand_in){
        .original = original,
        .site = current_call ? site_of(current_call) : NULL,
        .order = ++order,
    };
    request_init_internal(&stand_in->transfer.request, hand_back, NULL);
    original->stage = TRANSFER_ROUTED;
    original->receive_token = token_of(&stand_in->transfer);
    return stand_in;
}

/* A buffered or replacing send goes as bytes, and its type is then only in the call, if at all. */
static struct amount amount_sent(struct buffer buffer)
{
    const struct dtype *type = buffer.type;
    if (type == &dtype_byte && current_call && !call_has(current_call, "sendtype")) {
        const struct datatype *datatype = call_datatype(current_call, "datatype");
        type = datatype ? datatype->type : NULL;
    }
    return type ? amount_of(type, buffer_bytes(buffer)) : (struct amount){0};
}

static bool is_programs(struct envelope envelope)
{
    return envelope.context % CHANNEL_COUNT == CHANNEL_P2P;
}

static void route_send(struct transfer *send)
{
    if (!is_programs(send->node.key)) {
        send_start_plainly(send);
        return;
    }
    struct stand_in *stand_in = stand_in_for(send);
    stand_in->is_send = true;
    struct note note = {.site = stand_in->site ? stand_in->site->self : 0};
    if (debugging.traces)
        trace_sending(send->peer, buffer_bytes(send->buffer), &note);
    if (debugging.checks) {
        struct amount amount = amount_sent(send->buffer);
        note.signature = amount.signature;
        note.type_name = amount.type_name;
        note.type_bytes = amount.type_bytes;
        note.horizon = races_horizon();
    }
    /* The standard lets any send wait for its receive, so a correct program cannot tell. */
    send_prepare(&stand_in->transfer, send->peer, send->node.key, send->buffer,
                 send->synchronous || debugging.checks);
    send_start_noted(&stand_in->transfer, &note);
}

void stand_in_receive(struct stand_in *stand_in, struct arrival *arrival)
{
    if (!arrival)
        arrival = arrival_take(stand_in->transfer.node.key);
    if (arrival) {
        stand_in->has_note = arrival_read_note(arrival, &stand_in->note);
        receive_start_on(&stand_in->transfer, arrival);
    } else {
        posted_add(&stand_in->transfer);
    }
}

static void route_receive_on(struct transfer *receive, struct arrival *arrival)
{
    struct stand_in *stand_in = stand_in_for(receive);
    receive_prepare(&stand_in->transfer, receive->node.key, receive->buffer, receive->combiner);
    if (arrival || !debugging.shuffles || !shuffle_hold(stand_in))
        stand_in_receive(stand_in, arrival);
}

static void route_receive(struct transfer *receive)
{
    if (is_programs(receive->node.key))
        route_receive_on(receive, NULL);
    else
        receive_start_plainly(receive);
}

static void route_cancel(struct transfer *original)
{
    struct stand_in *stand_in = stand_in_of(transfer_of(original->receive_token));
    if (stand_in->is_send)
        send_cancel(&stand_in->transfer);
    else if (stand_in->is_held)
        shuffle_cancel(stand_in);
    else
        receive_cancel(&stand_in->transfer);
}

static void deliver_note(struct transfer *receive, const struct note *note)
{
    struct stand_in *stand_in = stand_in_of(receive);
    if (stand_in) {
        stand_in->has_note = true;
        stand_in->note = *note;
    }
}

void messages_start(void)
{
    routes.send = route_send;
    routes.receive = route_receive;
    routes.receive_on = route_receive_on;
    routes.cancel = route_cancel;
    routes.deliver_note = deliver_note;
}

void messages_check_none_left(void)
{
    LIST_FOR_EACH (link, &queues.unexpected) {
        const struct arrival *arrival = CONTAINER_OF(link, struct arrival, link);
        struct note note;
        if (arrival_is_cancelled(arrival) || !arrival_read_note(arrival, &note) || !note.site)
            continue;
        char comm[MPI_MAX_OBJECT_NAME];
        struct text comm_text = TEXT_IN(comm);
        describe_context(&comm_text, arrival->nodes[0].key.context);
        finding_fail(&site_of(current_call)->site,
                     "a message was never received\n"
                     "  rank %d sent %" PRId64 " bytes with tag %d on %s, from %s.\n"
                     "  Receive it, or do not send it.",
                     arrival->peer->rank, arrival->offer.bytes, arrival->nodes[0].key.tag, comm,
                     site_words(sender_site(arrival->peer, &note)).text);
    }
}
