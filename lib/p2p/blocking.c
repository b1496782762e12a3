#include "lib/p2p/blocking.h"

#include "lib/object/call.h"
#include "lib/object/status.h"
#include "lib/p2p/inbox.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/receive.h"
#include "lib/p2p/send.h"

static bool has_room(void *peer)
{
    return !outbox_is_full(peer);
}

void send_blocking(struct peer *peer, struct envelope envelope, struct buffer buffer,
                   bool synchronous)
{
    if (unlikely(outbox_is_full(peer))) {
        outbox_room_wishes++;
        progress_until(has_room, peer, (struct wait_options){.is_internal = true});
        outbox_room_wishes--;
    }
    struct transfer send;
    request_init_internal(&send.request, NULL, NULL);
    send_prepare(&send, peer, envelope, buffer, synchronous);
    send.is_blocking = true;
    send_start(&send);
    request_wait(&send.request);
}

/* With nothing posted, no other receive has a better claim to the ring's next message. */
static bool may_bypass_queues(const struct peer *source, struct envelope pattern)
{
    return source && source->reader.ring && queues.posted_count == 0 &&
           list_is_empty(&scheduled_tasks) && !calls_are(CALLS_OBSERVED) &&
           (queues.unexpected_count == 0 || !unexpected_find(pattern));
}

static bool has_record(void *reader)
{
    return ring_peek(reader);
}

static bool take_from_ring(struct peer *source, struct envelope pattern, struct buffer buffer,
                           MPI_Status *status)
{
    struct wait_options glance = {.watches_memory = true, .limit = WAIT_SPINNING};
    if (!progress_until(has_record, &source->reader, glance))
        return false;
    const struct ring_record *record = ring_peek(&source->reader);
    if (record->kind != PACKET_SHORT)
        return false;
    const struct short_packet *packet = (const struct short_packet *)record;
    int64_t bytes = record->bytes - (int64_t)sizeof *packet;
    if (!pattern_matches(pattern, packet->envelope) || bytes > buffer_bytes(buffer))
        return false;

    copy_bytes(buffer_start(buffer), packet->data, (size_t)bytes);
    if (bytes >= SHORTEST_SWAP)
        swap_note_read(&runtime.swap, 0);
    status_fill(status, packet->envelope.source, packet->envelope.tag, bytes);
    ring_consume(&source->reader, record);
    inbox_announce_room(source);
    return true;
}

/* It first tries to take its message straight from the ring, with no request. */
HOT int receive_blocking(struct peer *source, struct envelope pattern, struct buffer buffer,
                         MPI_Status *status)
{
    if (buffer_is_dense(buffer) && may_bypass_queues(source, pattern) &&
        take_from_ring(source, pattern, buffer, status))
        return MPI_SUCCESS;

    struct transfer receive;
    request_init_internal(&receive.request, NULL, NULL);
    receive_prepare(&receive, pattern, buffer);
    receive_start(&receive);
    request_wait(&receive.request);
    return receive_report(&receive, status);
}
