/* The program's heap blocks, by address. Any thread may call these. */
#pragma once

#include "shm/checked.h"

/* The allocator that the program would have used, which also serves for the records. */
extern struct allocator {
    void *(*malloc)(size_t bytes);
    void *(*calloc)(size_t count, size_t item_bytes);
    void *(*realloc)(void *memory, size_t bytes);
    void (*free)(void *memory);
    void *(*memalign)(size_t alignment, size_t bytes);
    void *(*aligned_alloc)(size_t alignment, size_t bytes);
    int (*posix_memalign)(void **memory, size_t alignment, size_t bytes);
    size_t (*malloc_usable_size)(void *memory);
} next_allocator;

/* Takes the place of a block with the same start. */
void blocks_add(struct memory_object block);

/* Forgets the block that starts there. Returns false if there is none. */
bool blocks_take(const void *start, struct memory_object *block);

/* Frees a block that was taken, but only after some others, so that a late use is recognised. */
void blocks_bury(struct memory_object block);

/* Finds the block that holds the address or ends at it. */
bool blocks_find(uintptr_t address, struct memory_object *block);
