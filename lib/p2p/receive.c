#include "lib/p2p/receive.h"

#include "lib/object/lock.h"
#include "lib/object/status.h"
#include "lib/p2p/backlog.h"
#include "lib/p2p/direct.h"
#include "lib/p2p/rendezvous.h"
#include "lib/p2p/send.h"
#include "shm/os/memory.h"
#include "shm/wait.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PREFETCHED_MESSAGE = 4 * KIB };

/* Long buffers often come fresh from malloc(), and asking the kernel costs them under 1%. */
enum { SHORTEST_PREPARED_MESSAGE = 512 * KIB };

/* How long a sender may be silent before it counts as away. On a shared CPU it may only be waiting
 * for its turn. */
enum { PATIENCE_NANOSECONDS = 30 * 1000, CROWDED_PATIENCE_NANOSECONDS = 1000 * 1000 };

/* Those that can read from their senders' buffers, and since when no piece has come for any. */
static struct list reading_receives = LIST_INITIALIZER(reading_receives);
static int64_t silent_since;

static bool is_plain(const struct transfer *receive)
{
    return !receive->cursor.layout && receive->bytes <= buffer_bytes(receive->buffer);
}

/* Takes some of the message's bytes, and drops those that the buffer has no room for. */
static ALWAYS_INLINE void absorb(struct transfer *receive, const void *data, struct portion portion)
{
    receive->moved += portion.bytes;
    portion.bytes = min64(portion.bytes, buffer_bytes(receive->buffer) - portion.start);
    cursor_seek(&receive->cursor, portion.start);
    if (portion.bytes > 0)
        cursor_unpack(&receive->cursor, data, portion.bytes);
}

/* Small loads would fetch one line after another. Longer messages hide that in their pipeline. */
static void prefetch_if_scattered(const struct transfer *receive, const char *data, int64_t bytes)
{
    if (receive->cursor.layout && receive->bytes <= LONGEST_PREFETCHED_MESSAGE)
        for (int64_t line = 0; line < bytes; line += CACHE_LINE)
            __builtin_prefetch(data + line);
}

/* Where the kernel could have copied the message, its sender wants to know what this costs. */
static void absorb_timed(struct transfer *receive, const void *data, struct portion portion)
{
    int64_t began = receive->stage == TRANSFER_COPYING ? clock_nanoseconds() : 0;
    absorb(receive, data, portion);
    if (began)
        direct_note_reading(receive, portion.bytes, clock_nanoseconds() - began);
}

/* With no receive, drops the piece. */
static void absorb_piece(struct transfer *receive, struct peer *peer, const struct piece *piece,
                         int64_t position)
{
    struct portion portion = {position, piece->bytes};
    bool is_swapped = piece->distance == PIECE_IS_SWAPPED;
    silent_since = 0;
    if (receive && unlikely(piece_is_overflow(piece))) {
        absorb(receive, overflow_read(peer, piece), portion);
    } else if (receive) {
        const void *data = segment_at(peer->segment, piece->data);
        if (!is_swapped)
            prefetch_for_writing(pool_counter_of(data, piece));
        prefetch_if_scattered(receive, data, piece->bytes);
        absorb_timed(receive, data, portion);
    }
    swap_note_read(&runtime.swap, is_swapped ? piece->data : 0);
    if (!is_swapped)
        piece_release(peer, peer_self(), piece);
}

static void stop_reading(struct transfer *receive, int64_t refused_bytes)
{
    const struct share *share = &receive->share;
    receive->stage = TRANSFER_MATCHED;
    list_remove(&receive->link);
    if (share->claimed > 0)
        outbox_reply(receive->peer, PACKET_READ,
                     (struct reply_body){.to = receive->partner,
                                         .bytes = share->read_bytes,
                                         .refused_bytes = refused_bytes,
                                         .nanoseconds = share->nanoseconds});
}

static ALWAYS_INLINE void finish_if_whole(struct transfer *receive)
{
    if (receive->moved < receive->bytes)
        return;
    if (unlikely(receive->stage == TRANSFER_COPYING))
        stop_reading(receive, 0);
    if (receive->peer->continued_receive == receive)
        receive->peer->continued_receive = NULL;
    if (unlikely(receive->bytes > buffer_bytes(receive->buffer)))
        receive->request.error = MPI_ERR_TRUNCATE;
    request_complete(&receive->request);
}

