/* The individual and the shared file pointer. Both count etypes in the current view. */
#include "impl/io.h"

#include "lib/collective/internal.h"
#include "lib/io/file.h"

static int find_target(const struct file *file, int64_t current, int64_t offset, int whence,
                       int64_t *target)
{
    int64_t origin = 0;
    if (whence == MPI_SEEK_CUR) {
        origin = current;
    } else if (whence == MPI_SEEK_END) {
        int error = file_size(file, &origin);
        if (error)
            return error;
        origin = view_etypes_before(&file->view, origin);
    } else if (whence != MPI_SEEK_SET) {
        return fail(MPI_ERR_ARG, "whence must be MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END");
    }
    int64_t sum;
    if (__builtin_add_overflow(origin, offset, &sum) || sum < 0)
        return fail(MPI_ERR_ARG, "an offset of %lld from position %lld leads outside the view",
                    (long long)offset, (long long)origin);
    *target = sum;
    return MPI_SUCCESS;
}

int impl_file_seek(struct file *fh, MPI_Offset offset, int whence)
{
    int error = file_check_random_access(fh);
    return error ? error : find_target(fh, fh->pointer, offset, whence, &fh->pointer);
}

int impl_file_get_position(struct file *fh, MPI_Offset *offset)
{
    *offset = fh->pointer;
    return file_check_random_access(fh);
}

int impl_file_seek_shared(struct file *fh, MPI_Offset offset, int whence)
{
    int error;
    /* These also wait until every rank's earlier accesses have moved the pointer. */
    if ((error = file_check_random_access(fh)) ||
        (error = file_check_same(fh->comm, offset, "offset")) ||
        (error = file_check_same(fh->comm, whence, "whence")))
        return error;
    if (fh->comm->rank == 0) {
        int64_t pointer = atomic_load(&fh->commons->shared_pointer);
        error = find_target(fh, pointer, offset, whence, &pointer);
        atomic_store(&fh->commons->shared_pointer, pointer);
    }
    return file_agree(fh->comm, error);
}

int impl_file_get_position_shared(struct file *fh, MPI_Offset *offset)
{
    *offset = atomic_load(&fh->commons->shared_pointer);
    return MPI_SUCCESS;
}
