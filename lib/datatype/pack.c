/* Explicit packing. The native form is the bytes of a message, with no header. */
#include "dtype/external32.h"
#include "impl/datatype.h"
#include "lib/datatype/datatype.h"
#include "lib/object/checks.h"
#include "lib/object/lock.h"

#include <inttypes.h>

static int packed_size(int64_t count, const struct dtype *type, enum measure measure, int64_t *size)
{
    if (__builtin_mul_overflow(count, type->signature.length[measure], size))
        return fail(MPI_ERR_COUNT, "%" PRId64 " of this datatype would pass 2^63 bytes", count);
    return MPI_SUCCESS;
}

/* The user's packed buffer. */
struct package {
    enum direction direction;
    enum measure measure;
    const void *data;
    int64_t size;
    int64_t *position;
};

static int check_package(const struct package *package, int64_t bytes)
{
    bool is_packing = package->direction == PACKING;
    int64_t position = *package->position;
    if (package->size < 0)
        return reject_negative(MPI_ERR_ARG, package->size, is_packing ? "outsize" : "insize");
    if (position < 0)
        return reject_negative(MPI_ERR_ARG, position, "position");
    if (bytes > 0 && !package->data)
        return reject_null(MPI_ERR_ARG, is_packing ? "outbuf" : "inbuf");
    if (bytes > package->size - position)
        return fail(MPI_ERR_TRUNCATE,
                    "%s is too short\n"
                    "  The data takes %" PRId64 " bytes from position %" PRId64
                    ", and the buffer has %" PRId64 " in all.",
                    is_packing ? "outbuf" : "inbuf", bytes, position, package->size);
    return MPI_SUCCESS;
}

static int transfer(struct package package, struct buffer buffer)
{
    int64_t bytes;
    int error = packed_size(buffer.count, buffer.type, package.measure, &bytes);
    if (!error)
        error = check_package(&package, bytes);
    if (error || bytes == 0)
        return error;

    unsigned char *packed = (unsigned char *)package.data + *package.position;
    struct cursor cursor;
    cursor_open(&cursor, buffer);
    dtype_retain(buffer.type); /* another thread may free it meanwhile */
    int holds = lock_suspend_if_long(bytes);
    if (package.measure != IN_BYTES)
        external32_convert(&cursor, buffer.type, package.direction, packed, bytes);
    else if (package.direction == PACKING)
        cursor_pack(&cursor, packed, bytes);
    else
        cursor_unpack(&cursor, packed, bytes);
    lock_resume(holds);
    dtype_release(buffer.type);
    *package.position += bytes;
    return MPI_SUCCESS;
}

int impl_pack(const void *inbuf, int64_t incount, struct datatype *datatype, void *outbuf,
              int64_t outsize, int64_t *position)
{
    return transfer((struct package){PACKING, IN_BYTES, outbuf, outsize, position},
                    buffer_of(inbuf, incount, datatype));
}

int impl_unpack(const void *inbuf, int64_t insize, int64_t *position, void *outbuf,
                int64_t outcount, struct datatype *datatype)
{
    if (insize == 0 && tolerates_habits())
        return MPI_SUCCESS;
    return transfer((struct package){UNPACKING, IN_BYTES, inbuf, insize, position},
                    buffer_of(outbuf, outcount, datatype));
}

int impl_pack_size(int64_t incount, struct datatype *datatype, int64_t *size)
{
    return packed_size(incount, datatype->type, IN_BYTES, size);
}

static int check_datarep(const char *datarep)
{
    if (strcmp(datarep, "external32") == 0)
        return MPI_SUCCESS;
    return fail(MPI_ERR_UNSUPPORTED_DATAREP, "datarep is \"%s\", but must be \"external32\"",
                datarep);
}

int impl_pack_external(const char *datarep, const void *inbuf, int64_t incount,
                       struct datatype *datatype, void *outbuf, int64_t outsize, int64_t *position)
{
    struct package package = {PACKING, IN_EXTERNAL32_BYTES, outbuf, outsize, position};
    int error = check_datarep(datarep);
    return error ? error : transfer(package, buffer_of(inbuf, incount, datatype));
}

int impl_unpack_external(const char *datarep, const void *inbuf, int64_t insize, int64_t *position,
                         void *outbuf, int64_t outcount, struct datatype *datatype)
{
    struct package package = {UNPACKING, IN_EXTERNAL32_BYTES, inbuf, insize, position};
    int error = check_datarep(datarep);
    return error ? error : transfer(package, buffer_of(outbuf, outcount, datatype));
}

int impl_pack_external_size(const char *datarep, int64_t incount, struct datatype *datatype,
                            int64_t *size)
{
    int error = check_datarep(datarep);
    return error ? error : packed_size(incount, datatype->type, IN_EXTERNAL32_BYTES, size);
}
