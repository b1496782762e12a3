/* Claims the local buffers of one-sided calls, until a request or the window completes them. */
#pragma once

#include "lib/check/visit.h"

void rma_buffers_enter(const struct visit *visit);
void rma_buffers_leave(const struct visit *visit);

/* For any request that is complete. */
void rma_buffers_release_request(uint32_t request, const struct site *completer);
