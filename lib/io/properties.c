/* The calls that read or change a file as a whole. */
#include "impl/io.h"

#include "lib/info/info.h"
#include "lib/io/file.h"
#include "lib/object/lock.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void file_hints_update(struct file *file, const struct info *info)
{
    struct file_hints *hints = &file->hints;
    hints->collective_buffering =
        info_get_flag(info, "collective_buffering", hints->collective_buffering);

    const char *permissions = info_get(info, "file_perm");
    if (permissions && file->fd < 0) {
        char *end;
        long value = strtol(permissions, &end, 8);
        if (end != permissions && end[strspn(end, " ")] == '\0' && value >= 0 && value <= 0777)
            hints->permissions = (int)value;
    }
}

int impl_file_set_info(struct file *fh, struct info *info)
{
    file_hints_update(fh, info);
    return MPI_SUCCESS;
}

int impl_file_get_info(struct file *fh, struct info **info_used)
{
    char permissions[16];
    snprintf(permissions, sizeof permissions, "%04o", fh->hints.permissions);
    *info_used = info_create();
    if (strlen(fh->name) < MPI_MAX_INFO_VAL)
        info_set(*info_used, "filename", fh->name);
    info_set(*info_used, "file_perm", permissions);
    info_set_flag(*info_used, "collective_buffering", fh->hints.collective_buffering);
    info_set(*info_used, "mpi_memory_alloc_kinds", INFO_MEMORY_KINDS);
    return MPI_SUCCESS;
}

int impl_file_get_amode(struct file *fh, int *amode)
{
    *amode = fh->mode;
    return MPI_SUCCESS;
}

int impl_file_get_group(struct file *fh, struct group **group)
{
    *group = group_share(fh->comm->group);
    return MPI_SUCCESS;
}

int impl_file_get_atomicity(struct file *fh, int *flag)
{
    *flag = fh->atomic;
    return MPI_SUCCESS;
}

int impl_file_set_atomicity(struct file *fh, int flag)
{
    file_drain(fh);
    int error = file_check_same(fh->comm, flag != 0, "flag");
    if (!error)
        fh->atomic = flag != 0;
    return error;
}

int impl_file_get_size(struct file *fh, MPI_Offset *size)
{
    int64_t bytes = 0;
    int error = file_size(fh, &bytes);
    *size = bytes;
    return error;
}

/* Returns an errno value, or 0. */
static int truncate_to(int fd, int64_t size)
{
    return ftruncate(fd, size) == 0 ? 0 : errno;
}

/* Rank 0 makes the change, after every rank's earlier accesses and before any later one. */
static int resize(struct file *file, int64_t size, int (*change)(int fd, int64_t size))
{
    int error;
    file_drain(file);
    if ((error = file_check_random_access(file)) ||
        (error = file_check_direction(file, DIRECTION_WRITE)) ||
        (error = file_check_same(file->comm, size, "size")))
        return error;
    if (size < 0)
        return fail(MPI_ERR_ARG, "size is %" PRId64 ", but must not be negative", size);

    int depth = lock_suspend();
    int system_error = file->comm->rank == 0 ? change(file->fd, size) : 0;
    lock_resume(depth);
    return file_agree(file->comm, system_outcome(system_error, "resize", file->name));
}

int impl_file_set_size(struct file *fh, MPI_Offset size)
{
    return resize(fh, size, truncate_to);
}

int impl_file_preallocate(struct file *fh, MPI_Offset size)
{
    return resize(fh, size, system_reserve);
}

/* All ranks share one page cache, so this only has to make the data durable. */
int impl_file_sync(struct file *fh)
{
    file_drain(fh);
    if (fh->mode & MPI_MODE_RDONLY)
        return MPI_SUCCESS;
    int depth = lock_suspend();
    /* EINVAL comes from a device with nothing to flush. */
    int system_error = fsync(fh->fd) == 0 || errno == EINVAL ? 0 : errno;
    lock_resume(depth);
    return system_outcome(system_error, "flush", fh->name);
}
