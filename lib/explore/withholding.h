/* Standard sends wait for their receives, and collectives for all members, until they are released.
 */
#pragma once

#include "lib/explore/operation.h"

void withholding_start(void);

/* Holds a collective, or a wait for nonblocking ones. */
void withholding_enter(const struct call *call);
void withholding_leave(const struct call *call, bool has_succeeded);

/* For the call that this thread is in. */
bool withholding_can_release(void);
void withholding_release(void);

/* Whether an active request may be reported complete: as it is, or once it is released. */
bool withholding_request_is_ready(MPI_Request handle);
bool withholding_can_release_request(MPI_Request handle);
void withholding_release_request(MPI_Request handle);
