/* A claim is the memory that an operation reads or writes. Until the operation is complete, no
 * other may write it or read what it writes, and the program must leave it alone. */
#pragma once

#include "dtype/dtype.h"
#include "lib/check/visit.h"
#include "shm/base/list.h"

enum { MAX_CLAIMS_OF_CALL = 3 };

struct buffer_claim {
    struct list link; /* among the pending claims */
    const struct site *site;
    const char *name; /* of the parameter */
    bool is_written, is_pending, is_frozen;
    uint64_t fingerprint; /* of frozen memory */
    struct run *runs;     /* in order, and apart */
    int64_t run_count, capacity;
};

struct claims {
    int count;
    struct buffer_claim *items[MAX_CLAIMS_OF_CALL];
};

/* The buffers of a successful call. Fails the job if one that is written overlaps itself. */
struct claims claims_of_call(const struct visit *visit);

/* Fails the job if the buffers of a call that has succeeded, and that leaves nothing pending,
 * conflict with each other or with pending claims. */
void claims_check_blocking(const struct visit *visit);

/* Checks the claims and makes them pending. Memory that is only read must not change from now
 * on, and with `is_filled`, the rest must not either. */
void claims_hold(const struct claims *claims, bool is_filled);

/* Ends the operation. Fails the job if frozen memory has changed. */
void claims_release(const struct claims *claims, const struct site *completer);

/* Ends the operation, if it is pending, with no questions asked. */
void claims_free(struct claims *claims);
