/* A call whose buffer lies in a window loads or stores that memory.
 *
 * It does so at some time before it is complete. One such time is taken: the start for what it
 * reads, and the end for what it receives. */
#pragma once

#include "dtype/dtype.h"
#include "lib/object/call.h"
#include "shm/segment.h"

bool buffer_is_in_window(struct buffer buffer);

/* Records an access to the first `bytes` of the buffer's data. */
void buffer_record(struct buffer buffer, int64_t bytes, shm_offset site, bool writes);

/* For all but messages: before the call gives its order, and after it has learned the others'. */
void buffers_enter(struct call *call);
void buffers_leave(struct call *call);
