/* A running world as mpips and the mpd commands show it, with process ids that hold for the user
 * who asks, whatever PID namespaces the job is in. */
#pragma once

#include "shm/directory.h"

struct listing {
    struct segment segment;
    struct job *job;
    int launcher;
    int number; /* the launcher's parent, which is the process that the user started */
};

/* Returns false if the world is gone. Otherwise close its segment afterwards. */
bool listing_open(struct listing *listing, const struct job_address *address);

/* These give 0 if there is none. The second is the process that mpiexec started, perhaps a script.
 */
int listing_rank_pid(const struct listing *listing, int rank);
int listing_started_pid(const struct listing *listing, int rank);
