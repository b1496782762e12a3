/* A running world as mpips and the mpd commands show it, with process ids that hold for the user
 * who asks, whatever PID namespaces the job is in. */
#pragma once

#include "shm/job/directory.h"

struct listing {
    struct segment segment;
    struct job *job;
    int size; /* 0 if the job table was overwritten */
    bool is_spawned;
    int64_t seconds; /* since it started */
    char command[JOB_COMMAND_BYTES];
    int launcher;
    int number; /* the launcher's parent, which is the process that the user started */
};

/* The worlds of this user's running jobs, in an allocated array, ordered by `pid`, which is
 * the kernel's word and holds in this PID namespace. Returns how many there are, or -1 with errno
 * set. */
int directory_list(struct job_address **worlds);

/* Returns false if the world is gone. Otherwise close its segment afterwards. */
bool listing_open(struct listing *listing, const struct job_address *address);

/* The part of listing_open() that follows the mapping of the segment. */
void listing_read(struct listing *listing);

/* These give 0 if there is none. The second is the process that mpiexec started, perhaps a script.
 */
int listing_rank_pid(const struct listing *listing, int rank);
int listing_started_pid(const struct listing *listing, int rank);
