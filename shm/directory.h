/* The job directory: how a user's running jobs are found, with no daemon and no file.
 *
 * Each world listens on an abstract Unix socket whose name says where its segment is. The kernel
 * lists the names, drops them when their owner ends, and tells each side who the other is. */
#pragma once

#include "shm/job.h"

/* The arguments of job_open(). The job table has the rest: size, command and mpiexec's pid. */
struct job_address {
    int pid, fd;
    uint64_t id;
};

/* Returns a listener for socket_accept(), or -1 with errno set. */
int directory_publish(struct segment *segment);

/* Connects to the world whose publisher has its segment open as `fd`. Returns a blocking socket,
 * or -1 with errno set. */
int directory_connect(int fd, uint64_t id);

/* The worlds of this user's running jobs, in an allocated array, ordered by `pid`. The worlds of
 * one mpiexec share it. Returns how many there are, or -1 with errno set. */
int directory_list(struct job_address **worlds);
