/* Measures a job's shared memory from inside. */
#pragma once

#include "test/jobs/job.h"

#include <sys/stat.h>
#include <unistd.h>

/* The pages that any rank has touched. */
static inline int64_t segment_bytes(void)
{
    for (int fd = 0; fd < 1024; fd++) {
        char link[32], target[256] = "";
        struct stat file;
        snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        bool is_open = readlink(link, target, sizeof target - 1) > 0 && fstat(fd, &file) == 0;
        if (is_open && (strstr(target, "/dev/shm/#") || strstr(target, "memfd:ringmpi")))
            return (int64_t)file.st_blocks * 512;
    }
    abort();
}
