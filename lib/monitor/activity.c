/* Answers the question of mpiexec and mpips: what is this thread waiting for? */
#include "lib/collective/launch.h"
#include "lib/inspect/describe.h"
#include "lib/monitor/monitor.h"
#include "lib/p2p/receive.h"
#include "lib/p2p/send.h"
#include "lib/steer/steer.h"

#include <stdio.h>
#include <string.h>

/* So that a long list of one kind leaves room for the others. */
enum { ITEMS_OF_A_KIND = 4 };

static const _Atomic uint32_t *question;
static THREAD_LOCAL uint32_t answered;

struct answer {
    struct activity *activity;
    struct activity_call *entry;
    const struct call *call;
    struct request_array requests;
    bool is_first; /* of this process's threads to answer */
    int counts[2][ITEM_KINDS];
};

static void await_peer(struct answer *answer, const struct peer *peer)
{
    if (peer && !peer_is_foreign(peer))
        rank_set_add(&answer->entry->awaited, peer->rank);
}

static void await_others(struct answer *answer, const struct group *group)
{
    for (int rank = 0; group && rank < group->size; rank++)
        if (group->members[rank] != peer_self())
            await_peer(answer, group->members[rank]);
}

/* Of `item`, this fills in the peer, the tag and the communicator. */
static void add_item(struct answer *answer, struct activity_item item, const struct peer *peer,
                     struct envelope envelope)
{
    struct activity *activity = answer->activity;
    if (!item.awaited && !answer->is_first)
        return;
    if (++answer->counts[item.awaited][item.kind] > ITEMS_OF_A_KIND ||
        activity->item_count == ACTIVITY_ITEMS) {
        activity->omitted_items++;
        return;
    }
    item.peer = peer ? peer->rank : -1;
    item.is_foreign = peer && peer_is_foreign(peer);
    item.tag = envelope.tag;
    item.context = envelope.context;
    struct text comm = TEXT_IN(item.comm);
    describe_context(&comm, envelope.context);
    activity->items[activity->item_count++] = item;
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

static bool awaits_through_request(const struct answer *answer, const struct transfer *transfer)
{
    for (int i = 0; i < answer->requests.count; i++) {
        const struct request *request = request_from_handle(answer->requests.handles[i]);
        if (request && (request == &transfer->request || request == transfer->request.owner))
            return true;
    }
    return false;
}

static int tag_argument(const struct call *call, const char *other_name)
{
    return (int)call_number(call, call_has(call, "tag") ? "tag" : other_name);
}

static bool awaits_send(const struct answer *answer, const struct transfer *send)
{
    const struct call *call = answer->call;
    if (!call_has(call, "dest"))
        return awaits_through_request(answer, send);
    const struct comm *comm = call_comm(call);
    int64_t dest = call_number(call, "dest");
    return is_on(comm, send->node.key) && dest >= 0 && comm->peers[dest] == send->peer &&
           tag_argument(call, "sendtag") == send->node.key.tag;
}

static bool awaits_receive(const struct answer *answer, const struct transfer *receive)
{
    const struct call *call = answer->call;
    if (!call_has(call, "source"))
        return awaits_through_request(answer, receive);
    struct envelope pattern = receive->node.key;
    return is_on(call_comm(call), pattern) && call_number(call, "source") == pattern.source &&
           tag_argument(call, "recvtag") == pattern.tag;
}

static shm_offset origin_of(const struct proxy *proxy)
{
    return proxy && proxy->site ? proxy->site->self : 0;
}

static void record_send(struct answer *answer, const struct transfer *send)
{
    const struct proxy *proxy = proxy_of(send);
    send = proxy && proxy->original ? proxy->original : send;
    struct activity_item item = {ITEM_SEND, awaits_send(answer, send), !send->synchronous,
                                 .bytes = buffer_bytes(send->buffer), .origin = origin_of(proxy)};
    if (item.awaited)
        await_peer(answer, send->peer);
    add_item(answer, item, send->peer, send->node.key);
}

static void record_pattern(struct answer *answer, struct envelope pattern, bool awaited,
                           shm_offset origin)
{
    bool has_room = answer->counts[false][ITEM_RECEIVE] < ITEMS_OF_A_KIND;
    const struct comm *comm = awaited || has_room ? comm_with_context(pattern.context) : NULL;
    bool is_wild = pattern.source == MPI_ANY_SOURCE;
    const struct peer *peer = comm && !is_wild ? comm->peers[pattern.source] : NULL;
    if (awaited && comm && is_wild)
        await_others(answer, comm_is_inter(comm) ? comm->remote_group : comm->group);
    else if (awaited)
        await_peer(answer, peer);
    add_item(answer, (struct activity_item){ITEM_RECEIVE, awaited, .origin = origin}, peer,
             pattern);
}

static void record_receive(struct answer *answer, const struct transfer *receive)
{
    const struct proxy *proxy = proxy_of(receive);
    bool awaited = awaits_receive(answer, proxy ? proxy->original : receive);
    record_pattern(answer, receive->node.key, awaited, origin_of(proxy));
}

/* A transfer of the library's own, which may be a step of a nonblocking collective. */
static void record_step(struct answer *answer, const struct transfer *step, bool is_send)
{
    for (int i = 0; i < answer->requests.count; i++) {
        const struct request *request = request_from_handle(answer->requests.handles[i]);
        const struct comm *comm = comm_of_request(request);
        struct envelope envelope = step->node.key;
        if (!is_on(comm, envelope) || !request_is_pending(request))
            continue;
        if (is_send || (envelope.source >= 0 && envelope.source < comm->peer_count))
            await_peer(answer, is_send ? step->peer : comm->peers[envelope.source]);
        int kind = channel_of(envelope) == CHANNEL_PARTITIONED ? ITEM_PARTITIONED : ITEM_COLLECTIVE;
        if (!answer->counts[true][kind])
            add_item(answer, (struct activity_item){kind, .awaited = true}, NULL, envelope);
        return;
    }
}

static void record_transfers(struct answer *answer, const struct list *list, bool are_sends)
{
    LIST_FOR_EACH (link, list) {
        const struct transfer *transfer = CONTAINER_OF(link, struct transfer, link);
        if (channel_of(transfer->node.key) != CHANNEL_P2P)
            record_step(answer, transfer, are_sends);
        else if (are_sends)
            record_send(answer, transfer);
        else
            record_receive(answer, transfer);
    }
}

static void record_arrivals(struct answer *answer)
{
    LIST_FOR_EACH (link, &queues.unexpected) {
        const struct arrival *arrival = CONTAINER_OF(link, struct arrival, link);
        if (channel_of(arrival->nodes[0].key) == CHANNEL_P2P && !arrival_is_cancelled(arrival))
            add_item(answer, (struct activity_item){ITEM_ARRIVAL, .bytes = arrival->offer.bytes},
                     arrival->peer, arrival->nodes[0].key);
    }
}

static void record_declared_wait(struct answer *answer, const struct awaited *awaited)
{
    snprintf(answer->entry->action, sizeof answer->entry->action, "%s", awaited->deed);
    for (int rank = 0; rank < awaited->comm->peer_count; rank++)
        if (awaited->includes(awaited, rank))
            await_peer(answer, awaited->comm->peers[rank]);
}

static void record_call(struct answer *answer, const struct awaited *awaited)
{
    const struct call *call = answer->call;
    snprintf(answer->entry->name, sizeof answer->entry->name, "%s", call->procedure->name);
    answer->entry->site = site_of(call)->self;
    struct text arguments = TEXT_IN(answer->entry->arguments);
    describe_arguments(&arguments, call);

    const struct comm *comm = call_comm(call);
    if (awaited) {
        record_declared_wait(answer, awaited);
    } else if (comm && call_is(call, "Probe Mprobe Iprobe Improbe")) {
        int source = (int)call_number(call, "source");
        int tag = (int)call_number(call, "tag");
        record_pattern(answer, envelope_on(comm, CHANNEL_P2P, source, tag), true, 0);
    } else if (comm && !call_has(call, "source") && !call_has(call, "dest")) {
        answer->entry->context = comm->context + 1;
        await_others(answer, comm->group);
        await_others(answer, comm->remote_group);
    }
}

static void give_answer(const struct awaited *awaited)
{
    struct rank_diagnosis *own = own_diagnosis();
    struct activity *activity = &own->activity;
    /* What another thread did meanwhile may have ended this one's wait. */
    if (sites_note_script())
        doorbell_wake(&runtime.process->bell);
    answered = atomic_load(question);
    bool is_first = own->answered != answered;
    if (is_first) {
        memset(activity, 0, offsetof(struct activity, calls));
        lock_wake_all_waiters();
    }
    if (!current_call || activity->call_count == ACTIVITY_CALLS)
        return;
    activity->depths = (struct queue_depths){queues.posted_count, queues.unexpected_count};
    activity->sending = pending_send_count;
    const struct coll_cache *cache = comm_world.coll_cache;
    activity->world_collectives = cache ? (int64_t)cache->sequences[FORM_BLOCKING].count : 0;

    struct answer answer = {activity, &activity->calls[activity->call_count], current_call,
                            .is_first = is_first};
    if (call_is(current_call, "Wait* Test*"))
        answer.requests = call_requests(current_call);
    *answer.entry = (struct activity_call){0};
    record_call(&answer, awaited);
    record_transfers(&answer, &queues.posted, false);
    record_transfers(&answer, &held_receives, false);
    record_transfers(&answer, &offered_sends, true);
    if (is_first)
        record_arrivals(&answer);
    activity->call_count++;
    /* An atomic store. It publishes the activity, and pairs with the asker's load. */
    own->answered = answered;
}

static void answer_if_asked(const struct awaited *awaited)
{
    /* Only a hint: give_answer() reads it again. */
    if (unlikely(atomic_load_explicit(question, memory_order_relaxed) != answered))
        give_answer(awaited);
}

static void answer_after_poll(bool has_moved)
{
    if (!has_moved)
        answer_if_asked(NULL);
}

void activity_start(void)
{
    question = &job_diagnosis()->question;
    runtime.process->diagnosis = (uintptr_t)&queues.posted_count;
    OBSERVE(idle, answer_if_asked);
    OBSERVE(polled, answer_after_poll);
}
