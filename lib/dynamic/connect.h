/* What connecting, accepting and spawning share. */
#pragma once

#include "lib/comm/comm.h"

/* Fails unless `comm` is an intracommunicator with the rank `root`. */
int check_rooted(const struct comm *comm, int root);

/* Collective. The root brings a socket to the other side's root, which this closes, or else the
 * `error` that all are to return. Publishes the result. */
int connect_at_root(struct comm *comm, int root, int error, int connection, int error_class,
                    struct comm **intercomm);
