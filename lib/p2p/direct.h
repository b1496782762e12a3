/* A single copy between two buffers in shared memory, which both processes work on. */
#pragma once

#include "lib/p2p/ticket.h"

/* Copies chunks until none is unclaimed, and returns how many bytes this side copied. */
int64_t direct_copy_share(struct ticket *ticket, char *target, const char *source,
                          const struct peer *other);
