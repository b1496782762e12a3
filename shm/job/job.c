#include "shm/job/job.h"

#include "shm/os/cpus.h"
#include "shm/os/process.h"
#include "shm/os/self.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const uint64_t JOB_FORMAT = 0x52696e674d504904; /* "RingMPI" and a version */

struct job *job_create(struct segment *segment, int size)
{
    size_t table_bytes = sizeof(struct job) + (size_t)size * (sizeof(struct process) +
                                                              JOB_MAX_LANES * sizeof(shm_offset));
    uint64_t id;
    if (!random_fill(&id, sizeof id) || !segment_create(segment))
        return NULL;
    if (!heap_init(segment, table_bytes)) {
        int cause = errno;
        segment_close(segment);
        errno = cause;
        return NULL;
    }
    struct job *job = job_of(segment);
    job->format = JOB_FORMAT;
    job->id = id;
    job->size = size;
    struct cpu_set allowed = cpus_allowed();
    job->cpu_count = cpu_usable_count();
    job->is_rationed = job->cpu_count < cpu_set_count(&allowed);
    job->creator_uid = geteuid();
    job->creator_fd = segment->fd;
    job->started_at = clock_nanoseconds();
    return job;
}

void job_describe(struct job *job, char *const *words)
{
    for (; *words; words++) {
        size_t used = strlen(job->command);
        snprintf(job->command + used, sizeof job->command - used, "%s%s", used ? " " : "", *words);
    }
    for (char *letter = job->command; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = ' ';
}

bool job_is_behind(int fd, uint64_t id)
{
    uint64_t format_and_id[2];
    ssize_t got = pread(fd, format_and_id, sizeof format_and_id, offsetof(struct job, format));
    return got == sizeof format_and_id && format_and_id[0] == JOB_FORMAT && format_and_id[1] == id;
}

struct job *job_take(struct segment *segment, int fd, uint64_t id)
{
    bool is_job = job_is_behind(fd, id);
    if (is_job && segment_adopt(segment, fd))
        return job_of(segment);
    int cause = is_job ? errno : ESRCH;
    close(fd);
    errno = cause;
    return NULL;
}

struct job *job_open(struct segment *segment, int number, int fd, uint64_t id)
{
    int own_fd = process_open_file(number, fd);
    return own_fd < 0 ? NULL : job_take(segment, own_fd, id);
}

void job_note_finalizing(struct job *job, int size, int rank)
{
    /* The additions pair with the load in all_are_finalizing(). */
    if (atomic_exchange(&job->processes[rank].is_finalizing, true) ||
        atomic_fetch_add(&job->finalizing_count, 1) + 1 != size)
        return;
    for (int other = 0; other < size; other++)
        doorbell_ring(&job->processes[other].bell);
}
