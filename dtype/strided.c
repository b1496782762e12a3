/* One loop for each class of block size, so that no block costs a call or a branch on its size. */
#include "dtype/strided.h"

#include "shm/base.h"
#include "shm/copy.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

struct strides {
    char *to;
    const char *from;
    int64_t to_stride, from_stride;
    int64_t count;
};

ALWAYS_INLINE void copy_exactly(struct strides job, size_t bytes)
{
#pragma GCC unroll 4
    for (int64_t i = 0; i < job.count; i++)
        memcpy(job.to + i * job.to_stride, job.from + i * job.from_stride, bytes);
}

/* For blocks of `width` to twice that. */
ALWAYS_INLINE void copy_by_ends(struct strides job, size_t bytes, size_t width)
{
    for (int64_t i = 0; i < job.count; i++)
        copy_both_ends(job.to + i * job.to_stride, job.from + i * job.from_stride, bytes, width);
}

static void copy_uneven(struct strides job, size_t bytes)
{
    if (bytes < 4)
        copy_by_ends(job, bytes, 2);
    else if (bytes < 8)
        copy_by_ends(job, bytes, 4);
    else if (bytes < 16)
        copy_by_ends(job, bytes, 8);
    else if (bytes <= 32)
        copy_by_ends(job, bytes, 16);
    else if (bytes <= 64)
        copy_by_ends(job, bytes, 32);
    else if (bytes <= 128)
        copy_by_ends(job, bytes, 64);
    else
        for (int64_t i = 0; i < job.count; i++)
            copy_long(job.to + i * job.to_stride, job.from + i * job.from_stride, bytes);
}

void copy_strided(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                  int64_t block_bytes, int64_t count)
{
    struct strides job = {to, from, to_stride, from_stride, count};
    if (block_bytes == 8)
        copy_exactly(job, 8);
    else if (block_bytes == 4)
        copy_exactly(job, 4);
    else if (block_bytes == 16)
        copy_exactly(job, 16);
    else if (block_bytes == 2)
        copy_exactly(job, 2);
    else if (block_bytes == 1)
        copy_exactly(job, 1);
    else
        copy_uneven(job, (size_t)block_bytes);
}
