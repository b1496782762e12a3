/* MPI objects and their handles.
 *
 * A handle is 32 bits in either ABI. A user's holds a slot of one table and a generation, and
 * the slot remembers the whole handle and the kind of object, so a stale or swapped handle finds
 * nothing. Predefined handles hash to the first slots. */
#pragma once

#include "mpi_definitions.h"
#include "shm/base.h"

/* For functions that register predefined objects, some of which exist before MPI_Init. */
#define AT_LOAD __attribute__((constructor))

#define HANDLE_BITS(handle) ((uint32_t)(uintptr_t)(handle))

/* X(kind, struct name, handle type, null handle) */
#define OBJECT_KINDS(X)                                                                            \
    X(OBJECT_COMM, comm, MPI_Comm, MPI_COMM_NULL)                                                  \
    X(OBJECT_GROUP, group, MPI_Group, MPI_GROUP_NULL)                                              \
    X(OBJECT_DATATYPE, datatype, MPI_Datatype, MPI_DATATYPE_NULL)                                  \
    X(OBJECT_OP, op, MPI_Op, MPI_OP_NULL)                                                          \
    X(OBJECT_INFO, info, MPI_Info, MPI_INFO_NULL)                                                  \
    X(OBJECT_ERRHANDLER, errhandler, MPI_Errhandler, MPI_ERRHANDLER_NULL)                          \
    X(OBJECT_REQUEST, request, MPI_Request, MPI_REQUEST_NULL)                                      \
    X(OBJECT_WIN, win, MPI_Win, MPI_WIN_NULL)                                                      \
    X(OBJECT_FILE, file, MPI_File, MPI_FILE_NULL)                                                  \
    X(OBJECT_SESSION, session, MPI_Session, MPI_SESSION_NULL)                                      \
    X(OBJECT_MESSAGE, message, MPI_Message, MPI_MESSAGE_NULL)

#define OBJECT_ENUMERATOR(kind, name, type, null) kind,
enum object_kind { OBJECT_NONE, OBJECT_KINDS(OBJECT_ENUMERATOR) OBJECT_KIND_COUNT };

/* The first member of every MPI object. */
struct object {
    uint32_t handle; /* 0 until the user is given one, and again once it is retired */
    uint8_t kind;
    bool predefined;
    int64_t references;
    void (*destroy)(struct object *object);
    struct errhandler *errhandler; /* counted; NULL where the kind has none */
};

static inline void object_init(struct object *object, enum object_kind kind,
                               void (*destroy)(struct object *object))
{
    *object = (struct object){.kind = (uint8_t)kind, .references = 1, .destroy = destroy};
}

/* Makes `handle` stand for `object` for good. Set the object up first. */
void object_predefine(struct object *object, enum object_kind kind, uint32_t handle);

void object_assign_handle(struct object *object);

/* Makes the user's handle stale, though the object may live on. */
void object_retire_handle(struct object *object);

/* Retires the handle, calls `destroy` and lets go of the error handler. */
void object_destroy(struct object *object);

static inline void object_retain(struct object *object)
{
    object->references++;
}

static inline void object_release(struct object *object)
{
    if (--object->references == 0 && !object->predefined)
        object_destroy(object);
}

/* Visits every object of a kind that has a handle. Start *position at 0; NULL is the end. */
struct object *object_next(enum object_kind kind, uint32_t *position);

/* How much of a name that the user gives an object is kept: what fits, less trailing spaces. */
int object_name_length(const char *name);

enum { HANDLE_SLOT_BITS = 10, HANDLE_INDEX_BITS = 24 };

/* No predefined handle of either ABI has both top bits set. */
#define HANDLE_USER_BITS 0xC0000000U

struct handle_slot {
    uint32_t handle;
    uint32_t kind; /* in a free slot, OBJECT_KIND_COUNT plus the next free index */
    struct object *object;
};

extern struct handle_table {
    struct handle_slot *slots;
    uint32_t capacity; /* a power of two */
} handle_table;

static inline uint32_t handle_index(uint32_t handle)
{
    if (handle >= HANDLE_USER_BITS)
        return handle & (handle_table.capacity - 1);
    return handle * HANDLE_SLOT_MULTIPLIER >> (32 - HANDLE_SLOT_BITS);
}

static inline struct object *object_find(enum object_kind kind, uint32_t handle)
{
    const struct handle_slot *slot = &handle_table.slots[handle_index(handle)];
    if (unlikely(slot->handle != handle || slot->kind != kind))
        return NULL;
    return slot->object;
}

static inline uint32_t object_handle(struct object *object)
{
    if (!object->handle)
        object_assign_handle(object);
    return object->handle;
}

/* comm_from_handle() and so on give NULL for a null or bad handle. comm_to_handle() and so on
 * give the null handle for NULL. */
#define OBJECT_CONVERSIONS(kind, name, type, null)                                                 \
    struct name;                                                                                   \
    static inline struct name *name##_from_handle(type handle)                                     \
    {                                                                                              \
        return (struct name *)object_find(kind, HANDLE_BITS(handle));                              \
    }                                                                                              \
    static inline type name##_to_handle(struct name *object)                                       \
    {                                                                                              \
        return object ? (type)(intptr_t)(int32_t)object_handle((struct object *)object) : (null);  \
    }
OBJECT_KINDS(OBJECT_CONVERSIONS)
