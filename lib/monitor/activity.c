/* Answers the question of mpiexec and mpips: what is this thread waiting for? */
#include "lib/inspect/describe.h"
#include "lib/monitor/monitor.h"
#include "lib/p2p/receive.h"
#include "lib/p2p/send.h"
#include "lib/shuffle/shuffle.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* So that a long list of one kind leaves room for the others. */
enum { ITEMS_OF_A_KIND = 4 };

static const _Atomic uint32_t *question;
static THREAD_LOCAL uint32_t answered;

struct telling {
    struct story *story;
    struct story_call *told;
    const struct call *call;
    struct request_array requests;
    bool is_first; /* of this process's threads to answer */
    int counts[2][ITEM_OTHER + 1];
};

static int rank_in_world(const struct peer *peer)
{
    return peer && !peer_is_foreign(peer) ? peer->rank : -1;
}

static void await_peer(struct telling *telling, const struct peer *peer)
{
    if (rank_in_world(peer) >= 0)
        rank_set_add(&telling->told->awaited, peer->rank);
}

static void await_others(struct telling *telling, const struct group *group)
{
    for (int rank = 0; group && rank < group->size; rank++)
        if (group->members[rank] != peer_self())
            await_peer(telling, group->members[rank]);
}

/* NULL if the story has no room for it. */
static struct story_item *add_item(struct telling *telling, enum item_kind kind, bool awaited)
{
    struct story *story = telling->story;
    if (!awaited && !telling->is_first)
        return NULL;
    if (++telling->counts[awaited][kind] > ITEMS_OF_A_KIND || story->item_count == STORY_ITEMS) {
        story->omitted_items++;
        return NULL;
    }
    struct story_item *item = &story->items[story->item_count++];
    *item = (struct story_item){.kind = kind, .awaited = awaited, .peer = -1};
    return item;
}

/* Adds "rank 1 with tag 7 on MPI_COMM_WORLD". */
static void address_item(struct story_item *item, struct text *text, const struct peer *peer,
                         struct envelope envelope)
{
    item->peer = rank_in_world(peer);
    item->tag = envelope.tag;
    item->context = envelope.context;
    if (peer)
        describe_peer(text, peer);
    else if (envelope.source == MPI_ANY_SOURCE)
        text_add(text, "any rank");
    else
        text_add(text, "source %d", envelope.source);
    if (envelope.tag == MPI_ANY_TAG)
        text_add(text, " with any tag on ");
    else
        text_add(text, " with tag %d on ", envelope.tag);
    describe_context(text, envelope.context);
}

static enum channel channel_of(struct envelope envelope)
{
    return envelope.context % CHANNEL_COUNT;
}

static bool is_on(const struct comm *comm, struct envelope envelope)
{
    return comm && envelope.context - channel_of(envelope) == comm->context;
}

static const struct comm *comm_of_request(const struct request *request)
{
    bool has_comm = request && request->subject && request->subject->kind == OBJECT_COMM;
    return has_comm ? (const struct comm *)request->subject : NULL;
}

static const struct comm *comm_of_envelope(struct envelope envelope)
{
    uint32_t position = 0;
    const struct comm *comm;
    do
        comm = (const struct comm *)object_next(OBJECT_COMM, &position);
    while (comm && !is_on(comm, envelope));
    return comm;
}

static bool awaits_through_request(const struct telling *telling, const struct transfer *transfer)
{
    for (int i = 0; i < telling->requests.count; i++) {
        const struct request *request = request_from_handle(telling->requests.handles[i]);
        if (request && (request == &transfer->request || request == transfer->request.owner))
            return true;
    }
    return false;
}

static int tag_argument(const struct call *call, const char *other_name)
{
    return (int)call_number(call, call_has(call, "tag") ? "tag" : other_name);
}

static bool awaits_send(const struct telling *telling, const struct transfer *send)
{
    const struct call *call = telling->call;
    if (!call_has(call, "dest"))
        return awaits_through_request(telling, send);
    const struct comm *comm = call_comm(call);
    int64_t dest = call_number(call, "dest");
    return is_on(comm, send->node.key) && dest >= 0 && comm->peers[dest] == send->peer &&
           tag_argument(call, "sendtag") == send->node.key.tag;
}

static bool awaits_receive(const struct telling *telling, const struct transfer *receive)
{
    const struct call *call = telling->call;
    if (!call_has(call, "source"))
        return awaits_through_request(telling, receive);
    struct envelope pattern = receive->node.key;
    return is_on(call_comm(call), pattern) && call_number(call, "source") == pattern.source &&
           tag_argument(call, "recvtag") == pattern.tag;
}

static void tell_origin(struct story_item *item, const struct proxy *proxy)
{
    if (item && proxy && proxy->site)
        item->origin = proxy->site->site.code;
}

static void tell_send(struct telling *telling, const struct transfer *send)
{
    const struct proxy *proxy = proxy_of(send);
    send = proxy ? proxy->original : send;
    bool awaited = awaits_send(telling, send);
    if (awaited)
        await_peer(telling, send->peer);
    struct story_item *item = add_item(telling, ITEM_SEND, awaited);
    if (!item)
        return;
    tell_origin(item, proxy);
    item->standard = !send->synchronous;
    struct text text = TEXT_IN(item->text);
    text_add(&text, "a send of %" PRId64 " bytes to ", buffer_bytes(send->buffer));
    address_item(item, &text, send->peer, send->node.key);
}

