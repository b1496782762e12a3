/* How two groups that may know nothing of each other come to share an intercommunicator. */
#pragma once

#include "lib/construct/life.h"

/* A way for the two leaders to talk. */
struct bridge {
    /* Sends `mine` while it receives `theirs`. Both sides know both sizes. */
    int (*swap)(struct bridge *bridge, const void *mine, size_t my_bytes, void *theirs,
                size_t their_bytes);
    int error_class; /* for a process on the other side that cannot be reached */
};

/* Gives every rank the leader's `error`, with its description. */
int comm_share_outcome(struct comm *comm, int leader, int error);

/* Collective over `local` and its counterpart. Only the leader uses the bridge's `swap`. The
 * result is not yet published. */
int comm_bridge(struct comm *local, int leader, struct bridge *bridge, struct comm **intercomm);
