/* MPI_Alloc_mem hands out memory of the segment, which other ranks reach with one copy. */
#include "impl/memory.h"

#include "lib/object/checks.h"
#include "lib/process/runtime.h"
#include "lib/rma/block.h"
#include "shm/base/map.h"
#include "shm/memcheck.h"

#include <inttypes.h>
#include <stdlib.h>

struct allocation {
    struct map_node node;
    struct block block; /* empty if the memory came from malloc() */
};

/* By address, inverted so that leak checkers do not follow it. */
static struct map allocations;

static int obtain(struct block *block, int64_t bytes, int64_t alignment, void **memory)
{
    /* Memory checkers find leaks and overruns only in what malloc() gave out. */
    if (!memory_is_watched() && !runtime.is_forked) {
        int error = block_allocate(block, bytes, bytes, alignment);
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
    map_insert(&allocations, &allocation->node, number_key(~(uintptr_t)memory));
    memcpy(baseptr, &memory, sizeof memory);
    return MPI_SUCCESS;
}

int impl_free_mem(void *base)
{
    if (!base)
        return MPI_SUCCESS;
    struct map_node *node = map_find(&allocations, number_key(~(uintptr_t)base));
    if (!node)
        return fail(MPI_ERR_BASE,
                    "base, %p, was freed already or did not come from MPI_Alloc_mem\n"
                    "  Use free() for malloc(), and MPI_Win_free for MPI_Win_allocate.",
                    base);
    map_remove(&allocations, node);
    struct allocation *allocation = MAP_ITEM(node, struct allocation, node);
    if (allocation->block.offset)
        block_free(&allocation->block);
    else
        free(base);
    free(allocation);
    return MPI_SUCCESS;
}
