/* The standard has MPI act on a strided array section as if on a contiguous copy of it.
 * Making that copy is right for every call, datatype and reduction. */
#include "lib/api/fortran_support.h"

#include "lib/abi/staged_copy.h"
#include "lib/api/frame.h"
#include "lib/errors/errhandler.h"
#include "lib/object/lock.h"
#include "lib/rma/window.h"

#include <inttypes.h>
#include <stdlib.h>

static void *refuse(struct staging *staging, int error, char *text)
{
    free(staging->refusal);
    staging->error = error;
    staging->refusal = text;
    return NULL;
}

/* The offset just past the data of `used`, or INT64_MAX if some lies before the buffer. */
static int64_t reach(struct buffer used)
{
    int64_t last, end;
    if (used.count <= 0 || used.type->size == 0)
        return 0;
    if (__builtin_mul_overflow(used.count - 1, used.type->extent, &last) ||
        __builtin_add_overflow(max64(last, 0), used.type->true_lb + used.type->true_extent, &end))
        return INT64_MAX;
    return used.type->true_lb + min64(last, 0) < 0 ? INT64_MAX : end;
}

static int64_t section_bytes(const struct section *section)
{
    int64_t bytes = section->element_bytes;
    for (int i = 0; i < section->rank; i++)
        bytes *= section->extents[i];
    return bytes;
}

/* `copy` is NULL if there was no memory for it. */
static void *add_copy(struct staging *staging, struct staged_copy *copy, int64_t bytes)
{
    if (!copy)
        return refuse(
            staging, MPI_ERR_NO_MEM,
            format_string("no memory to copy an array section of %" PRId64 " bytes", bytes));
    copy->next = staging->copies;
    staging->copies = copy;
    return copy->data;
}

static void *stage(struct staging *staging, const struct section *section, enum section_use use,
                   struct buffer used)
{
    int64_t bytes = section_bytes(section);
    int64_t needed = used.type ? reach(used) : bytes;
    if (needed > bytes)
        return refuse(staging, MPI_ERR_BUFFER,
                      format_string("the count and datatype reach outside the array section\n"
                                    "  They apply to a contiguous copy of its %" PRId64 " bytes.",
                                    bytes));
    return add_copy(staging, staged_copy_create(section, use, used, needed), needed);
}

/* Has no type where the handle is of no use, which the call itself will report. */
static struct buffer used_part(void *base, int64_t count, intptr_t datatype)
{
    struct datatype *object =
        (struct datatype *)object_find(OBJECT_DATATYPE, HANDLE_BITS(datatype));
    return object && object->committed ? buffer_of(base, count, object) : (struct buffer){0};
}

void *ringmpi_stage(struct staging *staging, const struct section *section, enum section_use use,
                    int64_t count, intptr_t datatype)
{
    if (use == SECTION_KEPT)
        return refuse(
            staging, MPI_ERR_BUFFER,
            copy_string("the buffer is an array section with gaps\n"
                        "  This call keeps using its memory, so pass a contiguous array."));
    lock_acquire();
    void *data = stage(staging, section, use, used_part(NULL, count, datatype));
    lock_release();
    return data;
}

void *ringmpi_preserve(struct staging *staging, const struct section *array, int64_t count,
                       intptr_t datatype)
{
    void *data = array->base;
    lock_acquire();
    struct buffer used = used_part(data, count, datatype);
    int64_t needed = used.type ? reach(used) : 0;
    /* What reaches outside the array can only be meant for the program's own memory. */
    if (needed > 0 && needed <= section_bytes(array))
        data = add_copy(staging, staged_copy_preserve(used, needed), needed);
    lock_release();
    return data;
}

static int raise_refusal(struct staging *staging, struct call *call)
{
    int error = fail(staging->error, "%s", staging->refusal);
    free(staging->refusal);
    error = call_raise(call, error);
    failure_forget();
    return error;
}

static int await_window(struct staging *staging, struct call *call)
{
    (void)staging;
    win_complete_operations((struct win *)call->subject, LOCALLY);
    return MPI_SUCCESS;
}

/* Reports name the Fortran call while `work` runs. Observers see only real calls. */
static int on_behalf(struct staging *staging, intptr_t subject,
                     int (*work)(struct staging *staging, struct call *call))
{
    static const enum object_kind kinds[] = {OBJECT_COMM, OBJECT_WIN, OBJECT_FILE, OBJECT_SESSION};
    struct procedure about = {0};
    snprintf(about.name, sizeof about.name, "%s", staging->procedure);
    struct call call = {.procedure = &about,
                        .caller = staging->caller,
                        .outer = current_call,
                        .from_fortran = true};
    lock_acquire();
    for (size_t i = 0; i < ARRAY_LENGTH(kinds) && !call.subject; i++)
        call.subject = object_find(kinds[i], HANDLE_BITS(subject));
    current_call = &call;
    int error = work(staging, &call);
    current_call = call.outer;
    lock_release();
    return error;
}

int ringmpi_staging_refuse(struct staging *staging, intptr_t subject)
{
    ringmpi_fortran_calls(NULL);
    return on_behalf(staging, subject, raise_refusal);
}

void ringmpi_staging_end(struct staging *staging, intptr_t operation)
{
    lock_acquire();
    struct request *request = (struct request *)object_find(OBJECT_REQUEST, HANDLE_BITS(operation));
    if (request) {
        request->rider = &staging->copies->rider;
        for (struct staged_copy *copy = staging->copies; copy; copy = copy->next)
            copy->is_pending = request->active;
    } else if (object_find(OBJECT_WIN, HANDLE_BITS(operation))) {
        on_behalf(staging, operation, await_window);
    }
    lock_release();
    if (!request)
        staging->copies->rider.destroy(&staging->copies->rider);
}
