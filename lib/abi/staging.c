/* The standard has MPI act on a strided array section as if on a contiguous copy of it.
 * Making that copy is right for every call, datatype and reduction. */
#include "lib/abi/fortran_support.h"

#include "dtype/cursor.h"
#include "lib/api/call.h"
#include "lib/datatype/datatype.h"
#include "lib/errors/errhandler.h"
#include "lib/p2p/request.h"
#include "lib/rma/window.h"
#include "lib/runtime/lock.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct staged_copy {
    struct request_rider rider; /* the first copy's serves the whole list */
    struct staged_copy *next;
    struct section section;
    int64_t bytes;
    bool is_written;
    bool is_pending; /* filled, and not yet copied back */
    /* Another operation may be using the rest of the section, so only these bytes go back. */
    int64_t written_bytes;
    char *written_mask; /* nonzero for each byte to copy back, or NULL for all */
    bool compares; /* until completion the mask holds the old bytes, and changed ones go back */
    _Alignas(max_align_t) char data[];
};

static inline void copy_element(char *to, const char *from, int64_t bytes)
{
    if (bytes == sizeof(double))
        memcpy(to, from, sizeof(double));
    else if (bytes == sizeof(float))
        memcpy(to, from, sizeof(float));
    else
        memcpy(to, from, (size_t)bytes);
}

/* Returns the address of the next element. */
static inline char *advance(const struct section *section, int64_t *position, char *element)
{
    for (int i = 0; i < section->rank; i++) {
        if (++position[i] < section->extents[i])
            return element + section->strides[i];
        element -= (section->extents[i] - 1) * section->strides[i];
        position[i] = 0;
    }
    return element;
}

static void fill(struct staged_copy *copy)
{
    const struct section *section = &copy->section;
    int64_t position[MAX_SECTION_RANK] = {0};
    char *element = section->base;
    for (int64_t done = 0; done < copy->bytes; done += section->element_bytes) {
        copy_element(copy->data + done, element, section->element_bytes);
        element = advance(section, position, element);
    }
    if (copy->compares)
        memcpy(copy->written_mask, copy->data, (size_t)copy->bytes);
    copy->is_pending = true;
}

static void copy_back(struct staged_copy *copy)
{
    const struct section *section = &copy->section;
    int64_t position[MAX_SECTION_RANK] = {0};
    char *element = section->base;
    for (int64_t i = 0; copy->compares && i < copy->bytes; i++)
        copy->written_mask[i] = (char)(copy->written_mask[i] ^ copy->data[i]);
    for (int64_t done = 0; done < copy->written_bytes; done += section->element_bytes) {
        int64_t bytes = min64(section->element_bytes, copy->written_bytes - done);
        if (!copy->written_mask)
            copy_element(element, copy->data + done, bytes);
        else
            for (int64_t i = 0; i < bytes; i++)
                if (copy->written_mask[done + i])
                    element[i] = copy->data[done + i];
        element = advance(section, position, element);
    }
}

static void fill_all(struct request_rider *rider)
{
    for (struct staged_copy *copy = (struct staged_copy *)rider; copy; copy = copy->next)
        fill(copy);
}

static void copy_all_back(struct request_rider *rider)
{
    for (struct staged_copy *copy = (struct staged_copy *)rider; copy; copy = copy->next) {
        if (copy->is_pending && copy->is_written)
            copy_back(copy);
        copy->is_pending = false;
    }
}

static void destroy_all(struct request_rider *rider)
{
    copy_all_back(rider);
    for (struct staged_copy *copy = (struct staged_copy *)rider, *next; copy; copy = next) {
        next = copy->next;
        free(copy);
    }
}

static void mark_written(struct buffer mask)
{
    char ones[KIB];
    memset(ones, UCHAR_MAX, sizeof ones);
    struct cursor cursor;
    cursor_open(&cursor, mask);
    for (int64_t left = buffer_bytes(mask); left > 0; left -= KIB)
        cursor_unpack(&cursor, ones, min64(left, KIB));
}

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

