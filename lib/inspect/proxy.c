#include "lib/inspect/proxy.h"

#include "lib/p2p/receive.h"
#include "lib/p2p/send.h"

#include <stdlib.h>

static bool covers_all, records_sites;

static bool is_programs(struct envelope envelope)
{
    return envelope.context % CHANNEL_COUNT == CHANNEL_P2P;
}

void proxy_copy_data(struct proxy *send)
{
    struct buffer data = send->transfer.buffer;
    void *copy = send->copy ? NULL : malloc((size_t)buffer_bytes(data) + 1);
    if (!copy)
        return;
    send->copy = copy;
    send->transfer.buffer = buffer_of_bytes(send->copy, buffer_bytes(data));
    buffer_copy(send->transfer.buffer, data);
}

void proxy_complete_original(struct proxy *proxy)
{
    struct transfer *original = proxy->original;
    proxy->original = NULL;
    original->stage = TRANSFER_MATCHED;
    original->peer = proxy->transfer.peer;
    original->matched = proxy->transfer.matched;
    original->bytes = proxy->transfer.bytes;
    original->request.error = proxy->transfer.request.error;
    original->request.cancelled = proxy->transfer.request.cancelled;
    request_complete(&original->request);
}

void proxy_release(struct proxy *proxy)
{
    if (--proxy->holds > 0)
        return;
    if (is_programs(proxy->transfer.node.key))
        ANNOUNCE(proxy_completed, proxy);
    if (proxy->original)
        proxy_complete_original(proxy);
    free(proxy->copy);
    free(proxy);
}

static void hand_back(struct request *request)
{
    struct proxy *proxy = (struct proxy *)request;
    if (request->cancelled) {
        proxy->has_note = false;
        proxy->holds = 1;
    }
    proxy_release(proxy);
}

struct proxy *proxy_of(const struct transfer *transfer)
{
    return transfer->request.notify == hand_back ? (struct proxy *)transfer : NULL;
}

static struct proxy *proxy_for(struct transfer *original)
{
    static uint64_t order;
    bool has_site = records_sites && current_call && is_programs(original->node.key);
    struct proxy *proxy = allocate(sizeof *proxy);
    *proxy = (struct proxy){
        .original = original,
        .site = has_site ? site_of(current_call) : NULL,
        .order = ++order,
        .holds = 1,
    };
    request_init_internal(&proxy->transfer.request, hand_back, NULL);
    original->stage = TRANSFER_TAKEN_OVER;
    original->partner = token_of(&proxy->transfer);
    return proxy;
}

static bool take_over_send(struct transfer *send)
{
    if (!covers_all && !is_programs(send->node.key))
        return false;
    struct proxy *proxy = proxy_for(send);
    proxy->is_send = true;
    proxy->note.site = proxy->site ? proxy->site->self : 0;
    send_prepare(&proxy->transfer, send->peer, send->node.key, send->buffer, send->synchronous);
    if (is_programs(send->node.key))
        ANNOUNCE(proxy_sending, proxy);
    proxy->transfer.note = &proxy->note;
    if (!IS_TAKEN_OVER(proxy_starting_send, proxy))
        send_start(&proxy->transfer);
    return true;
}

void proxy_receive(struct proxy *proxy, struct arrival *arrival)
{
    if (!arrival)
        arrival = arrival_take(proxy->transfer.node.key);
    if (arrival) {
        proxy->has_note = arrival_read_note(arrival, &proxy->note);
        ANNOUNCE(proxy_matching, proxy, arrival);
        receive_start_on(&proxy->transfer, arrival);
    } else {
        posted_add(&proxy->transfer);
    }
}

static bool take_over_receive(struct transfer *receive, struct arrival *arrival)
{
    if (!covers_all && !is_programs(receive->node.key))
        return false;
    struct proxy *proxy = proxy_for(receive);
    receive_prepare(&proxy->transfer, receive->node.key, receive->buffer);
    if (arrival || !is_programs(receive->node.key) || !IS_TAKEN_OVER(proxy_receiving, proxy))
        proxy_receive(proxy, arrival);
    return true;
}

static bool cancel_proxy(struct transfer *original)
{
    if (proxy_of(original))
        return false;
    struct proxy *proxy = proxy_of(transfer_of(original->partner));
    if (proxy->is_send)
        send_cancel(&proxy->transfer);
    else
        receive_cancel(&proxy->transfer);
    return true;
}

static void keep_note(struct transfer *receive, const struct note *note)
{
    struct proxy *proxy = proxy_of(receive);
    if (proxy) {
        proxy->has_note = true;
        proxy->note = *note;
    }
}

static void start_listening(void)
{
    static bool is_started;
    if (is_started)
        return;
    is_started = true;
    OBSERVE(send_starting, take_over_send);
    OBSERVE(receive_starting, take_over_receive);
    OBSERVE(cancelling, cancel_proxy);
    OBSERVE(note_matched, keep_note);
}

void proxies_start(void)
{
    records_sites = true;
    start_listening();
}

void proxies_cover_all(void)
{
    covers_all = true;
    start_listening();
}
