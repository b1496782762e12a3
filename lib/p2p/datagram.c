#include "lib/p2p/datagram.h"

#include "lib/p2p/backlog.h"

struct datagram {
    shm_offset link;   /* to the earlier datagram, until the receiver turns it round */
    uint32_t distance; /* as in a piece */
    int32_t sender;
    struct ring_record packet;
};

static struct piece reserved;

static struct datagram *datagram_at(shm_offset offset)
{
    return segment_at(&runtime.segment, offset);
}

static uint32_t datagram_bytes(size_t packet_bytes)
{
    return (uint32_t)(offsetof(struct datagram, packet) + packet_bytes);
}

void *datagram_reserve(const struct peer *receiver, size_t bytes)
{
    uint32_t whole = datagram_bytes(bytes);
    struct datagram *datagram = pool_make_room(&transport.datagrams, whole, true)
                                    ? pool_take(&transport.datagrams, whole, &reserved)
                                    : overflow_create(receiver, whole, &reserved);
    return &datagram->packet;
}

void datagram_post(const struct peer *receiver, enum packet_kind kind, size_t bytes)
{
    struct datagram *datagram = datagram_at(reserved.data);
    datagram->distance = reserved.distance;
    datagram->sender = runtime.rank;
    datagram->packet.bytes = (uint16_t)bytes;
    datagram->packet.kind = (uint16_t)kind;
    memcheck_mark_set(datagram, reserved.bytes);
    entrance_post(&receiver->process->entrance, reserved.data, &datagram->link);
    doorbell_ring(&receiver->process->bell);
}

static shm_offset take_oldest_first(void)
{
    shm_offset later = 0;
    for (shm_offset offset = entrance_take(&runtime.process->entrance.newest_datagram); offset;) {
        struct datagram *datagram = datagram_at(offset);
        shm_offset earlier = datagram->link;
        datagram->link = later;
        later = offset;
        offset = earlier;
    }
    return later;
}

void datagrams_read(void (*deliver)(struct peer *sender, const struct ring_record *packet))
{
    for (shm_offset offset = take_oldest_first(); offset;) {
        const struct datagram *datagram = datagram_at(offset);
        struct peer *sender = &world_peers[datagram->sender];
        struct piece piece = {offset, datagram_bytes(datagram->packet.bytes), datagram->distance};
        deliver(sender, &datagram->packet);
        offset = datagram->link;
        piece_release(sender, peer_self(), &piece);
    }
}
