/* Joins the job that mpiexec started, or makes a world of one. */
#include "lib/runtime/runtime.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct job *join_launched_job(const char *description, int *rank)
{
    int launcher;
    int fd;
    uint64_t id;
    errno = EINVAL;
    if (sscanf(description, "%d:%d:%" SCNx64 ":%d", &launcher, &fd, &id, rank) != 4)
        return NULL;
    if (!job_is_behind(fd, id))
        return job_open(&runtime.segment, launcher, fd, id);
    return segment_adopt(&runtime.segment, fd) ? job_of(&runtime.segment) : NULL;
}

int runtime_attach(void)
{
    const char *description = getenv(JOB_VARIABLE);
    struct job *job = description ? join_launched_job(description, &runtime.rank)
                                  : job_create(&runtime.segment, 1);
    if (!job)
        return fail(MPI_ERR_OTHER, "cannot map the job's shared memory: %s", strerror(errno));
    runtime.job = job;
    runtime.size = job->size;
    runtime.process = &job->processes[runtime.rank];
    runtime.process->segment_fd = runtime.segment.fd;
    atomic_store(&runtime.process->pid, getpid());
    return MPI_SUCCESS;
}
