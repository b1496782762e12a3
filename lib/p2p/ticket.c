#include "lib/p2p/ticket.h"

enum { TICKET_BATCH = 32 };

static shm_offset first_free;
static uint64_t last_serial;

static void add_tickets(void)
{
    shm_offset offset = heap_allocate(&runtime.segment, TICKET_BATCH * sizeof(struct ticket));
    for (int i = 0; i < TICKET_BATCH; i++, offset += sizeof(struct ticket)) {
        struct ticket *ticket = segment_at(&runtime.segment, offset);
        ticket->self = offset;
        ticket_free(ticket);
    }
}

struct ticket *ticket_create(transfer_token send, shm_offset source)
{
    if (!first_free)
        add_tickets();
    struct ticket *ticket = segment_at(&runtime.segment, first_free);
    first_free = ticket->next_free;
    ticket->send = send;
    ticket->source = source;
    /* The packet that names the ticket publishes it. */
    atomic_store_explicit(&ticket->serial, ++last_serial, memory_order_relaxed);
    return ticket;
}

void ticket_free(struct ticket *ticket)
{
    ticket->next_free = first_free;
    first_free = ticket->self;
}
