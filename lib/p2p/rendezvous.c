#include "lib/p2p/rendezvous.h"

/* Each batch is twice as large as the one before. None is ever freed, because the envelope of a
 * cancelled send may still lead to it, but the large ones give their pages back. */
enum { FIRST_BATCH_BYTES = 2 * KIB, KEPT_BATCHES = 7, MOST_BATCHES = 40 };

_Static_assert(FIRST_BATCH_BYTES % sizeof(struct rendezvous) == 0, "they fill a batch");

static shm_offset batches[MOST_BATCHES];
static int batches_in_use;
static struct span unused; /* of the last batch in use */
static shm_offset first_free;
static int64_t live_count;
static uint64_t next_serial = 1;

static size_t batch_bytes(int batch)
{
    return (size_t)FIRST_BATCH_BYTES << batch;
}

static shm_offset take_unused(void)
{
    if (unused.start == unused.end) {
        int batch = batches_in_use++;
        if (!batches[batch])
            batches[batch] = heap_allocate(&runtime.segment, batch_bytes(batch));
        unused = (struct span){batches[batch], batches[batch] + batch_bytes(batch)};
    }
    unused.start += sizeof(struct rendezvous);
    return unused.start - sizeof(struct rendezvous);
}

static void start_afresh(void)
{
    for (int batch = KEPT_BATCHES; batch < batches_in_use; batch++)
        heap_forget(&runtime.segment, batches[batch], batch_bytes(batch));
    batches_in_use = 0;
    unused = (struct span){0};
    first_free = 0;
}

void rendezvous_create(struct transfer *send, struct remote_buffer source)
{
    shm_offset self = first_free ? first_free : take_unused();
    struct rendezvous *rendezvous = segment_at(&runtime.segment, self);
    first_free = first_free ? rendezvous->next_free : 0;
    live_count++;
    rendezvous->self = self;
    send->rendezvous = rendezvous;
    send->serial = next_serial;
    next_serial += (uint64_t)round_up(send->bytes, LINE_PAIR) + 1;
    rendezvous->send = token_of(send);
    rendezvous->source = source;
    /* The packet that names the rendezvous publishes it. */
    atomic_store_explicit(&rendezvous->claims, send->serial, memory_order_relaxed);
    atomic_store_explicit(&rendezvous->serial, send->serial, memory_order_relaxed);
}

/* Claims are whole line pairs, so that the two sides never write to the same one. */
struct portion rendezvous_claim(struct transfer *transfer, int64_t most)
{
    struct share *share = &transfer->share;
    int64_t total = round_up(transfer->bytes, LINE_PAIR);
    int64_t bytes;
    /* This only deals out bytes. Packets order the copies. */
    uint64_t claims = atomic_load(&transfer->rendezvous->claims);
    do {
        uint64_t taken = claims - transfer->serial;
        bytes = taken < (uint64_t)total ? total - (int64_t)taken : 0;
        share->has_met = bytes <= round_up(most, LINE_PAIR);
        bytes = min64(bytes, round_up(most, LINE_PAIR));
    } while (bytes > 0 && !atomic_compare_exchange_weak(&transfer->rendezvous->claims, &claims,
                                                        claims + (uint64_t)bytes));
    int64_t start = share->is_from_back ? total - share->claimed - bytes : share->claimed;
    share->claimed += bytes;
    INVARIANT(share->claimed <= total);
    return (struct portion){start, max64(min64(bytes, transfer->bytes - start), 0)};
}

void rendezvous_free(struct rendezvous *rendezvous)
{
    rendezvous->next_free = first_free;
    first_free = rendezvous->self;
    if (--live_count == 0 && unlikely(batches_in_use > KEPT_BATCHES))
        start_afresh();
}
