/* Starts the ranks of one job, and ends them all when one fails. */
#include "shm/job.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void become_rank(struct segment *segment, int rank, char **command)
{
    struct job *job = job_of(segment);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    fcntl(segment->fd, F_SETFD, 0);
    setenv(JOB_VARIABLE,
           format_string("%d:%d:%" PRIx64 ":%d", job->launcher_pid, segment->fd, job->id, rank), 1);
    execvp(command[0], command);
    die("cannot run %s: %s", command[0], strerror(errno));
}

int main(int argc, char **argv)
{
    int size = argc > 3 && strcmp(argv[1], "-n") == 0 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (size < 1 || size > JOB_MAX_RANKS)
        die("usage: mpiexec -n RANKS PROGRAM [ARGUMENT...]");
    struct segment segment;
    struct job *job = job_create(&segment, size);
    if (!job)
        die("cannot create shared memory: %s", strerror(errno));
    job->launcher_pid = getpid();

    for (int rank = 0; rank < size; rank++)
        if (fork() == 0)
            become_rank(&segment, rank, argv + 3);
    int status;
    while (wait(&status) > 0)
        if (status != 0)
            return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return 0;
}
