/* Turns the settings into what a communicator picks its algorithms by. */
#pragma once

#include "coll/choice/policy.h"
#include "lib/comm/comm.h"

struct selection {
    const struct policy *policy; /* lives as long as the process */
    enum cores cores;
    uint16_t *domains;  /* allocated; see `struct schedule` */
    bool is_on_network; /* a simulated one, where each rank has a core and there is no board */
};

const struct policy *selection_policy(const struct comm *comm);

/* The settings are fixed once MPI has started. */
struct selection selection_for(const struct comm *comm);

/* Call once, when the process has joined its job. */
void selection_read_policy(void);
