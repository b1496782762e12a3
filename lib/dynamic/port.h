/* Ports. Each is a listening socket with a random name, which only the same user can reach. */
#pragma once

#include "lib/object/impl.h"

#define PORT_PREFIX "ringmpi-port-"

enum { PORT_NAME_BYTES = sizeof PORT_PREFIX + 16 };

/* These wait for the other side, and give a socket to it, which the caller closes. When
 * the time runs out, the first succeeds and leaves *connection as it was. */
int port_accept(const char *name, int milliseconds, int *connection);
int port_connect(const char *name, int milliseconds, int *connection);

/* For a forked child. */
void ports_leave_to_parent(void);