static bool read_portion(struct transfer *receive, struct portion portion)
{
    const char *mapped = direct_map(receive);
    bool is_staged = !is_plain(receive);
    char *here = is_staged ? transport.staging : buffer_start(receive->buffer) + portion.start;
    if (!mapped && !direct_ask_kernel(receive, false, here, portion))
        return false;
    if (mapped || is_staged)
        absorb(receive, mapped ? mapped + portion.start : here, portion);
    else
        receive->moved += portion.bytes;
    receive->share.read_bytes += portion.bytes;
    return true;
}

static void read_chunk(struct transfer *receive)
{
    int64_t most = is_plain(receive) ? direct_chunk_bytes(receive) : POOL_CHUNK_BYTES;
    struct portion next = rendezvous_claim(receive, most);
    if (next.bytes > 0 && !read_portion(receive, next))
        stop_reading(receive, next.bytes);
    else if (receive->share.has_met)
        stop_reading(receive, 0);
}

/* A wait that has armed the bell is about to sleep, and would not look again. */
static bool senders_are_away(void)
{
    int64_t now = clock_nanoseconds();
    if (doorbell_has(&runtime.process->bell, DOORBELL_ARMED))
        silent_since = 1;
    else if (silent_since == 0)
        silent_since = now;
    return now - silent_since >
           (cpu_outlook.crowding ? CROWDED_PATIENCE_NANOSECONDS : PATIENCE_NANOSECONDS);
}

/* Direct receives come first in the list. */
static bool read_between_polls(struct task *task)
{
    if (list_is_empty(&reading_receives))
        return false;
    task_schedule(task);
    struct transfer *receive = CONTAINER_OF(reading_receives.next, struct transfer, link);
    if (!receive->share.is_direct && !senders_are_away())
        return false;
    read_chunk(receive);
    finish_if_whole(receive);
    return true;
}

/* Tells the sender of the match, and takes up our share of the copying. */
static void join_rendezvous(struct transfer *receive, const struct offer *offer)
{
    static struct task reader = {.run = read_between_polls};
    struct rendezvous *rendezvous = receive->rendezvous = rendezvous_of(receive->peer, offer);
    struct share *share = &receive->share;
    receive->serial = offer->serial;
    receive->partner = rendezvous->send;
    *share = (struct share){.remote = rendezvous->source};
    share->is_from_back = !rendezvous->is_direct || direct_works_from_back(receive->peer);
    bool can_read = direct_can_reach(receive);
    bool is_mapped = direct_map(receive);
    share->is_direct = rendezvous->is_direct && can_read && (is_mapped || is_plain(receive));

    struct reply_body reply = {receive->partner, .receive = token_of(receive),
                               .is_direct = share->is_direct,
                               .reading_cost = direct_reading_cost(receive)};
    if (share->is_direct && is_plain(receive) && receive->peer != peer_self())
        reply.target = direct_expose(receive->peer, receive->buffer);
    /* The kernel's help would only hold up a plain copy. */
    reply.target.address = is_mapped ? 0 : reply.target.address;
    if (receive->bytes >= SHORTEST_PREPARED_MESSAGE && is_plain(receive) && !reply.target.offset)
        memory_prepare_to_write(buffer_start(receive->buffer), (size_t)receive->bytes);
    outbox_reply(receive->peer, PACKET_MATCHED, reply);
    if (!can_read)
        return;

    receive->stage = TRANSFER_COPYING;
    list_append(share->is_direct ? reading_receives.next : &reading_receives, &receive->link);
    silent_since = 0;
    /* In an exchange each side had better copy what it sends, which is in its own cache. So such a
     * receive goes on by one chunk in each poll, which lets the peer's answer get through. */
    bool is_exchange = pending_send_count > 0 && (reply.target.offset || reply.target.address);
    while (share->is_direct && !is_exchange && receive->stage == TRANSFER_COPYING &&
           !lock_is_wanted())
        read_chunk(receive);
    if (receive->stage == TRANSFER_COPYING)
        task_schedule(&reader);
}

void receive_on_written(const struct reply_body *reply)
{
    struct transfer *receive = transfer_of(reply->to);
    receive->moved += reply->bytes;
    finish_if_whole(receive);
}

/* Whether the match came before any cancellation. */
static ALWAYS_INLINE bool win(struct peer *peer, const struct offer *offer)
{
    return !offer->rendezvous || rendezvous_win(rendezvous_of(peer, offer), offer->serial);
}

