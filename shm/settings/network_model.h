/* The cluster that RINGMPI_NETWORK describes. docs/cluster.md gives the model. */
#pragma once

#include "shm/base/base.h"

struct wire {
    int64_t latency;  /* in nanoseconds, at least 1 */
    int64_t overhead; /* that a message costs the rank at each end */
    double bandwidth; /* in bytes a second */
};

struct network_model {
    struct wire between_nodes, within_node;
    double cpu_speed; /* beside this machine's */
    bool counts_computing;
};

/* Returns NULL, or an allocated message that names the mistake and gives an example. */
char *network_model_parse(struct network_model *model, const char *text);
