/* A single copy between two buffers in shared memory, which both processes work on.
 *
 * The receiver asks for help (PACKET_HELP), and both claim chunks from a counter in the ticket.
 * The sender reports if it copied any (PACKET_HELPED), and the receiver releases the sender once
 * it reads no more (PACKET_FINISHED). */
#pragma once

#include "lib/p2p/transfer.h"

/* For a matched receive that has its ticket, and whose buffer is at `target` in our segment.
 * Adds to receive->moved, now or in later polls. */
void direct_start(struct transfer *receive, shm_offset target);

void direct_on_help(const struct reply_packet *packet);
void direct_on_helped(const struct reply_packet *packet);