static bool comes_in_pieces(enum packet_kind kind)
{
    return (kind & ~PACKET_NOTED) == PACKET_START;
}

/* For a message that has been won. `data` is all of it, or NULL. */
static ALWAYS_INLINE void begin(struct transfer *receive, struct peer *peer,
                                struct envelope message, const struct offer *offer,
                                const char *data)
{
    receive->stage = TRANSFER_MATCHED;
    receive->peer = peer;
    receive->matched = message;
    receive->bytes = offer->bytes;
    receive->moved = 0;
    cursor_open(&receive->cursor, receive->buffer);
    if (offer->rendezvous)
        join_rendezvous(receive, offer);
    else if (offer->send)
        outbox_reply(peer, PACKET_MATCHED, (struct reply_body){.to = offer->send});
    if (data)
        absorb(receive, data, (struct portion){0, offer->bytes});
    if (data && offer->bytes >= SHORTEST_SWAP)
        swap_note_read(&runtime.swap, 0);
}

/* Hands a piece to whatever the peer's latest PACKET_START became. */
static void continue_message(struct peer *peer, const struct piece *piece, int64_t position)
{
    struct arrival *arrival = peer->continued_arrival;
    if (piece->bytes > 0 && arrival) {
        struct held_piece *held = allocate(sizeof *held);
        *held = (struct held_piece){.piece = *piece};
        *arrival->pieces_end = held;
        arrival->pieces_end = &held->next;
    } else if (piece->bytes > 0) {
        absorb_piece(peer->continued_receive, peer, piece, position);
    }
    if (peer->continued_receive)
        finish_if_whole(peer->continued_receive);
}

/* Takes the first packet of a message. It is compiled once for each caller. */
static ALWAYS_INLINE void accept(struct peer *peer, const struct short_packet *packet,
                                 enum packet_kind kind, bool is_delayed)
{
    const struct start_packet *start = (const struct start_packet *)packet;
    bool has_offer = (kind & ~PACKET_NOTED) != PACKET_SHORT;
    const char *data = packet->data + (has_offer ? sizeof start->offer : 0);
    const char *end = (const char *)packet + packet->record.bytes;
    const char *data_end = end - (kind & PACKET_NOTED ? sizeof(struct note) : 0);
    struct offer offer = has_offer ? start->offer : (struct offer){.bytes = data_end - data};

    struct arrival *arrival = NULL;
    struct transfer *receive = is_delayed ? NULL : posted_find(packet->envelope);
    if (!receive) {
        arrival = unexpected_add(peer, packet->envelope, end - data);
        arrival->kind = kind;
        arrival->offer = offer;
        copy_bytes(arrival->data, data, (size_t)(end - data));
        if (is_delayed) {
            unexpected_remove(arrival);
            ANNOUNCE(message_delayed, arrival);
        }
    } else if (win(peer, &offer)) {
        struct note note;
        if (kind & PACKET_NOTED)
            ANNOUNCE(note_matched, receive, memcpy(&note, data_end, sizeof note));
        posted_remove(receive);
        begin(receive, peer, packet->envelope, &offer, comes_in_pieces(kind) ? NULL : data);
    } else {
        receive = NULL;
    }
    if (comes_in_pieces(kind)) {
        peer->continued_receive = receive;
        peer->continued_arrival = arrival;
        continue_message(peer, &start->piece, 0);
    } else if (receive) {
        finish_if_whole(receive);
    }
}

HOT void receive_on_short(struct peer *peer, const struct short_packet *packet)
{
    accept(peer, packet, PACKET_SHORT, false);
}

void receive_on_offer(struct peer *peer, const struct short_packet *packet)
{
    bool is_start = packet->record.kind == PACKET_START;
    accept(peer, packet, is_start ? PACKET_START : PACKET_SHORT_OFFER, false);
}

void receive_on_noted(struct peer *peer, const struct short_packet *packet)
{
    struct note note;
    memcpy(&note, (const char *)packet + packet->record.bytes - sizeof note, sizeof note);
    accept(peer, packet, packet->record.kind, IS_OBSERVED(message_delayed) && note.delay_order);
}

bool arrival_read_note(const struct arrival *arrival, struct note *note)
{
    if (arrival->kind & PACKET_NOTED)
        memcpy(note, arrival->data + arrival->data_bytes - sizeof *note, sizeof *note);
    return arrival->kind & PACKET_NOTED;
}

