/* MPI_Waitany and MPI_Testany take, of several complete requests, the one that was ready first. */
#pragma once

#include "lib/object/call.h"

void first_request_listen(void);

/* For the start of such a call. */
void first_request_show(const struct call *call);
