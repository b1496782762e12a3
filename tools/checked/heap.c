/* Stands before the allocator of the whole process, so that no block is freed unseen. */
#include "shm/settings/settings.h"
#include "tools/checked/blocks.h"
#include "tools/checked/globals.h"
#include "tools/checked/runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

struct allocator next_allocator;
static bool is_recording;

#define FIND_NEXT(name) (*(void **)&next_allocator.name = dlsym(RTLD_NEXT, #name))

/* The first allocation comes before any constructor or thread. An old glibc's dlsym() allocates
 * too, and copes when that fails. */
static bool has_allocator(void)
{
    static volatile bool is_looking;
    if (likely(next_allocator.malloc) || is_looking)
        return next_allocator.malloc;
    is_looking = true;
    FIND_NEXT(free);
    FIND_NEXT(calloc);
    FIND_NEXT(realloc);
    FIND_NEXT(memalign);
    FIND_NEXT(aligned_alloc);
    FIND_NEXT(posix_memalign);
    FIND_NEXT(malloc_usable_size);
    return FIND_NEXT(malloc);
}

static void *record(void *memory, size_t bytes, const void *code)
{
    if (is_recording && memory)
        blocks_add((struct memory_object){(uintptr_t)memory, bytes, STORAGE_HEAP, .code = code});
    return memory;
}

/* Returns false for a block that is not on record. */
static bool take_to_free(void *memory, struct memory_object *block, const char *deed,
                         const void *code)
{
    if (!is_recording || !blocks_take(memory, block))
        return false;
    if (block->storage == STORAGE_HEAP) {
        touch_bytes(TOUCH_FREE, memory, block->bytes, deed, code);
        return true;
    }
    /* The allocator gets to see the double free that we held back. */
    next_allocator.free(memory);
    return false;
}

EXPORT void *malloc(size_t bytes)
{
    return has_allocator() ? record(next_allocator.malloc(bytes), bytes, CALLER) : NULL;
}

EXPORT void *calloc(size_t count, size_t item_bytes)
{
    void *memory = has_allocator() ? next_allocator.calloc(count, item_bytes) : NULL;
    return record(memory, count * item_bytes, CALLER);
}

EXPORT void *memalign(size_t alignment, size_t bytes)
{
    void *memory = has_allocator() ? next_allocator.memalign(alignment, bytes) : NULL;
    return record(memory, bytes, CALLER);
}

EXPORT void *aligned_alloc(size_t alignment, size_t bytes)
{
    void *memory = has_allocator() ? next_allocator.aligned_alloc(alignment, bytes) : NULL;
    return record(memory, bytes, CALLER);
}

EXPORT int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    int error = has_allocator() ? next_allocator.posix_memalign(memory, alignment, bytes) : ENOMEM;
    if (!error)
        record(*memory, bytes, CALLER);
    return error;
}

EXPORT void *realloc(void *memory, size_t bytes)
{
    if (!has_allocator())
        return NULL;
    struct memory_object old;
    bool was_recorded = memory && take_to_free(memory, &old, "realloc", CALLER);
    void *moved = next_allocator.realloc(memory, bytes);
    if (!moved && bytes > 0 && was_recorded)
        blocks_add(old);
    return record(moved, bytes, CALLER);
}

EXPORT void free(void *memory)
{
    if (!memory || !has_allocator())
        return;
    struct memory_object block;
    if (take_to_free(memory, &block, "free", CALLER)) {
        block.code = CALLER;
        blocks_bury(block);
    } else {
        next_allocator.free(memory);
    }
}

/* A program that asks may use all of it. */
EXPORT size_t malloc_usable_size(void *memory)
{
    size_t bytes = has_allocator() ? next_allocator.malloc_usable_size(memory) : 0;
    struct memory_object block;
    if (is_recording && blocks_take(memory, &block))
        record(memory, bytes, block.code);
    return bytes;
}

static bool find_object(uintptr_t address, struct memory_object *object)
{
    return (is_recording && blocks_find(address, object)) || globals_find(address, object);
}

/* A forked child is no rank, and the parent's other threads may have held the records' locks. */
static void stop_recording(void)
{
    is_recording = false;
}

__attribute__((constructor)) static void start_recording(void)
{
    shared.find_object = find_object;
    is_recording = setting_number(SETTING_CHECK) && pthread_atfork(NULL, NULL, stop_recording) == 0;
}
