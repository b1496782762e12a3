/* The target's side of conduit.h. Its orders are carried out by every poll inside MPI, and by a
 * helper thread when an origin gets tired of waiting for that. */
#pragma once

#include "shm/segment.h"

/* The mailbox is served while any window holds it. */
int mailbox_acquire(shm_offset *offset);
void mailbox_release(void);

void mailbox_stop_serving(void);
