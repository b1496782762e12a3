#include "shm/job.h"

#include "shm/cpu.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static const uint64_t JOB_FORMAT = 0x52696e674d504901; /* "RingMPI" and a version */

struct job *job_create(struct segment *segment, int size)
{
    size_t table_bytes = sizeof(struct job) + (size_t)size * sizeof(struct process);
    uint64_t id;
    if (getrandom(&id, sizeof id, 0) != sizeof id || !segment_create(segment))
        return NULL;
    if (segment->capacity < table_bytes) {
        segment_close(segment);
        errno = EFBIG;
        return NULL;
    }
    heap_init(segment, table_bytes);
    struct job *job = job_of(segment);
    job->format = JOB_FORMAT;
    job->id = id;
    job->size = size;
    job->cpu_count = cpu_usable_count();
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

struct job *job_open(struct segment *segment, int pid, int fd, uint64_t id)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, fd);
    int own_fd = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (own_fd < 0)
        return NULL;
    bool is_job = job_is_behind(own_fd, id);
    if (is_job && segment_adopt(segment, own_fd))
        return job_of(segment);
    int cause = is_job ? errno : ESRCH;
    close(own_fd);
    errno = cause;
    return NULL;
}
