#include "lib/race/messages.h"

#include "lib/comm/comm.h"
#include "lib/inspect/proxy.h"
#include "lib/object/observer.h"
#include "lib/race/buffers.h"
#include "lib/race/clock.h"
#include "lib/race/followers.h"

struct followed_receive {
    struct follower follower;
    const struct peer *sender; /* NULL until a message has come */
    uint32_t stamp;
    struct buffer buffer; /* its type is counted, or NULL if it lies in no window */
    int64_t bytes;
    shm_offset site;
};

static void learn_from_message(struct follower *follower)
{
    struct followed_receive *receive = (struct followed_receive *)follower;
    if (receive->sender)
        clock_learn_stamp(receive->sender, receive->stamp);
    if (receive->buffer.type) {
        buffer_record(receive->buffer, receive->bytes, receive->site, true);
        dtype_release(receive->buffer.type);
        receive->buffer.type = NULL;
    }
}

static void stamp_message(struct proxy *send)
{
    if (send->site)
        buffer_record(send->transfer.buffer, INT64_MAX, send->site->self, false);
    send->note.stamp = clock_stamp();
}

static bool follow_receive(struct proxy *proxy)
{
    if (clocks_are_running() && current_call && call_is(current_call, "Irecv Start Startall")) {
        struct followed_receive *receive = allocate_zeroed(1, sizeof *receive);
        receive->follower.completed = learn_from_message;
        follow_request(&receive->follower, &proxy->original->request);
    }
    return false;
}

static void see_received(const struct proxy *proxy)
{
    const struct transfer *transfer = &proxy->transfer;
    struct follower *follower =
        peer_is_foreign(transfer->peer) ? NULL : follower_of(&proxy->original->request);
    struct followed_receive at_once = {0};
    struct followed_receive *receive = follower ? (struct followed_receive *)follower : &at_once;
    receive->sender = transfer->peer;
    receive->stamp = proxy->note.stamp;
    if (proxy->site && buffer_is_in_window(transfer->buffer)) {
        receive->buffer = transfer->buffer;
        receive->bytes = transfer->bytes;
        receive->site = proxy->site->self;
        dtype_retain(transfer->buffer.type);
    }
    if (!follower)
        learn_from_message(&at_once.follower);
}

/* A synchronous send also orders the other way. A standard one does not, though --check makes it
 * wait as long. */
static void see_completed(const struct proxy *proxy)
{
    if (!proxy->original || proxy->transfer.request.cancelled)
        return;
    if (!proxy->is_send)
        see_received(proxy);
    else if (proxy->original->synchronous)
        clock_learn_from(proxy->transfer.peer);
}

void message_order_start(void)
{
    proxies_start();
    OBSERVE(proxy_sending, stamp_message);
    OBSERVE(proxy_receiving, follow_receive);
    OBSERVE(proxy_completed, see_completed);
}

/* The rank of this job that the call names as its source, or NULL. */
static const struct peer *source_of(const struct call *call)
{
    const struct comm *comm = call_comm(call);
    int64_t source = call_number(call, "source");
    if (!comm || source < 0 || source >= comm->peer_count || peer_is_foreign(comm->peers[source]))
        return NULL;
    return comm->peers[source];
}

/* Partitions carry no stamps, and a probe reads none. */
static void learn_from_source(const struct peer *source)
{
    if (source)
        clock_learn_from(source);
    else
        clock_learn_from_all();
}

static void learn_from_partitions(struct follower *follower)
{
    learn_from_source(((struct followed_receive *)follower)->sender);
}

void message_order_enter(const struct call *call)
{
    if (!call_is(call, "Precv_init"))
        return;
    struct followed_receive *receive = allocate(sizeof *receive);
    *receive = (struct followed_receive){
        {.completed = learn_from_partitions, .is_persistent = true},
        .sender = source_of(call),
    };
    follow_call(&receive->follower, call);
}

void message_order_leave(const struct call *call)
{
    if (!call_is(call, "Probe Iprobe Mprobe Improbe"))
        return;
    const int *flag = call_pointer(call, "flag");
    if ((!flag || *flag) && call_number(call, "source") != MPI_PROC_NULL)
        learn_from_source(source_of(call));
}
