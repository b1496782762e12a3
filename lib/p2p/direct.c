#include "lib/p2p/direct.h"

#include "shm/copy.h"

enum { CHUNKS_PER_COPY = 16, SMALLEST_CHUNK = 16 * KIB };

/* A process works from the same end whichever way the data goes, so that buffers which pass back
 * and forth stay, half and half, in the two caches. */
static bool works_from_front(const struct peer *other)
{
    if (other->segment != &runtime.segment)
        return runtime.job->id < job_of(other->segment)->id;
    return runtime.rank < other->rank;
}

int64_t direct_copy_share(struct ticket *ticket, char *target, const char *source,
                          const struct peer *other)
{
    int64_t bytes = ticket->bytes;
    int64_t chunk_bytes = round_up(max64(bytes / CHUNKS_PER_COPY, SMALLEST_CHUNK), LINE_PAIR);
    int64_t chunk_count = (bytes + chunk_bytes - 1) / chunk_bytes;
    bool from_front = works_from_front(other);

    int64_t copied = 0;
    for (int64_t taken = 0; atomic_fetch_add(&ticket->claimed_chunks, 1) < chunk_count; taken++) {
        int64_t start = (from_front ? taken : chunk_count - 1 - taken) * chunk_bytes;
        int64_t length = min64(chunk_bytes, bytes - start);
        copy_bytes(target + start, source + start, (size_t)length);
        copied += length;
    }
    return copied;
}
