/* Blocks of the segment whose size the user chose. Their pages are taken at once, so that a lack
 * of memory is an error now and not a signal later. */
#pragma once

#include "lib/api/impl.h"
#include "shm/segment.h"

/* Below this, asking the kernel for room costs more than the memory. */
enum { BLOCK_CHECKED_BYTES = MIB };

struct block {
    shm_offset offset; /* 0 for no block */
    int64_t bytes;
    shm_offset data; /* aligned */
};

/* Fails with MPI_ERR_NO_MEM if the machine or the control group has not that much to give. */
int block_check_room(int64_t bytes);

/* `alignment` is a power of two. Leaves an empty block on failure. */
int block_allocate(struct block *block, int64_t bytes, int64_t alignment);
void block_free(struct block *block);

/* What the hint mpi_minimum_memory_alignment asks for, and at least LINE_PAIR. */
int64_t block_alignment_hint(const struct info *info);
