#include "lib/p2p/foreign_job.h"

#include "lib/object/impl.h"
#include "lib/object/observer.h"
#include "lib/process/runtime.h"
#include "shm/base/list.h"
#include "shm/job/connections.h"
#include "shm/job/directory.h"
#include "shm/job/slot.h"
#include "shm/os/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    WATCH_NANOSECONDS = 250 * 1000 * 1000,
    /* Lets a disconnect that the other side has already finished end here too. */
    GRACE_NANOSECONDS = 1000 * 1000 * 1000,
};

struct foreign_job {
    struct segment segment;
    struct list link;
    int64_t references;
    _Atomic uint32_t is_watched; /* publishes nothing: the watcher is started and joined */
    pthread_t watcher;
};

static struct list foreign_jobs = LIST_INITIALIZER(foreign_jobs);

static bool has_failed(struct segment *segment, int rank)
{
    const struct process *process = &job_of(segment)->processes[rank];
    return atomic_load(&process->was_claimed) && slot_holder(segment, rank) == SLOT_VACANT &&
           atomic_load(&process->state) != PROCESS_FINALIZED;
}

/* One failed rank ends its whole job, so it is enough to look at one rank each time. */
static void *watch(void *argument)
{
    struct foreign_job *foreign = argument;
    const struct job *job = job_of(&foreign->segment);
    for (int rank = 0; atomic_load(&foreign->is_watched); rank = (rank + 1) % job->size) {
        futex_wait(&foreign->is_watched, true, WATCH_NANOSECONDS);
        if (!atomic_load(&foreign->is_watched) || !has_failed(&foreign->segment, rank))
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
    uint64_t launcher = job_of(&foreign->segment)->launcher_id;
    if (foreign->is_watched || (launcher && launcher == runtime.job->launcher_id))
        return;
    ANNOUNCE(outside_help, 1);
    foreign->is_watched = true;
    foreign->watcher = thread_start("guests", watch, foreign);
}

static void stop_watching(struct foreign_job *foreign)
{
    if (!atomic_exchange(&foreign->is_watched, false))
        return;
    futex_wake_all(&foreign->is_watched);
    pthread_join(foreign->watcher, NULL);
    ANNOUNCE(outside_help, -1);
}

void foreign_jobs_stop_watching(void)
{
    LIST_FOR_EACH (link, &foreign_jobs)
        stop_watching(CONTAINER_OF(link, struct foreign_job, link));
}

static struct foreign_job *find_or_open(uint64_t id)
{
    LIST_FOR_EACH (link, &foreign_jobs) {
        struct foreign_job *foreign = CONTAINER_OF(link, struct foreign_job, link);
        if (job_of(&foreign->segment)->id == id)
            return foreign;
    }
    struct foreign_job *foreign = allocate_zeroed(1, sizeof *foreign);
    if (directory_fetch_segment(&foreign->segment, id)) {
        connections_add(&runtime.segment, runtime.rank, id);
        list_append(&foreign_jobs, &foreign->link);
        return foreign;
    }
    describe_failure("cannot map the memory of the other job: %s\n"
                     "  Both sides must be one user's, on one machine, with one RingMPI version.",
                     strerror(errno));
    free(foreign);
    return NULL;
}

struct segment *foreign_job_open(uint64_t id)
{
    struct foreign_job *foreign = find_or_open(id);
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
    connections_remove(&runtime.segment, runtime.rank, job_of(segment)->id);
    list_remove(&foreign->link);
    segment_close(segment);
    free(foreign);
}
