#include "shm/os/file.h"

#include "shm/os/linux.h"

#include <errno.h>
#include <unistd.h>

bool file_reserve(int fd, int64_t offset, int64_t bytes)
{
    return fallocate(fd, 0, offset, bytes) == 0;
}

bool file_discard(int fd, int64_t offset, int64_t bytes)
{
    return fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, bytes) == 0;
}

/* A seek fails with ENXIO at the end of the file. */
bool file_next_hole(int fd, int64_t *start, int64_t *end)
{
    int64_t hole = lseek(fd, *start, SEEK_HOLE);
    if (hole >= 0)
        *start = hole;
    int64_t data = hole < 0 ? hole : lseek(fd, hole, SEEK_DATA);
    *end = data < 0 ? INT64_MAX : data;
    return data >= 0 || errno == ENXIO;
}

bool file_find_lock(int fd, struct flock *lock)
{
    return fcntl(fd, FCNTL_OFD_GETLK, lock) == 0;
}
