/* Argument checks. Each returns an error class, and `name` is the parameter's in the standard. */
#pragma once

#include "lib/object/call.h"
#include "lib/object/observer.h"
#include "lib/object/status.h"

#include <limits.h>

int reject_handle(enum object_kind kind, uint32_t handle, const char *name) COLD;
int reject_null(int error_class, const char *name) COLD;
int reject_negative(int error_class, int64_t value, const char *name) COLD;

#ifdef RINGMPI_OPENMPI_ABI
#define IS_OPENMPI_ABI true
#else
#define IS_OPENMPI_ABI false
#endif

/* Whether to let a harmless mistake pass that MPICH and Open MPI both accept. */
static inline bool tolerates_habits(void)
{
    return !calls_are(CALLS_STRICT);
}

/* The same for one that Open MPI alone accepts, which programs that were built for it may make. */
static inline bool tolerates_openmpi_habits(void)
{
    return IS_OPENMPI_ABI && tolerates_habits();
}

static inline int check_handle(const void *object, enum object_kind kind, uint32_t handle,
                               const char *name)
{
    return likely(object) ? MPI_SUCCESS : refused(reject_handle(kind, handle, name));
}

static inline int check_pointer(const void *pointer, const char *name)
{
    return likely(pointer) ? MPI_SUCCESS : refused(reject_null(MPI_ERR_ARG, name));
}

static inline int check_array(const void *array, int64_t length, const char *name)
{
    return length > 0 ? check_pointer(array, name) : MPI_SUCCESS;
}

static inline int check_status(const MPI_Status *status, const char *name)
{
    return check_pointer(status == MPI_STATUS_IGNORE ? NULL : status, name);
}

static inline int check_count(int64_t count, const char *name)
{
    return likely(count >= 0) ? MPI_SUCCESS : refused(reject_negative(MPI_ERR_COUNT, count, name));
}

static inline int check_tag(int tag, const char *name)
{
    return likely(tag >= 0) ? MPI_SUCCESS : refused(reject_negative(MPI_ERR_TAG, tag, name));
}

static inline int check_any_tag(int tag, const char *name)
{
    return tag == MPI_ANY_TAG ? MPI_SUCCESS : check_tag(tag, name);
}

static inline int int_or_undefined(int64_t value)
{
    return value < INT_MIN || value > INT_MAX ? MPI_UNDEFINED : (int)value;
}
