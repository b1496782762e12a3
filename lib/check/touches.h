/* Catches a checked program as it touches or gives up the memory of a claim. */
#pragma once

#include "lib/check/claim.h"

/* Both do nothing in a program that is not checked. The first runs in the call that hands the
 * memory to MPI. */
void touches_watch(struct buffer_claim *claim);
void touches_unwatch(struct buffer_claim *claim);

/* Fails the job if the current call frees memory of a watched claim. */
void touches_check_free(struct run memory, const struct site *site);
