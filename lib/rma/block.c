#include "lib/rma/block.h"

#include "lib/info/info.h"
#include "lib/process/runtime.h"
#include "shm/memcheck.h"
#include "shm/os/memory.h"

#include <inttypes.h>
#include <string.h>

enum {
    LARGEST_ALIGNMENT = 1024 * MIB,
    /* Left for blocks too small to be checked, and for the program to deal with a refusal. */
    RESERVED_BYTES = 8 * MIB,
    BYTES_PER_PAGE_TABLE_BYTE = 512,
    /* Up to here, writing to the pages is quicker than asking for them. */
    LARGEST_WRITTEN_BLOCK = 16 * KIB,
};

/* Under a memory checker, so many forbidden bytes follow a block's data, to catch overruns. */
enum { RED_ZONE_BYTES = 256 };

static int check_room(int64_t bytes)
{
    int64_t available = memory_available();
    available = max64(available - available / BYTES_PER_PAGE_TABLE_BYTE - RESERVED_BYTES, 0);
    if (bytes <= available)
        return MPI_SUCCESS;
    return fail(MPI_ERR_NO_MEM, "%" PRId64 " MiB were asked for, and %" PRId64 " MiB are available",
                (bytes - 1) / MIB + 1, available / MIB);
}

int block_check_room(int64_t bytes)
{
    return bytes < BLOCK_CHECKED_BYTES ? MPI_SUCCESS : check_room(bytes);
}

/* The job asks for room whenever its ranks have together taken BLOCK_CHECKED_BYTES. They hold the
 * heap's room_lock until they have their pages, or two would count on the same room. The kernel
 * gives a file's pages in turn anyway. */
static int claim_room(struct heap *heap, int64_t bytes)
{
    if (bytes < BLOCK_CHECKED_BYTES - heap->unchecked_bytes) {
        heap->unchecked_bytes += bytes;
        return MPI_SUCCESS;
    }
    int error = check_room(bytes);
    if (!error)
        heap->unchecked_bytes = 0;
    return error;
}

static int take_pages(struct segment *segment, shm_offset data, int64_t bytes)
{
    if (bytes <= LARGEST_WRITTEN_BLOCK)
        memset(segment_at(segment, data), 0, (size_t)bytes);
    else if (!segment_commit(segment, data, (size_t)bytes))
        return fail(MPI_ERR_NO_MEM, "the system has no room for %" PRId64 " bytes of shared memory",
                    bytes);
    return MPI_SUCCESS;
}

int block_take_part(struct segment *segment, shm_offset data, int64_t bytes)
{
    struct heap *heap = heap_of(segment);
    if (heap->commits_blocks || bytes == 0)
        return MPI_SUCCESS;
    futex_lock(&heap->room_lock);
    int error = claim_room(heap, bytes);
    if (!error)
        error = take_pages(segment, data, bytes);
    futex_unlock(&heap->room_lock);
    return error;
}

int block_allocate_sparse(struct block *block, int64_t bytes)
{
    shm_offset offset = heap_try_allocate(&runtime.segment, (size_t)bytes);
    *block = (struct block){.offset = offset, .bytes = bytes, .data = offset};
    if (offset)
        return MPI_SUCCESS;
    return fail(MPI_ERR_NO_MEM,
                "cannot get %" PRId64 " bytes of shared memory\n"
                "  Ask for less, or raise `ulimit -v` and `ulimit -f`.",
                bytes);
}

static char *align_data(struct block *block, int64_t alignment)
{
    int64_t address = (int64_t)segment_at(&runtime.segment, block->offset);
    block->data = block->offset + (shm_offset)(-address & (alignment - 1));
    return segment_at(&runtime.segment, block->data);
}

static int allocate_fresh(struct block *block, int64_t own_bytes, int64_t alignment)
{
    struct heap *heap = heap_of(&runtime.segment);
    futex_lock(&heap->room_lock);
    int error = claim_room(heap, max64(block->bytes, LINE_PAIR));
    if (!error)
        error = block_allocate_sparse(block, block->bytes);
    if (!error) {
        align_data(block, alignment);
        error = take_pages(&runtime.segment, block->data, own_bytes);
    }
    futex_unlock(&heap->room_lock);
    if (error && block->offset) {
        heap_free(&runtime.segment, block->offset, (size_t)block->bytes);
        *block = (struct block){0};
    }
    return error;
}

int block_allocate(struct block *block, int64_t bytes, int64_t own_bytes, int64_t alignment)
{
    int64_t red_zone = memory_is_watched() ? RED_ZONE_BYTES : 0;
    int64_t padding = red_zone + (alignment > LINE_PAIR ? alignment : 0);
    *block = (struct block){.bytes = min64(bytes, INT64_MAX - padding) + padding};
    if (own_bytes == bytes)
        block->offset = heap_try_reuse(&runtime.segment, (size_t)block->bytes);
    if (block->offset) {
        memset(align_data(block, alignment), 0, (size_t)bytes);
    } else {
        int error = allocate_fresh(block, own_bytes, alignment);
        if (error)
            return error;
    }
    char *data = segment_at(&runtime.segment, block->data);
    memory_forbid(data + bytes, (size_t)red_zone);
    fork_copy_add(&block->on_fork, &runtime.segment, data, (size_t)bytes);
    return MPI_SUCCESS;
}

/* A forked child's copy lasts as long as the child. */
void block_free(struct block *block)
{
    if (!block->offset)
        return;
    fork_copy_remove(&block->on_fork);
    memory_allow(segment_at(&runtime.segment, block->offset), (size_t)block->bytes);
    if (!runtime.is_forked)
        heap_free_for_reuse(&runtime.segment, block->offset, (size_t)block->bytes);
    block->offset = 0;
}

int64_t block_alignment_hint(const struct info *info)
{
    int64_t wanted = info_get_number(info, "mpi_minimum_memory_alignment", 0);
    bool is_valid = wanted > LINE_PAIR && wanted <= LARGEST_ALIGNMENT && !(wanted & (wanted - 1));
    return is_valid ? wanted : LINE_PAIR;
}
