#include "lib/p2p/receive.h"

#include "lib/object/status.h"
#include "lib/p2p/backlog.h"
#include "lib/p2p/direct.h"
#include "lib/p2p/outbox.h"
#include "lib/p2p/ticket.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PREFETCHED_MESSAGE = 4 * KIB };

static ALWAYS_INLINE void begin(struct transfer *receive, struct peer *peer,
                                struct envelope message, int64_t bytes)
{
    receive->stage = TRANSFER_MATCHED;
    receive->peer = peer;
    receive->matched = message;
    receive->bytes = bytes;
    receive->moved = 0;
    cursor_open(&receive->cursor, receive->buffer);
}

static inline void finish(struct transfer *receive)
{
    if (unlikely(receive->bytes > buffer_bytes(receive->buffer)))
        receive->request.error = MPI_ERR_TRUNCATE;
    request_complete(&receive->request);
}

static void combine(const struct transfer *receive, const void *data, int64_t bytes)
{
    const struct combiner *combiner = receive->combiner;
    char *out = buffer_start(receive->buffer) + receive->moved;
    const char *other = (const char *)combiner->other + receive->moved;
    int64_t count = bytes >> floor_log2((uint64_t)combiner->element_bytes);
    if (combiner->incoming_is_left)
        combiner->kernel(out, data, other, count);
    else
        combiner->kernel(out, other, data, count);
}

/* Takes the message's next bytes, and drops those that the buffer has no room for. */
static void absorb(struct transfer *receive, const void *data, int64_t bytes)
{
    int64_t fitting = min64(bytes, buffer_bytes(receive->buffer) - receive->moved);
    if (fitting > 0 && receive->combiner)
        combine(receive, data, fitting);
    else if (fitting > 0)
        cursor_unpack(&receive->cursor, data, fitting);
    receive->moved += bytes;
}

/* Small loads would fetch one line after another. Longer messages hide that in their pipeline. */
static void prefetch_if_scattered(const struct transfer *receive, const char *data, int64_t bytes)
{
    if (receive->cursor.layout && receive->bytes <= LONGEST_PREFETCHED_MESSAGE)
        for (int64_t line = 0; line < bytes; line += CACHE_LINE)
            __builtin_prefetch(data + line);
}

__attribute__((noinline)) static void absorb_overflow(struct transfer *receive, struct peer *peer,
                                                      struct piece parcel)
{
    if (receive)
        absorb(receive, overflow_read(peer, &parcel), parcel.bytes);
    piece_release(peer, peer_self(), &parcel);
}

/* With no receive, drops the piece. */
static void absorb_piece(struct transfer *receive, struct peer *peer, const struct piece *piece)
{
    if (unlikely(piece_is_overflow(piece))) {
        absorb_overflow(receive, peer, *piece);
        return;
    }
    const void *data = segment_at(peer->segment, piece->data);
    prefetch_for_writing(pool_counter_of(data, piece));
    if (receive) {
        prefetch_if_scattered(receive, data, piece->bytes);
        absorb(receive, data, piece->bytes);
    }
    pool_return(data, piece);
}

void receive_finish_if_whole(struct transfer *receive)
{
    if (receive->moved < receive->bytes)
        return;
    if (receive->peer->continued_receive == receive)
        receive->peer->continued_receive = NULL;
    finish(receive);
}

/* Where the sender can write the message for us, or 0. */
static shm_offset direct_target(const struct transfer *receive)
{
    if (receive->combiner || !buffer_is_dense(receive->buffer) || receive->peer == peer_self() ||
        receive->bytes > buffer_bytes(receive->buffer))
        return 0;
    return segment_offset_of(&runtime.segment, buffer_start(receive->buffer),
                             (size_t)receive->bytes);
}

static void copy_directly(struct transfer *receive, struct ticket *ticket)
{
    receive->ticket = ticket;
    shm_offset target = direct_target(receive);
    if (target) {
        direct_start(receive, target);
        return;
    }
    absorb(receive, segment_at(receive->peer->segment, ticket->source), receive->bytes);
    outbox_reply(receive->peer, PACKET_FINISHED, ticket->send, 0);
}

/* Tells a sender that waits for the match. Its ticket must have been claimed. */
static void answer(struct transfer *receive, const struct offer *offer)
{
    if (!offer->ticket)
        return;
    struct ticket *ticket = ticket_of(receive->peer, offer);
    /* Under `ulimit -v` we may be unable to map the data. The pipeline needs no mapping of it. */
    if (ticket->source && segment_try_at(receive->peer->segment, ticket->source))
        copy_directly(receive, ticket);
    else
        outbox_reply(receive->peer, PACKET_MATCHED, ticket->send, token_of(receive));
}

static bool claim(struct peer *peer, const struct offer *offer)
{
    return !offer->ticket || ticket_claim(ticket_of(peer, offer), offer->serial);
}

static ALWAYS_INLINE void deliver_whole(struct transfer *receive, struct peer *peer,
                                        const struct short_packet *packet, int64_t bytes)
{
    begin(receive, peer, packet->envelope, bytes);
    if (likely(!receive->cursor.layout && !receive->combiner &&
               bytes <= buffer_bytes(receive->buffer)))
        copy_bytes(buffer_start(receive->buffer), packet->data, (size_t)bytes);
    else
        absorb(receive, packet->data, bytes);
    finish(receive);
}

