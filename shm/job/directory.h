/* The job directory: how a user's running jobs are found, with no daemon and no file.
 *
 * Each world listens on an abstract Unix socket whose name says where its segment is. The kernel
 * lists the names, drops them when their owner ends, and tells each side who the other is. */
#pragma once

#include "shm/job/job.h"

/* With a user id. The name of a world goes on with "FD/ID", in decimal and in hex. */
#define DIRECTORY_FOLDER "job/%u/"

/* The launcher, and its descriptor of the job's segment. */
struct job_address {
    int pid, fd;
    uint64_t id;
};

/* Returns a listener for socket_accept(), or -1 with errno set. */
int directory_publish(struct segment *segment);

/* Connects to the job's launcher. Returns a blocking socket, or -1 with errno set. */
int directory_connect(const struct job *job);

/* A process that did not inherit a segment gets its descriptor from a socket named after the job.
 * No process id is involved, so the two sides may be in different PID namespaces. The first returns
 * a listener, whose clients get socket_send_descriptor(). They fail with -1 or NULL, and errno. */
int directory_offer_segment(uint64_t job_id);
struct job *directory_fetch_segment(struct segment *segment, uint64_t job_id);
