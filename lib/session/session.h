/* Sessions: independent users of MPI within one process. */
#pragma once

#include "lib/api/impl.h"

struct session {
    struct object object;
    int thread_level;
    int64_t comm_count;              /* that exist, if only because an operation refers to them */
    struct send_buffer *send_buffer; /* owned by lib/p2p/buffered.c; or NULL */
};
