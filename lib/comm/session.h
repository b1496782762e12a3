/* Sessions: independent users of MPI within one process. */
#pragma once

#include "lib/object/impl.h"
#include "shm/base/list.h"

struct session {
    struct object object;
    int thread_level;
    int64_t comm_count;              /* that exist, if only because an operation refers to them */
    struct list open_comms;          /* that the user has not freed, oldest first */
    struct send_buffer *send_buffer; /* owned by lib/p2p; or NULL */
};
