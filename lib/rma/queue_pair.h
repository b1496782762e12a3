/* The shared structures through which an origin reaches a target's private memory.
 *
 * A process with such memory has one mailbox. Each origin hooks a queue pair onto it: a ring of
 * commands and a ring of replies, both in the target's segment. Commands are carried out in turn,
 * each holds at most a few KiB of an operation, and each is answered by one reply or by none. */
#pragma once

#include "lib/rma/access.h"
#include "shm/ring.h"

struct mailbox {
    alignas(LINE_PAIR) _Atomic shm_offset new_pairs; /* a stack that origins push on */
    _Atomic bool owner_is_away;                      /* it has not polled since its thread served */
    bool admits_kernel;
    alignas(LINE_PAIR) _Atomic bool needs_thread;
    struct doorbell thread_bell;
};

/* The two rings follow it. */
struct queue_pair {
    alignas(LINE_PAIR) shm_offset next_new;
    int32_t lane; /* on which the origin sends to the target */
    uint32_t cell_count;

    /* Only the target uses these. They are here so that its progress thread need not allocate. */
    struct queue_pair *next;
    struct doorbell *origin_bell;
    struct ring_reader commands;
    struct ring_writer replies;
    struct handover handover; /* of replies */
};

enum pair_ring { COMMAND_RING, REPLY_RING };

static inline size_t queue_pair_bytes(uint32_t cell_count)
{
    return sizeof(struct queue_pair) + 2 * ring_footprint(cell_count);
}

static inline struct ring *queue_pair_ring(struct queue_pair *pair, enum pair_ring which)
{
    return (struct ring *)((char *)(pair + 1) + which * ring_footprint(pair->cell_count));
}

/* Has the progress thread serve all commands so far, as far as their replies have room. */
static inline void mailbox_call_thread(struct mailbox *mailbox)
{
    /* Pairs with the exchange in is_called(). */
    atomic_store(&mailbox->needs_thread, true);
    doorbell_ring(&mailbox->thread_bell);
}

enum command_kind {
    COMMAND_DENSE,     /* the operand follows */
    COMMAND_SCATTERED, /* a struct scattering follows, and then the operand */
    COMMAND_CLOSE,     /* the last one */
};

/* An operation on one or two numbers fits a cache line with its operand. */
struct command {
    struct ring_record record;
    struct action action;
    uint8_t stripes;
    uint64_t base; /* an address of the target's */
    int64_t bytes;
    shm_offset control;
    uint64_t destination; /* for the reply to carry back */
    char data[];
};

struct scattering {
    shm_offset layout; /* a copy, which the target frees after the last piece */
    int64_t position;
    bool is_last;
};

struct reply {
    struct ring_record record;
    /* An address of the origin's, or with DESTINATION_IS_CURSOR that of a cursor to unpack with. */
    uint64_t destination;
    char data[];
};

#define DESTINATION_IS_CURSOR ((uint64_t)1 << 63)
