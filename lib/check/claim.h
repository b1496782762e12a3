/* A claim is memory that MPI is using. Until the operation is complete, no other may write it or
 * read what it writes, and the program must leave it alone. */
#pragma once

#include "dtype/dtype.h"
#include "shm/base/list.h"
#include "shm/job/site.h"

struct buffer_claim {
    struct list link;       /* among the pending claims */
    struct list watch_link; /* among the watched ones */
    const struct site *site;
    const struct site *lost_at; /* where the program gave the memory up, or NULL */
    const char *name;           /* of the parameter */
    bool is_written, is_pending, is_frozen, is_watched;
    bool is_window;       /* the program may use the memory, and only has to keep it */
    uint64_t fingerprint; /* of frozen memory */
    struct run frame;     /* from the stack pointer of the function that owns the memory, if any */
    struct run *runs;     /* in order, and apart */
    int64_t run_count, capacity;
};

static inline int64_t run_end(struct run run)
{
    return run.offset + run.bytes;
}
