/* The shared structures through which an origin reaches a target's private memory.
 *
 * A process with such memory has one mailbox. Each origin hooks a conduit onto it: a ring of orders
 * and a ring of replies, both in the target's segment. Orders are carried out in turn, each holds
 * at most a few KiB of an operation, and each is answered by one reply or by none. */
#pragma once

#include "lib/rma/access.h"
#include "shm/doorbell.h"
#include "shm/ring.h"

struct mailbox {
    alignas(LINE_PAIR) _Atomic shm_offset new_conduits; /* a stack that origins push on */
    _Atomic bool owner_is_away;                         /* the helper served last; only a hint */
    alignas(LINE_PAIR) struct doorbell helper_bell;
};

/* The two rings follow it. */
struct conduit {
    alignas(LINE_PAIR) shm_offset next_new;
    int32_t lane; /* on which the origin sends to the target */
    uint32_t cell_count;

    /* Only the target uses these. They are here so that its helper thread need not allocate. */
    struct conduit *next;
    shm_offset self;
    struct doorbell *origin_bell;
    struct ring_reader orders;
    struct ring_writer replies;
    struct handover handover; /* of replies */
};

static inline size_t conduit_bytes(uint32_t cell_count)
{
    return sizeof(struct conduit) + 2 * ring_footprint(cell_count);
}

static inline struct ring *conduit_order_ring(struct conduit *conduit)
{
    return (struct ring *)(conduit + 1);
}

static inline struct ring *conduit_reply_ring(struct conduit *conduit)
{
    return (struct ring *)((char *)(conduit + 1) + ring_footprint(conduit->cell_count));
}

enum order_kind {
    ORDER_DENSE,     /* the operand follows */
    ORDER_SCATTERED, /* a struct scattering follows, and then the operand */
    ORDER_FREE,      /* `base` and `bytes` name a block of the segment that has served */
    ORDER_CLOSE,     /* the last one */
};

/* An operation on one or two numbers fits a cache line with its operand. */
struct order {
    struct ring_record record;
    struct action action;
    uint64_t base; /* an address of the target's */
    int64_t bytes;
    shm_offset control;
    uint64_t destination; /* for the reply to carry back */
    char data[];
};

struct scattering {
    shm_offset layout;
    int64_t position;
};

struct reply {
    struct ring_record record;
    /* An address of the origin's, or with DESTINATION_IS_CURSOR that of a cursor to unpack with. */
    uint64_t destination;
    char data[];
};

#define DESTINATION_IS_CURSOR ((uint64_t)1 << 63)
