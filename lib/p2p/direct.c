#include "lib/p2p/direct.h"

#include "lib/p2p/receive.h"
#include "lib/p2p/send.h"
#include "lib/p2p/ticket.h"

enum { CHUNKS_PER_COPY = 16, SMALLEST_CHUNK = 16 * KIB };

/* A process works from the same end whichever way the data goes, so that buffers which pass back
 * and forth stay, half and half, in the two caches. */
static bool works_from_front(const struct peer *other)
{
    if (other->segment != &runtime.segment)
        return runtime.job->id < job_of(other->segment)->id;
    return runtime.rank < other->rank;
}

/* Claims and copies one chunk, and adds it to this side's count in *copied, which starts at 0.
 * Returns whether there may be more. */
static bool copy_chunk(struct ticket *ticket, char *target, const char *source,
                       const struct peer *other, int64_t *copied)
{
    int64_t bytes = ticket->bytes;
    int64_t chunk_bytes = round_up(max64(bytes / CHUNKS_PER_COPY, SMALLEST_CHUNK), LINE_PAIR);
    int64_t chunk_count = (bytes + chunk_bytes - 1) / chunk_bytes;
    /* This only deals out chunks. PACKET_HELPED and PACKET_FINISHED order the copies. */
    int64_t claimed = atomic_fetch_add(&ticket->claimed_chunks, 1);
    if (claimed >= chunk_count)
        return false;

    int64_t taken = (*copied + chunk_bytes - 1) / chunk_bytes;
    int64_t start = (works_from_front(other) ? taken : chunk_count - 1 - taken) * chunk_bytes;
    int64_t length = min64(chunk_bytes, bytes - start);
    copy_bytes(target + start, source + start, (size_t)length);
    *copied += length;
    return claimed + 1 < chunk_count;
}

void direct_on_help(const struct reply_packet *packet)
{
    struct transfer *send = transfer_of(packet->send);
    char *target = segment_try_at(send->peer->segment, send->ticket->target);
    const char *source = buffer_start(send->buffer);
    int64_t copied = 0;
    while (target && copy_chunk(send->ticket, target, source, send->peer, &copied))
        continue;
    if (copied > 0)
        outbox_reply(send->peer, PACKET_HELPED, packet->send, packet->receive);
}

static bool receive_chunk(struct transfer *receive)
{
    const char *source = segment_at(receive->peer->segment, receive->ticket->source);
    return copy_chunk(receive->ticket, buffer_start(receive->buffer), source, receive->peer,
                      &receive->moved);
}

static void release_sender(struct transfer *receive)
{
    outbox_reply(receive->peer, PACKET_FINISHED, receive->ticket->send, 0);
}

/* In an exchange each side had better copy what it sends, which is in its own cache. So these
 * receives go on by one chunk in each poll, which lets the peer's request for help get through. */
static struct list copying_receives = LIST_INITIALIZER(copying_receives);

static void stop_copying(struct transfer *receive)
{
    list_remove(&receive->link);
    receive->stage = TRANSFER_MATCHED;
    release_sender(receive);
}

static bool copy_between_polls(struct task *task)
{
    if (list_is_empty(&copying_receives))
        return false;
    task_schedule(task);
    struct transfer *receive = CONTAINER_OF(copying_receives.next, struct transfer, link);
    if (!receive_chunk(receive)) {
        stop_copying(receive);
        receive_finish_if_whole(receive);
    }
    return true;
}

void direct_start(struct transfer *receive, shm_offset target)
{
    static struct task copier = {.run = copy_between_polls};
    struct ticket *ticket = receive->ticket;
    ticket->target = target;
    ticket->bytes = receive->bytes;
    /* The packet publishes it. */
    atomic_store_explicit(&ticket->claimed_chunks, 0, memory_order_relaxed);
    outbox_reply(receive->peer, PACKET_HELP, ticket->send, token_of(receive));
    if (pending_send_count > 0) {
        receive->stage = TRANSFER_COPYING;
        list_append(&copying_receives, &receive->link);
        task_schedule(&copier);
        return;
    }
    while (receive_chunk(receive))
        continue;
    release_sender(receive);
}

void direct_on_helped(const struct reply_packet *packet)
{
    struct transfer *receive = transfer_of(packet->receive);
    if (receive->stage == TRANSFER_COPYING)
        stop_copying(receive);
    receive->moved = receive->bytes;
    receive_finish_if_whole(receive);
}
