#include "lib/io/file.h"

#include "lib/collective/internal.h"
#include "lib/p2p/progress.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

int file_check_direction(const struct file *file, enum io_direction direction)
{
    if (direction == DIRECTION_WRITE && (file->mode & MPI_MODE_RDONLY))
        return fail(MPI_ERR_READ_ONLY,
                    "'%s' was opened with MPI_MODE_RDONLY\n"
                    "  Open it with MPI_MODE_RDWR or MPI_MODE_WRONLY to change it.",
                    file->name);
    if (direction == DIRECTION_READ && (file->mode & MPI_MODE_WRONLY))
        return fail(MPI_ERR_ACCESS,
                    "'%s' was opened with MPI_MODE_WRONLY\n"
                    "  Open it with MPI_MODE_RDWR or MPI_MODE_RDONLY to read it.",
                    file->name);
    return MPI_SUCCESS;
}

int file_check_random_access(const struct file *file)
{
    if (!(file->mode & MPI_MODE_SEQUENTIAL))
        return MPI_SUCCESS;
    return fail(MPI_ERR_UNSUPPORTED_OPERATION,
                "'%s' was opened with MPI_MODE_SEQUENTIAL\n"
                "  Use the _shared and _ordered accesses, or leave that mode out.",
                file->name);
}

int file_size(const struct file *file, int64_t *size)
{
    struct stat facts;
    if (fstat(file->fd, &facts) != 0)
        return system_outcome(errno, "find the size of", file->name);
    *size = facts.st_size;
    return MPI_SUCCESS;
}

static bool is_drained(void *file)
{
    return ((const struct file *)file)->unfinished_accesses == 0;
}

void file_drain(struct file *file)
{
    progress_until(is_drained, file, (struct wait_options){0});
}

int file_agree(struct comm *comm, int error)
{
    struct {
        int error;
        char text[512];
    } failure = {.error = error};
    /* Another thread may describe a failure of its own while this one waits. */
    if (error)
        snprintf(failure.text, sizeof failure.text, "%s", failure_text());

    int first_failed = comm->size - (int)comm_max(comm, error ? comm->size - comm->rank : 0);
    if (first_failed == comm->size)
        return MPI_SUCCESS;
    comm_bcast(comm, &failure, sizeof failure, first_failed);
    if (error == failure.error)
        return fail(failure.error, "%s", failure.text);
    return fail(failure.error, "on the file's rank %d: %s", first_failed, failure.text);
}

int file_check_same(struct comm *comm, int64_t value, const char *name)
{
    int64_t first_value = value;
    comm_bcast(comm, &first_value, sizeof first_value, 0);
    if (comm_max(comm, value != first_value) == 0)
        return MPI_SUCCESS;
    return fail(MPI_ERR_NOT_SAME, "%s differs between ranks\n  Pass the same on all of them.",
                name);
}
