#include "lib/check/messages.h"

#include "lib/check/amount.h"
#include "lib/check/buffering.h"
#include "lib/check/races.h"
#include "lib/datatype/datatype.h"
#include "lib/inspect/describe.h"
#include "lib/inspect/finding.h"
#include "lib/p2p/receive.h"

#include <inttypes.h>

static void check_signature(const struct proxy *proxy)
{
    const struct transfer *receive = &proxy->transfer;
    const struct note *note = &proxy->note;
    struct amount sent = {receive->bytes, note->signature, note->type_name, note->type_bytes};
    const struct dtype *type = receive->buffer.type;
    if (amounts_match(sent, amount_of(type, receive->bytes)))
        return;
    struct amount expected = amount_of(type, buffer_bytes(receive->buffer));
    finding_report("type-mismatch", proxy->site,
                   "type signatures differ\n"
                   "  rank %d sent %s with tag %d, from %s,\n"
                   "  and this receive is for %s.\n"
                   "  Use the same basic types, in the same order, on both sides.",
                   receive->peer->rank, amount_words(sent, receive->peer->segment).text,
                   receive->matched.tag,
                   site_words(segment_at(receive->peer->segment, note->site)).text,
                   amount_words(expected, &runtime.segment).text);
}

static void look_at_completed(const struct proxy *proxy)
{
    if (proxy->is_send && proxy->original && proxy->original->synchronous)
        races_learn(clock_nanoseconds());
    if (proxy->has_note && proxy->site && proxy->note.site) {
        check_signature(proxy);
        races_received(proxy, segment_at(proxy->transfer.peer->segment, proxy->note.site));
    }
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

static void fill_note(struct proxy *send)
{
    struct amount amount = amount_sent(send->transfer.buffer);
    send->note.signature = amount.signature;
    send->note.type_name = amount.type_name;
    send->note.type_bytes = amount.type_bytes;
    send->note.horizon = races_horizon();
    buffering_withhold(send);
}

void messages_start(void)
{
    proxies_start();
    buffering_start();
    OBSERVE(proxy_sending, fill_note);
    OBSERVE(proxy_completed, look_at_completed);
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
        finding_report("unreceived-message", site_of(current_call),
                       "a message was never received\n"
                       "  rank %d sent %" PRId64 " bytes with tag %d on %s, from %s.\n"
                       "  Receive it, or do not send it.",
                       arrival->peer->rank, arrival->offer.bytes, arrival->nodes[0].key.tag, comm,
                       site_words(segment_at(arrival->peer->segment, note.site)).text);
    }
}