void receive_on_piece(struct peer *peer, const struct piece_packet *packet)
{
    struct transfer *receive = transfer_of(packet->receive);
    if (!receive) {
        continue_message(peer, &packet->piece, packet->position);
        return;
    }
    absorb_piece(receive, peer, &packet->piece, packet->position);
    finish_if_whole(receive);
}

/* Gives the arrival's pieces, those still on their way too, to `receive`, or drops them. */
static void dissolve(struct arrival *arrival, struct transfer *receive)
{
    struct peer *peer = arrival->peer;
    if (peer->continued_arrival == arrival) {
        peer->continued_arrival = NULL;
        peer->continued_receive = receive;
    }
    for (int64_t position = 0; arrival->pieces;) {
        struct held_piece *held = arrival->pieces;
        arrival->pieces = held->next;
        absorb_piece(receive, peer, &held->piece, position);
        position += held->piece.bytes;
        free(held);
    }
    free(arrival);
    peer_release(peer);
}

bool arrival_is_cancelled(const struct arrival *arrival)
{
    const struct offer *offer = &arrival->offer;
    return offer->rendezvous &&
           atomic_load(&rendezvous_of(arrival->peer, offer)->serial) != offer->serial;
}

struct arrival *arrival_peek(struct envelope pattern)
{
    struct arrival *arrival;
    while ((arrival = unexpected_find(pattern)) && arrival_is_cancelled(arrival)) {
        unexpected_remove(arrival);
        dissolve(arrival, NULL);
    }
    return arrival;
}

/* Looking drops it. It would otherwise hold memory and the sender's pool until a receive looks. */
void receive_on_cancel(const struct short_packet *packet)
{
    arrival_peek(packet->envelope);
}

struct arrival *arrival_take(struct envelope pattern)
{
    struct arrival *arrival;
    while ((arrival = unexpected_find(pattern))) {
        unexpected_remove(arrival);
        if (win(arrival->peer, &arrival->offer))
            break;
        dissolve(arrival, NULL);
    }
    return arrival;
}

void receive_start_on(struct transfer *receive, struct arrival *arrival)
{
    begin(receive, arrival->peer, arrival->nodes[0].key, &arrival->offer,
          comes_in_pieces(arrival->kind) ? NULL : arrival->data);
    dissolve(arrival, receive);
    finish_if_whole(receive);
}

void receive_start(struct transfer *receive)
{
    if (IS_TAKEN_OVER(receive_starting, receive, NULL))
        return;
    struct arrival *arrival = queues.unexpected_count ? arrival_take(receive->node.key) : NULL;
    if (arrival)
        receive_start_on(receive, arrival);
    else
        posted_add(receive);
}

void receive_cancel(struct transfer *receive)
{
    if (!receive->request.complete && receive->stage == TRANSFER_TAKEN_OVER &&
        IS_TAKEN_OVER(cancelling, receive))
        return;
    if (receive->request.complete || receive->stage != TRANSFER_POSTED)
        return;
    posted_remove(receive);
    receive->matched = (struct envelope){.source = MPI_ANY_SOURCE, .tag = MPI_ANY_TAG};
    receive->bytes = 0;
    receive->request.cancelled = true;
    request_complete(&receive->request);
}

static int report_truncation(const struct transfer *receive)
{
    const struct dtype *type = receive->buffer.type;
    bool in_elements = type->name && type->size > 0 && receive->bytes % type->size == 0;
    int64_t unit = in_elements ? type->size : 1;
    return fail(MPI_ERR_TRUNCATE,
                "message truncated\n"
                "  rank %d sent %" PRId64 " %s with tag %d, and the buffer holds %" PRId64 ".\n"
                "  Receive at least %" PRId64 ", or ask for the size first with MPI_Probe.",
                receive->matched.source, receive->bytes / unit, in_elements ? type->name : "bytes",
                receive->matched.tag, buffer_bytes(receive->buffer) / unit, receive->bytes / unit);
}

int receive_report(const struct transfer *receive, MPI_Status *status)
{
    if (status) {
        int64_t bytes = min64(receive->bytes, buffer_bytes(receive->buffer));
        status_fill(status, receive->matched.source, receive->matched.tag, bytes);
        status_store(status, bytes, receive->request.cancelled);
    }
    return unlikely(receive->request.error) ? report_truncation(receive) : MPI_SUCCESS;
}
