/* A single copy, straight between the buffers of two processes.
 *
 * A buffer in a segment is simply mapped. The kernel copies any other, which it may refuse to do,
 * and which costs more than two copies unless the caches happen to favour it. */
#pragma once

#include "lib/p2p/transfer.h"

/* How others find a buffer of this process. They cannot if it is scattered. */
struct remote_buffer direct_expose(const struct peer *reader, struct buffer buffer);

/* Where the other side's buffer is in this process, or NULL if only the kernel can reach it. */
char *direct_map(const struct transfer *transfer);

/* Whether it can be reached either way, as far as is known. */
bool direct_can_reach(const struct transfer *transfer);

/* A process works from the same end whichever way the data goes, so that buffers which pass back
 * and forth stay, half and half, in the two caches. */
static inline bool direct_works_from_back(const struct peer *other)
{
    return peer_identity(peer_self()) > peer_identity(other);
}

int64_t direct_chunk_bytes(const struct transfer *transfer);

/* Whether the kernel may copy to and from this process. A memory checker would not see that. */
bool direct_admits_kernel(void);

/* Has the kernel write or read a peer's private memory. False if it refuses. */
bool direct_copy_private(struct peer *peer, bool writes, void *here, uintptr_t there, size_t bytes);

/* The same for a portion of the other side's buffer. */
bool direct_ask_kernel(struct transfer *transfer, bool writes, void *here, struct portion portion);

/* Whether a send from private memory should ask for the kernel's copy. Tell the outcome of each
 * that could have. */
bool direct_pays(const struct transfer *send);
void direct_note_cost(const struct transfer *send);

/* The receiver times the pieces that it reads, and tells senders what they cost it of late. */
void direct_note_reading(const struct transfer *receive, int64_t bytes, int64_t nanoseconds);
int32_t direct_reading_cost(const struct transfer *receive);
