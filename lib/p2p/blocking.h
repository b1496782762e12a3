/* Transfers that end before their call returns. */
#pragma once

#include "lib/p2p/transfer.h"

void send_blocking(struct peer *peer, struct envelope envelope, struct buffer buffer,
                   bool synchronous);

/* `source` is the peer that the pattern names, or NULL for any. */
int receive_blocking(struct peer *source, struct envelope pattern, struct buffer buffer,
                     MPI_Status *status);
