#include "lib/p2p/ticket.h"

/* Each batch is twice as large as the one before. None is ever freed, because the envelope of a
 * cancelled send may still lead to it, but the large ones give their pages back. */
enum { FIRST_BATCH_BYTES = 2 * KIB, KEPT_BATCHES = 7, MOST_BATCHES = 40 };

_Static_assert(FIRST_BATCH_BYTES % sizeof(struct ticket) == 0, "tickets fill a batch");

static shm_offset batches[MOST_BATCHES];
static int batches_in_use;
static struct span unused; /* of the last batch in use */
static shm_offset first_free;
static int64_t live_count;
static uint64_t last_serial;

static size_t batch_bytes(int batch)
{
    return (size_t)FIRST_BATCH_BYTES << batch;
}

static void add_ticket(void)
{
    if (unused.start == unused.end) {
        int batch = batches_in_use++;
        if (!batches[batch])
            batches[batch] = heap_allocate(&runtime.segment, batch_bytes(batch));
        unused = (struct span){batches[batch], batches[batch] + batch_bytes(batch)};
    }
    struct ticket *ticket = segment_at(&runtime.segment, unused.start);
    ticket->self = unused.start;
    ticket->next_free = 0;
    first_free = unused.start;
    unused.start += sizeof *ticket;
}

static void start_afresh(void)
{
    for (int batch = KEPT_BATCHES; batch < batches_in_use; batch++)
        heap_forget(&runtime.segment, batches[batch], batch_bytes(batch));
    batches_in_use = 0;
    unused = (struct span){0};
    first_free = 0;
}

struct ticket *ticket_create(transfer_token send, shm_offset source)
{
    if (!first_free)
        add_ticket();
    live_count++;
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
    if (--live_count == 0 && unlikely(batches_in_use > KEPT_BATCHES))
        start_afresh();
}
