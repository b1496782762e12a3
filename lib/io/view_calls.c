/* Setting a file's view, and asking about it. */
#include "impl/io.h"

#include "lib/collective/internal.h"
#include "lib/io/file.h"

#include <inttypes.h>
#include <stdio.h>

static int find_offset(const struct view *view, int64_t position, int64_t *offset)
{
    struct view_walk walk;
    /* An empty view has no place of its own but where it starts. */
    int error = view_walk_open(&walk, view, position, view->tile->size > 0);
    if (!error)
        *offset = walk.length > 0 ? walk.offset : view->displacement;
    return error;
}

static int resolve_displacement(struct file *file, int64_t *displacement)
{
    bool is_sequential = file->mode & MPI_MODE_SEQUENTIAL;
    if (is_sequential != (*displacement == MPI_DISPLACEMENT_CURRENT))
        return is_sequential
                   ? fail(MPI_ERR_ARG, "MPI_MODE_SEQUENTIAL needs MPI_DISPLACEMENT_CURRENT as disp")
                   : fail(MPI_ERR_ARG, "MPI_DISPLACEMENT_CURRENT needs MPI_MODE_SEQUENTIAL");
    if (is_sequential)
        return find_offset(&file->view, atomic_load(&file->commons->shared_pointer), displacement);
    if (*displacement < 0)
        return fail(MPI_ERR_ARG, "disp is %" PRId64 ", but must not be negative", *displacement);
    return MPI_SUCCESS;
}

static int make_view(struct file *file, struct view *view, int64_t displacement,
                     struct datatype *etype, struct datatype *filetype, const char *datarep)
{
    const struct representation *representation;
    int error;
    if ((error = resolve_displacement(file, &displacement)) ||
        (error = representation_find(datarep, &representation)) ||
        (error = view_init(view, displacement, etype, filetype, representation)))
        return error;
    if (view->repeats_bytes && !(file->mode & MPI_MODE_RDONLY)) {
        view_clear(view);
        return fail(MPI_ERR_IO, "the filetype overlaps itself, which needs MPI_MODE_RDONLY");
    }
    return MPI_SUCCESS;
}

int impl_file_set_view(struct file *fh, MPI_Offset disp, struct datatype *etype,
                       struct datatype *filetype, const char *datarep, struct info *info)
{
    struct view view;
    file_drain(fh);
    /* The new view starts where all ranks' accesses have left the shared pointer. */
    if (fh->mode & MPI_MODE_SEQUENTIAL)
        comm_barrier(fh->comm);
    int own_error = make_view(fh, &view, disp, etype, filetype, datarep);
    int error = file_agree(fh->comm, own_error);
    if (error || own_error) {
        if (!own_error)
            view_clear(&view);
        return error;
    }

    view_clear(&fh->view);
    fh->view = view;
    fh->pointer = 0;
    file_hints_update(fh, info);
    if (fh->comm->rank == 0)
        atomic_store(&fh->commons->shared_pointer, 0);
    comm_barrier(fh->comm);
    return MPI_SUCCESS;
}

int impl_file_get_view(struct file *fh, MPI_Offset *disp, struct datatype **etype,
                       struct datatype **filetype, char *datarep)
{
    *disp = fh->view.displacement;
    *etype = datatype_clone(fh->view.etype);
    *filetype = datatype_clone(fh->view.filetype);
    snprintf(datarep, MPI_MAX_DATAREP_STRING, "%s", representation_name(fh->view.representation));
    return MPI_SUCCESS;
}

int impl_file_get_byte_offset(struct file *fh, MPI_Offset offset, MPI_Offset *disp)
{
    int64_t bytes = 0;
    int error = find_offset(&fh->view, offset, &bytes);
    *disp = bytes;
    return error;
}

int impl_file_get_type_extent(struct file *fh, struct datatype *datatype, int64_t *extent)
{
    struct dtype *layout;
    int error = representation_layout(fh->view.representation, datatype->type, &layout);
    if (error)
        return error;
    *extent = layout->extent;
    dtype_release(layout);
    return MPI_SUCCESS;
}
