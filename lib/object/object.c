#include "lib/object/object.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 2 * PREDEFINED_SLOTS,
    MAX_CAPACITY = 1 << HANDLE_INDEX_BITS,
};

static struct handle_slot first_slots[FIRST_CAPACITY];
struct handle_table handle_table = {first_slots, FIRST_CAPACITY};

static uint32_t used_count = PREDEFINED_SLOTS;
static uint32_t first_free; /* 0 for none */

#ifdef RINGMPI_OPENMPI_ABI
struct address_bucket address_buckets[PREDEFINED_SLOTS];
#endif

void handles_prepare(void)
{
#ifdef RINGMPI_OPENMPI_ABI
    for (uint32_t bits = 0; bits < PREDEFINED_SLOTS; bits++) {
        intptr_t address = (intptr_t)predefined_addresses[bits];
        if (address)
            *address_bucket(address) = (struct address_bucket){.address = address, .bits = bits};
    }
#endif
}

void object_predefine(struct object *object, enum object_kind kind, uint32_t handle)
{
    object->handle = handle;
    object->kind = (uint8_t)kind;
    object->predefined = true;
    handle_table.slots[handle_index(handle)] = (struct handle_slot){handle, kind, object};
#ifdef RINGMPI_OPENMPI_ABI
    struct address_bucket *bucket = address_bucket(handle_for_c(handle));
    bucket->kind = kind;
    bucket->object = object;
#endif
}

static void grow_table(void)
{
    if (handle_table.capacity == MAX_CAPACITY)
        die("a process can hold at most %d MPI handles\n"
            "  Complete or free the requests and other objects that you no longer need.",
            MAX_CAPACITY - PREDEFINED_SLOTS);
    struct handle_slot *slots = allocate_zeroed(2 * (size_t)handle_table.capacity, sizeof *slots);
    memcpy(slots, handle_table.slots, handle_table.capacity * sizeof *slots);
    if (handle_table.slots != first_slots)
        free(handle_table.slots);
    handle_table = (struct handle_table){slots, 2 * handle_table.capacity};
}

static struct handle_slot *take_slot(void)
{
    if (first_free) {
        struct handle_slot *slot = &handle_table.slots[first_free];
        first_free = slot->kind - OBJECT_KIND_COUNT;
        return slot;
    }
    if (used_count == handle_table.capacity)
        grow_table();
    handle_table.slots[used_count].handle = used_count;
    return &handle_table.slots[used_count++];
}

void object_assign_handle(struct object *object)
{
    struct handle_slot *slot = take_slot();
    uint32_t next_generation = slot->handle + (1U << HANDLE_INDEX_BITS);
    object->handle = (next_generation & ~HANDLE_SIGN_BIT) | HANDLE_USER_BITS;
    *slot = (struct handle_slot){object->handle, object->kind, object};
}

void object_retire_handle(struct object *object)
{
    if (!object->handle || object->predefined)
        return;
    uint32_t index = handle_index(object->handle);
    handle_table.slots[index].kind = OBJECT_KIND_COUNT + first_free;
    handle_table.slots[index].object = NULL;
    first_free = index;
    object->handle = 0;
}

void object_destroy(struct object *object)
{
    while (object) {
        struct object *errhandler = (struct object *)object->errhandler;
        object_retire_handle(object);
        object->destroy(object);
        bool was_last = errhandler && --errhandler->references == 0 && !errhandler->predefined;
        object = was_last ? errhandler : NULL;
    }
}

struct object *object_next(enum object_kind kind, uint32_t *position)
{
    while (*position < used_count) {
        const struct handle_slot *slot = &handle_table.slots[(*position)++];
        if (slot->kind == kind)
            return slot->object;
    }
    return NULL;
}

int object_name_length(const char *name)
{
    int length = (int)strnlen(name, MPI_MAX_OBJECT_NAME - 1);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    return length;
}
