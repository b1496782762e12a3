/* MPI objects and their handles.
 *
 * The 32 bits of a user's handle hold a slot of one table and a generation. The slot remembers the
 * whole handle and the kind of object, so a stale or swapped handle finds nothing. Predefined
 * handles hash to the first slots. */
#pragma once

#include "lib/object/handle.h"

/* The first member of every MPI object. */
struct object {
    uint32_t handle; /* 0 until the user is given one, and again once it is retired */
    uint8_t kind;
    bool predefined;
    int64_t references;
    void (*destroy)(struct object *object);
    struct errhandler *errhandler; /* counted; NULL where the kind has none */
    struct attributes *attributes; /* NULL while it has none */
};

static inline void object_init(struct object *object, enum object_kind kind,
                               void (*destroy)(struct object *object))
{
    *object = (struct object){.kind = (uint8_t)kind, .references = 1, .destroy = destroy};
}

/* Call before naming any predefined handle. */
void handles_prepare(void);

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

enum { HANDLE_INDEX_BITS = 24 };

struct handle_slot {
    uint32_t handle;
    uint32_t kind; /* in a free slot, OBJECT_KIND_COUNT plus the next free index */
    struct object *object;
};

extern HIDDEN struct handle_table {
    struct handle_slot *slots;
    uint32_t capacity; /* a power of two */
} handle_table;

static inline uint32_t handle_index(uint32_t handle)
{
    /* The standard ABI's predefined handles are their own slots. */
    if (HANDLE_SLOT_MULTIPLIER == 1U << (32 - HANDLE_SLOT_BITS) || handle >= HANDLE_USER_BITS)
        return handle & (handle_table.capacity - 1);
    return handle * HANDLE_SLOT_MULTIPLIER >> (32 - HANDLE_SLOT_BITS);
}

static inline struct object *object_find(enum object_kind kind, uint32_t handle)
{
    const struct handle_slot *slot = &handle_table.slots[handle_index(handle)];
    if (unlikely(slot->handle != handle || slot->kind != kind))
        return NULL;
    ASSUME(slot->object || kind == OBJECT_NONE);
    return slot->object;
}

static inline struct object *object_from_c(enum object_kind kind, intptr_t handle)
{
#ifdef RINGMPI_OPENMPI_ABI
    /* One lookup in place of two, since the next message waits for it. */
    const struct address_bucket *bucket = &address_buckets[first_bucket_of(handle)];
    if (likely(bucket->address == handle && bucket->kind == kind))
        return bucket->object;
#endif
    return object_find(kind, handle_from_c(handle));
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
        return (struct name *)object_from_c(kind, (intptr_t)handle);                               \
    }                                                                                              \
    static inline type name##_to_handle(struct name *object)                                       \
    {                                                                                              \
        return object ? (type)handle_for_c(object_handle((struct object *)object)) : (null);       \
    }
OBJECT_KINDS(OBJECT_CONVERSIONS)
