/* Opening, closing and deleting files. */
#include "impl/io.h"

#include "lib/collective/internal.h"
#include "lib/construct/life.h"
#include "lib/errors/errhandler.h"
#include "lib/io/staging.h"
#include "lib/object/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAIN_MODES = MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR,
    ALL_MODES = MAIN_MODES | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE |
                MPI_MODE_UNIQUE_OPEN | MPI_MODE_SEQUENTIAL | MPI_MODE_APPEND,
};

static int check_mode(int mode)
{
    if (mode & ~ALL_MODES)
        return fail(MPI_ERR_AMODE, "amode is %d, which is no sum of access modes", mode);
    if (__builtin_popcount(mode & MAIN_MODES) != 1)
        return fail(MPI_ERR_AMODE, "amode needs exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY "
                                   "and MPI_MODE_RDWR");
    if ((mode & MPI_MODE_RDONLY) && (mode & (MPI_MODE_CREATE | MPI_MODE_EXCL)))
        return fail(MPI_ERR_AMODE,
                    "MPI_MODE_RDONLY cannot go with MPI_MODE_CREATE or MPI_MODE_EXCL");
    if ((mode & MPI_MODE_RDWR) && (mode & MPI_MODE_SEQUENTIAL))
        return fail(MPI_ERR_AMODE, "MPI_MODE_RDWR cannot go with MPI_MODE_SEQUENTIAL");
    return MPI_SUCCESS;
}

/* Programs written for other MPIs may name the kind of file system first. */
static const char *path_of(const char *name)
{
    static const char *const prefixes[] = {"ufs:", "nfs:", "xfs:", "gpfs:", "lustre:"};
    for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return name + strlen(prefixes[i]);
    return name;
}

/* So that a later chdir() cannot change which file is deleted. */
static char *absolute_path(const char *path)
{
    char folder[PATH_MAX];
    if (path[0] == '/' || !getcwd(folder, sizeof folder))
        return copy_string(path);
    return format_string("%s/%s", folder, path);
}

/* O_NONBLOCK changes nothing for a file, and keeps the name of a pipe from hanging the call. */
static int open_flags(int mode, bool creates)
{
    int flags = O_CLOEXEC | O_NONBLOCK;
    flags |= mode & MPI_MODE_RDONLY ? O_RDONLY : mode & MPI_MODE_WRONLY ? O_WRONLY : O_RDWR;
    if (creates && (mode & MPI_MODE_CREATE))
        flags |= O_CREAT | (mode & MPI_MODE_EXCL ? O_EXCL : 0);
    return flags;
}

static int open_descriptor(struct file *file, bool creates)
{
    struct stat facts;
    file->fd = open(path_of(file->name), open_flags(file->mode, creates), file->hints.permissions);
    if (file->fd < 0 || fstat(file->fd, &facts) != 0 || lseek(file->fd, 0, SEEK_CUR) < 0)
        return system_outcome(errno, "open", file->name);
    if (S_ISDIR(facts.st_mode))
        return system_outcome(EISDIR, "open", file->name);
    /* io_uring would take the flag as a reason not to wait for the disk. */
    fcntl(file->fd, F_SETFL, 0);
    if (file->mode & MPI_MODE_APPEND)
        file->pointer = facts.st_size;
    return MPI_SUCCESS;
}

/* Rank 0 goes first, because only one rank may create the file. */
static int open_everywhere(struct file *file)
{
    bool leads = file->comm->rank == 0;
    int error = file_agree(file->comm, leads ? open_descriptor(file, true) : MPI_SUCCESS);
    if (error)
        return error;
    return file_agree(file->comm, leads ? MPI_SUCCESS : open_descriptor(file, false));
}

static void share_commons(struct file *file)
{
    struct segment *segment = file_segment(file);
    if (file->comm->rank == 0) {
        file->commons_block = heap_allocate(segment, sizeof *file->commons);
        struct file_commons *commons = segment_at(segment, file->commons_block);
        atomic_store(&commons->shared_pointer, file->pointer);
    }
    comm_bcast(file->comm, &file->commons_block, sizeof file->commons_block, 0);
    file->commons = segment_at(segment, file->commons_block);
}

static void destroy_file(struct object *object)
{
    struct file *file = (struct file *)object;
    if (file->fd >= 0)
        close(file->fd);
    view_clear(&file->view);
    object_release(&file->comm->object);
    free(file->name);
    free(file->path_to_delete);
    free(file);
}

static struct file *create_file(struct comm *comm, const char *name, int mode,
                                const struct info *info)
{
    struct file *file = allocate(sizeof *file);
    *file = (struct file){.comm = comm_dup_internal(comm),
                          .name = copy_string(name),
                          .fd = -1,
                          .mode = mode,
                          .hints = {.permissions = 0666, .collective_buffering = true},
                          .view = view_of_bytes()};
    object_init(&file->object, OBJECT_FILE, destroy_file);
    errhandler_attach(&file->object, file_defaults.errhandler);
    list_init(&file->collectives);
    file_hints_update(file, info);
    if ((mode & MPI_MODE_DELETE_ON_CLOSE) && comm->rank == 0)
        file->path_to_delete = absolute_path(path_of(name));
    return file;
}

int impl_file_open(struct comm *comm, const char *filename, int amode, struct info *info,
                   struct file **fh)
{
    call_blame(NULL);
    int error = comm_check_intra(comm);
    if (error)
        return error;

    struct file *file = create_file(comm, filename, amode, info);
    if ((error = file_check_same(file->comm, amode, "amode")) || (error = check_mode(amode)) ||
        (error = open_everywhere(file))) {
        object_release(&file->object);
        return error;
    }
    share_commons(file);
    *fh = file;
    return MPI_SUCCESS;
}

/* Some file systems report a failed write only here. */
static int close_descriptor(struct file *file)
{
    int depth = lock_suspend();
    int system_error = close(file->fd) == 0 ? 0 : errno;
    lock_resume(depth);
    file->fd = -1;
    return system_outcome(system_error, "close", file->name);
}

static int delete_closed(const struct file *file)
{
    bool failed = file->path_to_delete && unlink(file->path_to_delete) != 0 && errno != ENOENT;
    return system_outcome(failed ? errno : 0, "delete", file->name);
}

int impl_file_close(struct file **fh)
{
    struct file *file = *fh;
    call_blame(&file->object);
    file_drain(file);
    int error = file_agree(file->comm, close_descriptor(file));
    if (!error && (file->mode & MPI_MODE_DELETE_ON_CLOSE))
        error = file_agree(file->comm, delete_closed(file));
    if (file->comm->rank == 0) {
        staging_free(file);
        heap_free(file_segment(file), file->commons_block, sizeof *file->commons);
    }
    object_retire_handle(&file->object);
    object_release(&file->object);
    *fh = NULL;
    return error;
}

int impl_file_delete(const char *filename)
{
    return system_outcome(unlink(path_of(filename)) == 0 ? 0 : errno, "delete", filename);
}
