/* The thread that serves the mailbox while its process is outside MPI. It sleeps until an origin
 * rings for it, takes no signal and never touches the library's lock. */
#pragma once

#include "lib/rma/conduit.h"

/* `serve` returns whether it found work. Does nothing if the thread runs already. */
int helper_start(struct mailbox *mailbox, bool (*serve)(void));
void helper_stop(void);
