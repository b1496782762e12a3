/* The space that buffered sends draw on.
 *
 * An attached buffer is only an allowance. Messages wait in memory of the library's own, so the
 * allowance never fragments, and a message that fits the ring is not copied twice. */
#pragma once

#include "lib/comm/comm.h"
#include "lib/p2p/request.h"

#include "dtype/dtype.h"

/* `slot` is where a communicator, a session or the process keeps its buffer, or NULL. */
int send_buffer_attach(struct send_buffer **slot, void *address, int64_t bytes);

/* Waits for the buffer's messages, if there is one, and frees it. The outputs may be NULL. */
int send_buffer_detach(struct send_buffer **slot, void **address, int64_t *bytes);

/* A request that completes when the messages now in the buffer, which may be NULL, have left. */
int send_buffer_flush(struct send_buffer *space, struct object *subject, struct request **request);

/* `space` may be NULL, which is an error. */
int send_buffer_send(struct send_buffer *space, struct comm *comm, int dest, int tag,
                     struct buffer buffer);

/* Ends what MPI_Buffer_attach began, if anything. */
void send_buffer_detach_from_process(void);
