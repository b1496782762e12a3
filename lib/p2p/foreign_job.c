#include "lib/p2p/foreign_job.h"

#include "lib/check/watch.h"
#include "lib/runtime/runtime.h"
#include "shm/list.h"
#include "shm/thread.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WATCH_NANOSECONDS = 250 * 1000 * 1000,
    /* Lets a disconnect that the other side has already finished end here too. */
    GRACE_NANOSECONDS = 1000 * 1000 * 1000,
};

struct foreign_job {
    struct segment segment;
    struct list link;
    int64_t references;
    _Atomic uint32_t is_watched;
    pthread_t watcher;
};

static struct list foreign_jobs = LIST_INITIALIZER(foreign_jobs);

/* Unlike its process id, a process's descriptors do not outlast it as a zombie. */
static bool has_failed(const struct process *process)
{
    if (atomic_load(&process->state) == PROCESS_UNCLAIMED)
        return false;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", atomic_load(&process->pid), process->segment_fd);
    return access(path, F_OK) != 0 && atomic_load(&process->state) != PROCESS_FINALIZED;
}

/* One failed rank ends its whole job, so it is enough to look at one rank each time. */
static void *watch(void *argument)
{
    struct foreign_job *foreign = argument;
    const struct job *job = job_of(&foreign->segment);
    for (int rank = 0; atomic_load(&foreign->is_watched); rank = (rank + 1) % job->size) {
        futex_wait(&foreign->is_watched, true, WATCH_NANOSECONDS);
        if (!atomic_load(&foreign->is_watched) || !has_failed(&job->processes[rank]))
            continue;
        futex_wait(&foreign->is_watched, true, GRACE_NANOSECONDS);
        if (atomic_load(&foreign->is_watched))
            die("rank %d: a connected job, \"%.*s\", ended without MPI_Finalize\n"
                "  Jobs fail together until they call MPI_Comm_disconnect.",
                runtime.rank, (int)sizeof job->command, job->command);
    }
    return NULL;
}

static void start_watching(struct foreign_job *foreign)
{
    int launcher = job_of(&foreign->segment)->launcher_pid;
    if (foreign->is_watched || (launcher && launcher == runtime.job->launcher_pid))
        return;
    watch_outside_help(1);
    foreign->is_watched = true;
    foreign->watcher = thread_start("ringmpi-guests", watch, foreign);
}

static void stop_watching(struct foreign_job *foreign)
{
    if (!atomic_exchange(&foreign->is_watched, false))
        return;
    futex_wake_all(&foreign->is_watched);
    pthread_join(foreign->watcher, NULL);
    watch_outside_help(-1);
}

void foreign_jobs_stop_watching(void)
{
    LIST_FOR_EACH (link, &foreign_jobs)
        stop_watching(CONTAINER_OF(link, struct foreign_job, link));
}

/* The kernel would let root open anybody's job. */
static bool open_own_users_job(struct segment *segment, uint64_t id, int pid, int fd)
{
    if (!job_open(segment, pid, fd, id))
        return false;
    struct stat file;
    if (fstat(segment->fd, &file) == 0 && file.st_uid == geteuid())
        return true;
    segment_close(segment);
    errno = EACCES;
    return false;
}

static struct foreign_job *find_or_open(uint64_t id, int pid, int fd)
{
    LIST_FOR_EACH (link, &foreign_jobs) {
        struct foreign_job *foreign = CONTAINER_OF(link, struct foreign_job, link);
        if (job_of(&foreign->segment)->id == id)
            return foreign;
    }
    struct foreign_job *foreign = allocate_zeroed(1, sizeof *foreign);
    if (open_own_users_job(&foreign->segment, id, pid, fd)) {
        list_append(&foreign_jobs, &foreign->link);
        return foreign;
    }
    describe_failure("cannot map the memory of process %d: %s\n"
                     "  Both sides must be one user's, on one machine, with one RingMPI version.",
                     pid, strerror(errno));
    free(foreign);
    return NULL;
}

struct segment *foreign_job_open(uint64_t id, int pid, int fd)
{
    struct foreign_job *foreign = find_or_open(id, pid, fd);
    if (!foreign)
        return NULL;
    foreign->references++;
    start_watching(foreign);
    return &foreign->segment;
}

void foreign_job_retain(struct segment *segment)
{
    CONTAINER_OF(segment, struct foreign_job, segment)->references++;
}

void foreign_job_release(struct segment *segment)
{
    struct foreign_job *foreign = CONTAINER_OF(segment, struct foreign_job, segment);
    if (--foreign->references > 0)
        return;
    stop_watching(foreign);
    list_remove(&foreign->link);
    segment_close(segment);
    free(foreign);
}
