/* The claims of one operation, and their comparison with those of the others. */
#pragma once

#include "lib/check/claim.h"
#include "lib/check/operands.h"

struct claims {
    int count;
    struct buffer_claim *items[MAX_OPERANDS];
};

/* The buffers of a successful call. Fails the job if one that is written overlaps itself. */
struct claims claims_of_call(const struct visit *visit);
struct claims claims_of_operands(const struct operands *operands, const struct site *site);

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