/* `used` has no type where the call's arguments do not tell what it touches. */
static void *stage(struct staging *staging, const struct section *section, enum section_use use,
                   struct buffer used)
{
    int64_t bytes = section->element_bytes;
    for (int i = 0; i < section->rank; i++)
        bytes *= section->extents[i];
    int64_t needed = used.type ? reach(used) : bytes;
    if (needed > bytes)
        return refuse(staging, MPI_ERR_BUFFER,
                      format_string("the count and datatype reach outside the array section\n"
                                    "  They apply to a contiguous copy of its %" PRId64 " bytes.",
                                    bytes));

    bytes = round_up(needed, section->element_bytes);
    bool is_written = use != SECTION_READ;
    bool compares = use == SECTION_WRITTEN_LATER && !used.type;
    bool has_holes = used.type && (!buffer_is_dense(used) || used.type->true_lb != 0);
    bool masked = compares || (is_written && has_holes);
    struct staged_copy *copy = malloc(sizeof *copy + (size_t)(masked ? 2 * bytes : bytes));
    if (!copy)
        return refuse(
            staging, MPI_ERR_NO_MEM,
            format_string("no memory to copy an array section of %" PRId64 " bytes", bytes));
    *copy = (struct staged_copy){.rider = {fill_all, copy_all_back, destroy_all},
                                 .next = staging->copies,
                                 .section = *section,
                                 .bytes = bytes,
                                 .is_written = is_written,
                                 .written_bytes = needed,
                                 .compares = compares};
    if (masked)
        used.base = copy->written_mask = memset(copy->data + bytes, 0, (size_t)bytes);
    if (masked && !compares && bytes > 0)
        mark_written(used);
    fill(copy);
    staging->copies = copy;
    return copy->data;
}

void *ringmpi_stage(struct staging *staging, const struct section *section, enum section_use use,
                    int64_t count, int datatype)
{
    if (use == SECTION_KEPT)
        return refuse(
            staging, MPI_ERR_BUFFER,
            copy_string("the buffer is an array section with gaps\n"
                        "  This call keeps using its memory, so pass a contiguous array."));
    lock_acquire();
    struct datatype *object = (struct datatype *)object_find(OBJECT_DATATYPE, (uint32_t)datatype);
    struct buffer used =
        object && object->committed ? buffer_of(NULL, count, object) : (struct buffer){0};
    void *data = stage(staging, section, use, used);
    lock_release();
    return data;
}

static int raise_refusal(struct staging *staging, struct call *call)
{
    int error = fail(staging->error, "%s", staging->refusal);
    free(staging->refusal);
    error = errhandler_raise(call, error);
    failure_forget();
    return error;
}

static int await_window(struct staging *staging, struct call *call)
{
    (void)staging;
    win_collect_results((struct win *)call->subject);
    return MPI_SUCCESS;
}

/* Reports name the Fortran call while `work` runs. Observers see only real calls. */
static int on_behalf(struct staging *staging, int subject,
                     int (*work)(struct staging *staging, struct call *call))
{
    static const enum object_kind kinds[] = {OBJECT_COMM, OBJECT_WIN, OBJECT_FILE, OBJECT_SESSION};
    struct procedure about = {.name = staging->procedure, .parameters = ""};
    struct call call = {.procedure = &about,
                        .caller = staging->caller,
                        .outer = current_call,
                        .from_fortran = true};
    lock_acquire();
    for (size_t i = 0; i < ARRAY_LENGTH(kinds) && !call.subject; i++)
        call.subject = object_find(kinds[i], (uint32_t)subject);
    current_call = &call;
    int error = work(staging, &call);
    current_call = call.outer;
    lock_release();
    return error;
}

int ringmpi_staging_refuse(struct staging *staging, int subject)
{
    ringmpi_fortran_calls(NULL);
    return on_behalf(staging, subject, raise_refusal);
}

void ringmpi_staging_end(struct staging *staging, int operation)
{
    lock_acquire();
    struct request *request = (struct request *)object_find(OBJECT_REQUEST, (uint32_t)operation);
    if (request) {
        request->rider = &staging->copies->rider;
        for (struct staged_copy *copy = staging->copies; copy; copy = copy->next)
            copy->is_pending = request->active;
    } else if (object_find(OBJECT_WIN, (uint32_t)operation)) {
        on_behalf(staging, operation, await_window);
    }
    lock_release();
    if (!request)
        destroy_all(&staging->copies->rider);
}
