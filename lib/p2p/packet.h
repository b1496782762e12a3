/* What travels through a ring. Nothing here depends on the ABI. */
#pragma once

#include "shm/pool.h"
#include "shm/ring.h"

struct envelope {
    uint64_t context;
    int32_t source; /* the sender's rank in the communicator */
    int32_t tag;
};

enum packet_kind {
    PACKET_SHORT,    /* a whole message */
    PACKET_START,    /* an envelope, perhaps with the first piece of its data */
    PACKET_PIECE,    /* more data */
    PACKET_MATCHED,  /* to a sender: send the rest */
    PACKET_HELP,     /* to a sender: join in the single copy that the ticket describes */
    PACKET_HELPED,   /* to a receiver: the sender's share of that copy is done */
    PACKET_FINISHED, /* to a sender: the receiver's share is done */
    PACKET_CANCEL,   /* to a receiver: a message with this envelope was cancelled */
    PACKET_NOTED,    /* a PACKET_SHORT or PACKET_START that ends with a note */
    PACKET_MOVE,     /* later packets are in another ring */
};

/* Names a transfer to the process that owns it, and means nothing to the other. */
typedef uint64_t transfer_token;

struct short_packet {
    struct ring_record record;
    struct envelope envelope;
    char data[];
};

/* `ticket` is 0 for an eager message, whose data all follows at once and which gets no reply. */
struct offer {
    int64_t bytes;
    shm_offset ticket;
    uint64_t serial;
};

struct start_packet {
    struct ring_record record;
    struct envelope envelope;
    struct offer offer;
    struct piece piece; /* may be empty */
};

struct piece_packet {
    struct ring_record record;
    transfer_token receive; /* 0 continues the latest PACKET_START */
    struct piece piece;
};

struct reply_packet {
    struct ring_record record;
    transfer_token send, receive;
};

/* What --check and --trace send along with a message. Offsets are in the sender's segment. */
struct note {
    bool is_short; /* which packet comes before it */
    uint32_t thread;
    shm_offset site;
    int64_t sent_at;
    int64_t horizon; /* with which --check finds races */
    uint64_t signature;
    shm_offset type_name;
    int64_t type_bytes;
};

struct move_packet {
    struct ring_record record;
    shm_offset ring;
};

/* Bits of a ring's `notes`. */
enum {
    NOTE_WATCHED = 1,   /* the reader polls this ring, so the writer need not mark it ready */
    NOTE_CONGESTED = 2, /* the reader holds too many unreceived messages */
};
