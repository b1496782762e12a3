#include "lib/io/access.h"

#include "lib/object/status.h"

#include <inttypes.h>
#include <stdlib.h>

void access_init(struct access *access, struct file *file, enum io_direction direction,
                 const void *base, int64_t count, struct datatype *datatype)
{
    *access = (struct access){.file = file,
                              .direction = direction,
                              .conversion = {.representation = file->view.representation,
                                             .datatype = datatype,
                                             .base = (void *)base},
                              .data = buffer_of(base, count, datatype),
                              .walk.footprint.ascending = true};
    object_retain(&datatype->object);
    file->unfinished_accesses++;
}

static int reject_conversion(const struct access *access)
{
    return fail(MPI_ERR_CONVERSION, "the conversion function of the representation '%s' failed",
                representation_name(access->conversion.representation));
}

static int measure(struct access *access, bool converts)
{
    struct conversion *conversion = &access->conversion;
    const struct view *view = &access->file->view;
    conversion->element_bytes = access->data.type->size;
    if (converts) {
        struct dtype *layout;
        int error = representation_layout(view->representation, access->data.type, &layout);
        if (error)
            return error;
        conversion->element_bytes = layout->size;
        dtype_release(layout);
    }
    if (__builtin_mul_overflow(access->data.count, conversion->element_bytes, &access->bytes))
        return fail(MPI_ERR_COUNT, "the data is larger than any file");
    if (access->bytes % view->etype_bytes != 0)
        return fail(MPI_ERR_TYPE,
                    "the data's %" PRId64 " bytes are no multiple of the view's etype of %" PRId64,
                    access->bytes, view->etype_bytes);
    return MPI_SUCCESS;
}

static int provide_stored_form(struct access *access)
{
    struct conversion *conversion = &access->conversion;
    conversion->stored = malloc((size_t)access->bytes);
    if (!conversion->stored)
        return fail(MPI_ERR_NO_MEM, "no memory in which to convert %" PRId64 " bytes",
                    access->bytes);
    access->data = buffer_of_bytes(conversion->stored, access->bytes);
    if (access->direction == DIRECTION_WRITE &&
        conversion_run(conversion, DIRECTION_WRITE, access->bytes, &access->user_bytes))
        return reject_conversion(access);
    return MPI_SUCCESS;
}

int access_prepare(struct access *access)
{
    bool converts = representation_converts(access->conversion.representation, access->direction);
    int error;
    if ((error = file_check_direction(access->file, access->direction)) ||
        (error = measure(access, converts)) ||
        (converts && access->bytes > 0 && (error = provide_stored_form(access))))
        return error;
    cursor_open(&access->memory, access->data);
    return MPI_SUCCESS;
}

int access_aim(struct access *access, int64_t position)
{
    return view_walk_open(&access->walk, &access->file->view, position, access->bytes);
}

void access_pick(struct access *access, const char *copy, int64_t offset, int64_t bytes)
{
    while (access_has_more(access) && access->walk.offset - offset < bytes) {
        int64_t place = access->walk.offset - offset;
        int64_t length = min64(access->walk.length, bytes - place);
        cursor_unpack(&access->memory, copy + place, length);
        access_advance(access, length);
    }
}

void access_complete(struct access *access)
{
    if (!access->conversion.stored)
        access->user_bytes = access->moved;
    else if (access->direction == DIRECTION_READ)
        access->conversion_error =
            conversion_run(&access->conversion, DIRECTION_READ, access->moved, &access->user_bytes);
    else if (access->moved < access->bytes)
        access->user_bytes = access->moved / access->conversion.element_bytes *
                             access->conversion.datatype->type->size;
    access->file->unfinished_accesses--;
    request_complete(&access->request);
}

int access_report(const struct access *access, MPI_Status *status)
{
    status_fill(status, MPI_ANY_SOURCE, MPI_ANY_TAG, access->user_bytes);
    if (access->conversion_error)
        return reject_conversion(access);
    return system_outcome(access->system_error,
                          access->direction == DIRECTION_READ ? "read" : "write",
                          access->file->name);
}

void access_end(struct access *access)
{
    free(access->conversion.stored);
    object_release(&access->conversion.datatype->object);
}
