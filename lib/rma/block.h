/* Blocks of the segment for which a lack of memory is an MPI error. */
#pragma once

#include "lib/object/impl.h"
#include "shm/fork_copy.h"

/* Below this, asking the kernel for room costs more than the memory. */
enum { BLOCK_CHECKED_BYTES = MIB };

struct block {
    shm_offset offset; /* 0 for no block */
    int64_t bytes;
    shm_offset data; /* aligned */
    struct copied_range on_fork;
};

/* Fails with MPI_ERR_NO_MEM if the machine or the control group has not that much to give. */
int block_check_room(int64_t bytes);

/* These give zeroed memory, or leave an empty block. A block must not move until it is freed.
 *
 * The first is for the program, and takes the pages of the first `own_bytes` at once, so that a
 * shortage is an error now and not a kill later. `alignment` is a power of two. The second is for
 * the library. */
int block_allocate(struct block *block, int64_t bytes, int64_t own_bytes, int64_t alignment);
int block_allocate_sparse(struct block *block, int64_t bytes);
void block_free(struct block *block);

/* Takes the pages of a later part of another rank's block, which then lie near this rank's CPU. */
int block_take_part(struct segment *segment, shm_offset data, int64_t bytes);

/* What the hint mpi_minimum_memory_alignment asks for, and at least LINE_PAIR. */
int64_t block_alignment_hint(const struct info *info);
