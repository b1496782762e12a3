/* MPI_Alloc_mem hands out memory of the segment, which other ranks reach with one copy. */
#include "impl/memory.h"

#include "lib/object/checks.h"
#include "lib/process/runtime.h"
#include "lib/rma/block.h"
#include "shm/memcheck.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct allocation {
    uintptr_t key;      /* the address, inverted so that leak checkers do not follow it */
    struct block block; /* empty if the memory came from malloc() */
};

/* A tsearch() tree of them. */
static void *allocations;

static int compare_keys(const void *left, const void *right)
{
    uintptr_t left_key = ((const struct allocation *)left)->key;
    uintptr_t right_key = ((const struct allocation *)right)->key;
    return (left_key > right_key) - (left_key < right_key);
}

static int obtain(struct block *block, int64_t bytes, int64_t alignment, void **memory)
{
    /* Memory checkers find leaks and overruns only in what malloc() gave out. */
    if (!memory_is_watched() && !runtime.is_forked) {
        int error = block_allocate(block, bytes, alignment);
        if (!error)
            *memory = segment_at(&runtime.segment, block->data);
        return error;
    }
    int error = block_check_room(bytes);
    if (!error && posix_memalign(memory, (size_t)alignment, (size_t)max64(bytes, 1)) != 0)
        return fail(MPI_ERR_NO_MEM, "cannot allocate %" PRId64 " bytes", bytes);
    return error;
}

int impl_alloc_mem(MPI_Aint size, struct info *info, void *baseptr)
{
    if (size < 0)
        return reject_negative(MPI_ERR_ARG, size, "size");
    struct allocation *allocation = allocate(sizeof *allocation);
    allocation->block.offset = 0;
    void *memory = NULL;
    int error = obtain(&allocation->block, size, block_alignment_hint(info), &memory);
    if (error) {
        free(allocation);
        return error;
    }
    allocation->key = ~(uintptr_t)memory;
    if (!tsearch(allocation, &allocations, compare_keys))
        die("out of memory");
    memcpy(baseptr, &memory, sizeof memory);
    return MPI_SUCCESS;
}

int impl_free_mem(void *base)
{
    if (!base)
        return MPI_SUCCESS;
    struct allocation wanted;
    wanted.key = ~(uintptr_t)base;
    struct allocation **found = tfind(&wanted, &allocations, compare_keys);
    if (!found)
        return fail(MPI_ERR_BASE,
                    "base, %p, was freed already or did not come from MPI_Alloc_mem\n"
                    "  Use free() for malloc(), and MPI_Win_free for MPI_Win_allocate.",
                    base);
    struct allocation *allocation = *found;
    tdelete(allocation, &allocations, compare_keys);
    if (allocation->block.offset)
        block_free(&allocation->block);
    else
        free(base);
    free(allocation);
    return MPI_SUCCESS;
}