/* With `note_bytes`, an unexpected message keeps that much more of the packet. */
static ALWAYS_INLINE void accept_short(struct peer *peer, const struct short_packet *packet,
                                       int64_t note_bytes)
{
    int64_t bytes = packet->record.bytes - (int64_t)sizeof *packet - note_bytes;
    struct transfer *receive = posted_find(packet->envelope);
    if (receive) {
        posted_remove(receive);
        deliver_whole(receive, peer, packet, bytes);
        return;
    }
    struct arrival *arrival = unexpected_add(peer, packet->envelope, bytes + note_bytes);
    arrival->form = ARRIVAL_SHORT | (note_bytes ? ARRIVAL_NOTED : 0);
    arrival->offer = (struct offer){.bytes = bytes};
    copy_bytes(arrival->data, packet->data, (size_t)(bytes + note_bytes));
}

void receive_on_short(struct peer *peer, const struct short_packet *packet)
{
    accept_short(peer, packet, 0);
}

static void hold_piece(struct arrival *arrival, const struct piece *piece)
{
    struct held_piece *held = allocate(sizeof *held);
    *held = (struct held_piece){.piece = *piece};
    *arrival->pieces_end = held;
    arrival->pieces_end = &held->next;
}

/* Hands a piece to whatever the peer's latest PACKET_START became. */
static void continue_message(struct peer *peer, const struct piece *piece)
{
    if (piece->bytes > 0 && peer->continued_arrival)
        hold_piece(peer->continued_arrival, piece);
    else if (piece->bytes > 0)
        absorb_piece(peer->continued_receive, peer, piece);
    if (peer->continued_receive)
        receive_finish_if_whole(peer->continued_receive);
}

static ALWAYS_INLINE void accept_start(struct peer *peer, const struct start_packet *packet,
                                       int64_t note_bytes)
{
    struct transfer *receive = posted_find(packet->envelope);
    peer->continued_receive = NULL;
    peer->continued_arrival = NULL;
    if (!receive) {
        peer->continued_arrival = unexpected_add(peer, packet->envelope, note_bytes);
        peer->continued_arrival->form = note_bytes ? ARRIVAL_NOTED : ARRIVAL_IN_PIECES;
        memcpy(peer->continued_arrival->data, packet + 1, (size_t)note_bytes);
        peer->continued_arrival->offer = packet->offer;
    } else if (claim(peer, &packet->offer)) {
        posted_remove(receive);
        begin(receive, peer, packet->envelope, packet->offer.bytes);
        answer(receive, &packet->offer);
        peer->continued_receive = receive;
    }
    continue_message(peer, &packet->piece);
}

void receive_on_start(struct peer *peer, const struct start_packet *packet)
{
    accept_start(peer, packet, 0);
}

void receive_on_noted(struct peer *peer, const struct ring_record *record)
{
    struct note note;
    memcpy(&note, (const char *)record + record->bytes - sizeof note, sizeof note);
    /* Both kinds of packet start with the envelope. */
    struct transfer *receive = posted_find(((const struct short_packet *)record)->envelope);
    if (receive)
        ANNOUNCE(note_matched, receive, &note);
    if (note.is_short)
        accept_short(peer, (const struct short_packet *)record, sizeof note);
    else
        accept_start(peer, (const struct start_packet *)record, sizeof note);
}

bool arrival_read_note(const struct arrival *arrival, struct note *note)
{
    int64_t offset = arrival->form & ARRIVAL_SHORT ? arrival->offer.bytes : 0;
    if (arrival->form & ARRIVAL_NOTED)
        memcpy(note, arrival->data + offset, sizeof *note);
    return arrival->form & ARRIVAL_NOTED;
}

void receive_on_piece(struct peer *peer, const struct piece_packet *packet)
{
    struct transfer *receive = transfer_of(packet->receive);
    if (!receive) {
        continue_message(peer, &packet->piece);
        return;
    }
    absorb_piece(receive, peer, &packet->piece);
    receive_finish_if_whole(receive);
}

/* Gives the arrival's pieces, those still on their way too, to `receive`, or drops them. */
static void dissolve(struct arrival *arrival, struct transfer *receive)
{
    struct peer *peer = arrival->peer;
    if (peer->continued_arrival == arrival) {
        peer->continued_arrival = NULL;
        peer->continued_receive = receive;
    }
    while (arrival->pieces) {
        struct held_piece *held = arrival->pieces;
        arrival->pieces = held->next;
        absorb_piece(receive, peer, &held->piece);
        free(held);
    }
    free(arrival);
    peer_release(peer);
}

bool arrival_is_cancelled(const struct arrival *arrival)
{
    const struct offer *offer = &arrival->offer;
    return offer->ticket && atomic_load(&ticket_of(arrival->peer, offer)->serial) != offer->serial;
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
        if (claim(arrival->peer, &arrival->offer))
            break;
        dissolve(arrival, NULL);
    }
    return arrival;
}

void receive_start_on(struct transfer *receive, struct arrival *arrival)
{
    begin(receive, arrival->peer, arrival->nodes[0].key, arrival->offer.bytes);
    if (arrival->form & ARRIVAL_SHORT)
        absorb(receive, arrival->data, arrival->offer.bytes);
    answer(receive, &arrival->offer);
    dissolve(arrival, receive);
    receive_finish_if_whole(receive);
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
