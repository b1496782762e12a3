#include "lib/p2p/letter.h"

#include "lib/p2p/backlog.h"

struct letter {
    shm_offset link;   /* to the earlier letter, until the receiver turns it round */
    uint32_t distance; /* as in a piece */
    int32_t sender;
    struct ring_record packet;
};

static struct piece reserved;

static struct letter *letter_at(shm_offset offset)
{
    return segment_at(&runtime.segment, offset);
}

static uint32_t letter_bytes(size_t packet_bytes)
{
    return (uint32_t)(offsetof(struct letter, packet) + packet_bytes);
}

void *letter_reserve(const struct peer *receiver, size_t bytes)
{
    struct letter *letter = pool_take(&transport.letters, letter_bytes(bytes), true, &reserved);
    if (!letter)
        letter = parcel_create(receiver, letter_bytes(bytes), &reserved);
    return &letter->packet;
}

void letter_post(const struct peer *receiver, enum packet_kind kind, size_t bytes)
{
    struct letter *letter = letter_at(reserved.data);
    letter->distance = reserved.distance;
    letter->sender = runtime.rank;
    letter->packet.bytes = (uint16_t)bytes;
    letter->packet.kind = (uint16_t)kind;
    memcheck_mark_set(letter, reserved.bytes);
    entrance_post(&receiver->process->entrance, reserved.data, &letter->link);
    doorbell_ring(&receiver->process->bell);
}

static shm_offset take_oldest_first(void)
{
    shm_offset later = 0;
    for (shm_offset offset = entrance_take(&runtime.process->entrance.newest_letter); offset;) {
        struct letter *letter = letter_at(offset);
        shm_offset earlier = letter->link;
        letter->link = later;
        later = offset;
        offset = earlier;
    }
    return later;
}

void letters_read(void (*deliver)(struct peer *sender, const struct ring_record *packet))
{
    for (shm_offset offset = take_oldest_first(); offset;) {
        const struct letter *letter = letter_at(offset);
        struct peer *sender = &world_peers[letter->sender];
        struct piece piece = {offset, letter_bytes(letter->packet.bytes), letter->distance};
        deliver(sender, &letter->packet);
        offset = letter->link;
        piece_release(sender, peer_self(), &piece);
    }
}
