#include "lib/io/system.h"

#include "shm/os/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

int64_t system_transfer(int fd, enum io_direction direction, char *data, int64_t bytes,
                        int64_t offset, int *system_error)
{
    int64_t moved = 0;
    while (moved < bytes) {
        size_t left = (size_t)(bytes - moved);
        ssize_t step = direction == DIRECTION_WRITE ? pwrite(fd, data + moved, left, offset + moved)
                                                    : pread(fd, data + moved, left, offset + moved);
        if (step > 0) {
            moved += step;
        } else if (step == 0) {
            if (direction == DIRECTION_WRITE)
                *system_error = ENOSPC;
            break;
        } else if (errno != EINTR) {
            *system_error = errno;
            break;
        }
    }
    return moved;
}

static int write_zeros(int fd, int64_t start, int64_t end)
{
    static char zeros[64 * KIB];
    int system_error = 0;
    while (start < end && !system_error)
        start += system_transfer(fd, DIRECTION_WRITE, zeros, min64(end - start, sizeof zeros),
                                 start, &system_error);
    return system_error;
}

static int fill_holes(int fd, int64_t size)
{
    int system_error = 0;
    for (int64_t start = 0, end; start < size && !system_error; start = end) {
        if (!file_next_hole(fd, &start, &end))
            return errno;
        system_error = write_zeros(fd, start, min64(end, size));
    }
    return system_error;
}

/* posix_fallocate() may read the file, which may be open only to write. */
int system_reserve(int fd, int64_t size)
{
    if (size == 0 || file_reserve(fd, 0, size))
        return 0;
    return errno == EOPNOTSUPP || errno == ENOSYS ? fill_holes(fd, size) : errno;
}

static int error_class_of(int system_error)
{
    switch (system_error) {
    case EACCES:
    case EPERM:
        return MPI_ERR_ACCESS;
    case EROFS:
        return MPI_ERR_READ_ONLY;
    case ENOENT:
        return MPI_ERR_NO_SUCH_FILE;
    case EEXIST:
        return MPI_ERR_FILE_EXISTS;
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR:
    case ENXIO:
    case ESPIPE:
        return MPI_ERR_BAD_FILE;
    case EBUSY:
    case ETXTBSY:
        return MPI_ERR_FILE_IN_USE;
    case ENOSPC:
        return MPI_ERR_NO_SPACE;
    case EDQUOT:
    case EFBIG:
        return MPI_ERR_QUOTA;
    case ENOMEM:
        return MPI_ERR_NO_MEM;
    default:
        return MPI_ERR_IO;
    }
}

int system_outcome(int system_error, const char *action, const char *name)
{
    if (!system_error)
        return MPI_SUCCESS;
    return fail(error_class_of(system_error), "cannot %s '%s': %s", action, name,
                strerror(system_error));
}