static struct story_item *tell_pattern(struct telling *telling, struct envelope pattern,
                                       bool awaited)
{
    struct story_item *item = add_item(telling, ITEM_RECEIVE, awaited);
    const struct comm *comm = item || awaited ? comm_of_envelope(pattern) : NULL;
    bool is_wild = pattern.source == MPI_ANY_SOURCE;
    const struct peer *peer = comm && !is_wild ? comm->peers[pattern.source] : NULL;
    if (awaited && comm && is_wild)
        await_others(telling, comm_is_inter(comm) ? comm->remote_group : comm->group);
    else if (awaited)
        await_peer(telling, peer);
    if (item) {
        struct text text = TEXT_IN(item->text);
        text_add(&text, "a receive from ");
        address_item(item, &text, peer, pattern);
    }
    return item;
}

static void tell_receive(struct telling *telling, const struct transfer *receive)
{
    const struct proxy *proxy = proxy_of(receive);
    bool awaited = awaits_receive(telling, proxy ? proxy->original : receive);
    tell_origin(tell_pattern(telling, receive->node.key, awaited), proxy);
}

/* A transfer of the library's own, which may be a step of a nonblocking collective. */
static void tell_step(struct telling *telling, const struct transfer *step, bool is_send)
{
    for (int i = 0; i < telling->requests.count; i++) {
        const struct request *request = request_from_handle(telling->requests.handles[i]);
        const struct comm *comm = comm_of_request(request);
        struct envelope envelope = step->node.key;
        if (!is_on(comm, envelope) || !request_is_pending(request))
            continue;
        if (is_send || (envelope.source >= 0 && envelope.source < comm->peer_count))
            await_peer(telling, is_send ? step->peer : comm->peers[envelope.source]);
        struct story_item *item =
            telling->counts[true][ITEM_OTHER] ? NULL : add_item(telling, ITEM_OTHER, true);
        if (item) {
            struct text text = TEXT_IN(item->text);
            bool is_partitioned = channel_of(envelope) == CHANNEL_PARTITIONED;
            text_add(&text, "a %s operation on ", is_partitioned ? "partitioned" : "collective");
            describe_comm(&text, comm);
        }
        return;
    }
}

static void tell_transfers(struct telling *telling, const struct list *list, bool are_sends)
{
    LIST_FOR_EACH (link, list) {
        const struct transfer *transfer = CONTAINER_OF(link, struct transfer, link);
        if (channel_of(transfer->node.key) != CHANNEL_P2P)
            tell_step(telling, transfer, are_sends);
        else if (are_sends)
            tell_send(telling, transfer);
        else
            tell_receive(telling, transfer);
    }
}

static void tell_arrivals(struct telling *telling)
{
    LIST_FOR_EACH (link, &queues.unexpected) {
        const struct arrival *arrival = CONTAINER_OF(link, struct arrival, link);
        if (channel_of(arrival->nodes[0].key) != CHANNEL_P2P || arrival_is_cancelled(arrival))
            continue;
        struct story_item *item = add_item(telling, ITEM_ARRIVAL, false);
        if (!item)
            continue;
        struct text text = TEXT_IN(item->text);
        text_add(&text, "a message of %" PRId64 " bytes from ", arrival->offer.bytes);
        address_item(item, &text, arrival->peer, arrival->nodes[0].key);
    }
}

static void tell_declared_wait(struct telling *telling, const struct awaited *awaited)
{
    snprintf(telling->told->deed, sizeof telling->told->deed, "%s", awaited->deed);
    for (int rank = 0; rank < awaited->comm->peer_count; rank++)
        if (awaited->includes(awaited, rank))
            await_peer(telling, awaited->comm->peers[rank]);
}

static void tell_call(struct telling *telling, const struct awaited *awaited)
{
    const struct call *call = telling->call;
    site_of_call(&telling->told->site, call);
    struct text arguments = TEXT_IN(telling->told->arguments);
    describe_arguments(&arguments, call);

    const struct comm *comm = call_comm(call);
    if (awaited) {
        tell_declared_wait(telling, awaited);
    } else if (comm && call_is(call, "Probe Mprobe Iprobe Improbe")) {
        int source = (int)call_number(call, "source");
        int tag = (int)call_number(call, "tag");
        tell_pattern(telling, envelope_on(comm, CHANNEL_P2P, source, tag), true);
    } else if (comm && !call_has(call, "source") && !call_has(call, "dest")) {
        telling->told->context = comm->context + 1;
        await_others(telling, comm->group);
        await_others(telling, comm->remote_group);
    }
}

static void answer(const struct awaited *awaited)
{
    struct rank_diagnosis *own = own_diagnosis();
    struct story *story = &own->story;
    answered = atomic_load(question);
    bool is_first = own->answered != answered;
    if (is_first) {
        memset(story, 0, offsetof(struct story, calls));
        lock_wake_all_waiters();
    }
    if (!current_call || story->call_count == STORY_CALLS)
        return;
    story->depths = (struct queue_depths){queues.posted_count, queues.unexpected_count};
    story->sending = pending_send_count;

    struct telling telling = {story, &story->calls[story->call_count], current_call,
                              .is_first = is_first};
    if (call_is(current_call, "Wait* Test*"))
        telling.requests = call_requests(current_call);
    *telling.told = (struct story_call){0};
    tell_call(&telling, awaited);
    tell_transfers(&telling, &queues.posted, false);
    tell_transfers(&telling, &held_receives, false);
    tell_transfers(&telling, &offered_sends, true);
    if (is_first)
        tell_arrivals(&telling);
    story->call_count++;
    /* An atomic store. It publishes the story, and pairs with the asker's load. */
    own->answered = answered;
}

static void answer_if_asked(const struct awaited *awaited)
{
    /* Only a hint: answer() reads it again. */
    if (unlikely(atomic_load_explicit(question, memory_order_relaxed) != answered))
        answer(awaited);
}

void activity_start(void)
{
    question = &job_diagnosis()->question;
    runtime.process->diagnosis = (uintptr_t)&queues.posted_count;
    OBSERVE(idle, answer_if_asked);
}
