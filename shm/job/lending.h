/* How a process gets a segment that it did not inherit: the segment's creator listens on a socket
 * named after the job, and sends the descriptor to each client. No process id is involved, so the
 * two may be in different PID namespaces. */
#pragma once

#include "shm/job/job.h"

/* Returns a listener, or -1 with errno set. Answer each client with socket_send_descriptor(). */
int lending_listen(uint64_t job_id);

/* Maps the job's segment. Returns NULL with errno set. */
struct job *lending_borrow(struct segment *segment, uint64_t job_id);
