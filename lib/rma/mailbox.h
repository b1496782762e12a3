/* The target's side of the queue pairs. Every poll inside MPI carries out their commands, and so
 * does a progress thread when an origin calls it. That thread takes no signal, never touches the
 * library's lock, and sleeps from the first window on private memory until MPI ends. */
#pragma once

#include "shm/segment.h"

/* The mailbox is served while any window holds it. */
int mailbox_acquire(shm_offset *offset);
void mailbox_release(void);

void mailbox_stop_serving(void);
