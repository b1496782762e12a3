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
    PACKET_SHORT,       /* a whole message */
    PACKET_SHORT_OFFER, /* the same with an offer before its data, for a synchronous send */
    PACKET_START,       /* an offer, perhaps with the first piece of its data */
    PACKET_PIECE,       /* more data */
    PACKET_MATCHED,     /* to a sender */
    PACKET_READ,        /* to a sender: the receiver is done with its buffer */
    PACKET_WRITTEN,     /* to a receiver: the sender is done with its buffer */
    PACKET_CANCEL,      /* to a receiver: a message with this envelope was cancelled */
    PACKET_MOVE,        /* later packets are in another ring */
    PACKET_NOTED = 16,  /* added to one of the first three that ends with a note */
};

/* Names a transfer to the process that owns it, and means nothing to the other. */
typedef uint64_t transfer_token;

struct short_packet {
    struct ring_record record;
    struct envelope envelope;
    char data[];
};

struct offer {
    int64_t bytes;
    shm_offset rendezvous; /* or 0 if all the data follows at once */
    union {
        uint64_t serial;     /* of the rendezvous */
        transfer_token send; /* without one: who waits for the match, if anyone */
    };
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
    int64_t position;
    struct piece piece;
};

/* Where a dense buffer is, in its owner's segment and address space. Either may be 0 for none. */
struct remote_buffer {
    shm_offset offset;
    uint64_t address;
};

struct reply_body {
    transfer_token to;
    union {
        struct { /* PACKET_MATCHED */
            transfer_token receive;
            struct remote_buffer target;
            bool is_direct;       /* the receiver wants no pieces */
            int32_t reading_cost; /* see struct contest */
        };
        struct { /* PACKET_READ and PACKET_WRITTEN */
            int64_t bytes, refused_bytes, nanoseconds;
        };
    };
};

struct reply_packet {
    struct ring_record record;
    struct reply_body reply;
};

/* What observers send along with a message. Offsets are in the sender's segment. */
struct note {
    uint32_t thread;
    uint32_t stamp; /* of the sender's vector clock */
    shm_offset site;
    int64_t sent_at;
    int64_t horizon; /* with which --check finds races */
    uint64_t signature;
    shm_offset type_name;
    int64_t type_bytes;
    union {                   /* The smallest ring has room for no more. */
        uint64_t delay_order; /* of its events in lib/network; 0 if the message is not delayed */
        shm_offset postmark;  /* see lib/explore/postmark.h */
    };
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
