#include "lib/network/messages.h"

#include "lib/inspect/proxy.h"
#include "lib/network/cluster.h"
#include "lib/network/timeline.h"
#include "lib/p2p/inbox.h"
#include "lib/p2p/receive.h"
#include "lib/p2p/rendezvous.h"
#include "lib/p2p/send.h"

/* Sends and receives that wait for their data. */
static int64_t open_handshakes;

/* Arrivals that are out of sight, by sender. Real and simulated ones come in the same order. */
static struct list *delayed;
static int64_t delayed_count;

bool messages_are_open(void)
{
    return queues.posted_count > 0 || open_handshakes > 0;
}

static const struct wire *wire_to(int rank)
{
    return cluster_wire(runtime.rank, rank);
}

static struct proxy *proxy_named(uint64_t token)
{
    return proxy_of(transfer_of(token));
}

/* Waking the receiver for a message that it may not see yet would double the context switches. */
static void send_quietly(struct transfer *send)
{
    struct doorbell *bell = &send->peer->process->bell;
    _Atomic int32_t *allowance = &cluster->ranks[send->peer->rank].unrung_allowance;
    doorbell_muted = bell;
    send_start(send);
    doorbell_muted = NULL;
    /* Pairs with the exchange in keep_vigil(): either we ring, or the receiver looks again. */
    atomic_thread_fence(memory_order_seq_cst);
    if (*allowance <= 0 || atomic_fetch_sub(allowance, 1) <= 0)
        doorbell_wake(bell);
}

static bool start_send(struct proxy *send)
{
    const struct peer *peer = send->transfer.peer;
    if (peer == peer_self() || peer_is_foreign(peer))
        return false;
    struct event envelope = {.time = wire_to(peer->rank)->latency,
                             .order = timeline_next_order(),
                             .since = timeline_now(),
                             .from = runtime.rank,
                             .to = peer->rank,
                             .news = NEWS_ENVELOPE};
    send->note.delay_order = envelope.order;
    send->holds++;
    send_quietly(&send->transfer);
    bool is_eager = send->transfer.request.complete;
    envelope.bytes = is_eager ? send->transfer.bytes : 0;
    timeline_spend(wire_to(peer->rank)->overhead);
    timeline_post(envelope);
    if (is_eager)
        proxy_release(send);
    else
        open_handshakes++;
    return true;
}

static void forget_cancelled(const struct proxy *proxy)
{
    open_handshakes -=
        proxy->is_send && proxy->note.delay_order && proxy->transfer.request.cancelled;
}

static void keep_out_of_sight(struct arrival *arrival)
{
    list_append(&delayed[arrival->peer->rank], &arrival->link);
    delayed_count++;
    expected_news++;
}

static bool show_arrival(const struct event *envelope)
{
    /* All of the real message that goes ahead of a match was written before the event. */
    while (inbox_poll())
        continue;
    INVARIANT(!list_is_empty(&delayed[envelope->from]));
    struct arrival *arrival = CONTAINER_OF(delayed[envelope->from].next, struct arrival, link);
    list_remove(&arrival->link);
    delayed_count--;
    expected_news--;
    struct envelope key = arrival->nodes[0].key;
    arrival->shown_order = timeline_next_order();
    unexpected_restore(arrival);
    struct transfer *receive = posted_find(key);
    arrival = receive ? arrival_take(key) : NULL;
    if (arrival) {
        posted_remove(receive);
        proxy_receive(proxy_of(receive), arrival);
    }
    return true;
}

/* The answer travels to the sender, and the data back. */
static void answer_handshake(struct proxy *receive, const struct arrival *arrival)
{
    int64_t latency = wire_to(arrival->peer->rank)->latency;
    receive->holds++;
    open_handshakes++;
    expected_news++;
    timeline_post(
        (struct event){.time = 2 * latency,
                       .order = receive->note.delay_order,
                       .since = max64(timeline_now() - latency, 0),
                       .bytes = arrival->offer.bytes,
                       .token = token_of(&receive->transfer),
                       .sender_token = rendezvous_of(arrival->peer, &arrival->offer)->send,
                       .from = arrival->peer->rank,
                       .to = runtime.rank,
                       .news = NEWS_DATA});
}

static void note_match(struct proxy *receive, const struct arrival *arrival)
{
    if (!receive->has_note || !receive->note.delay_order)
        return;
    if (arrival->offer.rendezvous) {
        answer_handshake(receive, arrival);
    } else {
        receive->ready_order = arrival->shown_order;
        timeline_spend(wire_to(arrival->peer->rank)->overhead);
    }
}

static bool end_handshake(const struct event *data)
{
    struct proxy *proxy = proxy_named(data->token);
    if (!proxy->transfer.request.complete)
        return false;
    if (!proxy->is_send) {
        timeline_spend(wire_to(data->from)->overhead);
        expected_news--;
    }
    open_handshakes--;
    proxy_release(proxy);
    return true;
}

static bool none_is_delayed(void *unused)
{
    (void)unused;
    return delayed_count == 0;
}

void messages_await_all(void)
{
    timeline_await(none_is_delayed, NULL);
}

void messages_listen(void)
{
    delayed = allocate((size_t)runtime.size * sizeof *delayed);
    for (int rank = 0; rank < runtime.size; rank++)
        list_init(&delayed[rank]);
    news_handlers[NEWS_ENVELOPE] = show_arrival;
    news_handlers[NEWS_DATA] = end_handshake;
    proxies_cover_all();
    OBSERVE(proxy_starting_send, start_send);
    OBSERVE(proxy_matching, note_match);
    OBSERVE(proxy_completed, forget_cancelled);
    OBSERVE(message_delayed, keep_out_of_sight);
}
