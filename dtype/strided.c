/* One loop for each class of block size, so that no block costs a call or a branch on its size. */
#include "dtype/strided.h"

#include "shm/base/base.h"
#include "shm/copy.h"

#include <stdlib.h>

enum {
    /* Stores complete in order, so each one that misses the cache holds up the rest. From this
     * stride on, the CPU's own prefetcher keeps losing the trail at the ends of pages. */
    PREFETCHED_STRIDE = 2 * CACHE_LINE,
    PREFETCH_BLOCKS_AHEAD = 8,
    /* Far strides fall into few sets of the first-level cache, and would evict each other there. */
    TO_SECOND_LEVEL = 2,
};

struct strides {
    char *to;
    const char *from;
    int64_t to_stride, from_stride;
    int64_t count;
};

static ALWAYS_INLINE void copy_block(struct strides job, int64_t index, size_t bytes, size_t width)
{
    char *to = job.to + index * job.to_stride;
    const char *from = job.from + index * job.from_stride;
    if (__builtin_constant_p(bytes == width) && bytes == width)
        memcpy(to, from, width);
    else
        copy_both_ends(to, from, bytes, width);
}

/* For blocks of `width` bytes to twice that. */
static ALWAYS_INLINE void copy_blocks(struct strides job, size_t bytes, size_t width)
{
    if (llabs(job.to_stride) >= PREFETCHED_STRIDE && job.count > PREFETCH_BLOCKS_AHEAD) {
        uintptr_t ahead = (uintptr_t)job.to + PREFETCH_BLOCKS_AHEAD * (uintptr_t)job.to_stride;
        for (int64_t i = 0; i < job.count; i++, ahead += job.to_stride) {
            __builtin_prefetch((const void *)ahead, true, TO_SECOND_LEVEL);
            copy_block(job, i, bytes, width);
        }
        return;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < job.count; i++)
        copy_block(job, i, bytes, width);
}

/* Packing writes to lines that another core has read, and the stores wait for them in a short
 * queue. Joining blocks into vectors lets more lines be on their way at once. */
#define DEFINE_GATHER(name, type, ...)                                                             \
    static struct strides name(struct strides job)                                                 \
    {                                                                                              \
        typedef type block __attribute__((aligned(1), may_alias));                                 \
        typedef type vector __attribute__((vector_size(16), aligned(1), may_alias));               \
        const int64_t lanes = sizeof(vector) / sizeof(type);                                       \
        _Pragma("GCC unroll 4") for (; job.count >= lanes; job.count -= lanes)                     \
        {                                                                                          \
            *(vector *)job.to = (vector){__VA_ARGS__};                                             \
            job.to += sizeof(vector);                                                              \
            job.from = (const char *)((uintptr_t)job.from + lanes * job.from_stride);              \
        }                                                                                          \
        return job;                                                                                \
    }
#define LANE(index) (*(const block *)(job.from + (index)*job.from_stride))

/* These return the blocks that are left over. */
DEFINE_GATHER(gather_4, uint32_t, LANE(0), LANE(1), LANE(2), LANE(3))
DEFINE_GATHER(gather_8, uint64_t, LANE(0), LANE(1))

static void copy_uneven(struct strides job, size_t bytes)
{
    if (bytes < 4)
        copy_blocks(job, bytes, 2);
    else if (bytes < 8)
        copy_blocks(job, bytes, 4);
    else if (bytes < 16)
        copy_blocks(job, bytes, 8);
    else if (bytes <= 32)
        copy_blocks(job, bytes, 16);
    else if (bytes <= 64)
        copy_blocks(job, bytes, 32);
    else if (bytes <= 128)
        copy_blocks(job, bytes, 64);
    else
        for (int64_t i = 0; i < job.count; i++)
            copy_long(job.to + i * job.to_stride, job.from + i * job.from_stride, bytes);
}

void copy_strided(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                  int64_t block_bytes, int64_t count)
{
    struct strides job = {to, from, to_stride, from_stride, count};
    if (block_bytes == 8)
        copy_blocks(to_stride == 8 ? gather_8(job) : job, 8, 8);
    else if (block_bytes == 4)
        copy_blocks(to_stride == 4 ? gather_4(job) : job, 4, 4);
    else if (block_bytes == 16)
        copy_blocks(job, 16, 16);
    else if (block_bytes == 2)
        copy_blocks(job, 2, 2);
    else if (block_bytes == 1)
        copy_blocks(job, 1, 1);
    else
        copy_uneven(job, (size_t)block_bytes);
}
