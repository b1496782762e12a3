/* A type map: where the bytes of one element lie in memory. */
#pragma once

#include "shm/base.h"

struct dtype {
    int64_t size; /* bytes of data */
    int64_t lb, extent;
    int64_t true_lb, true_extent;
    bool dense;       /* any number of elements is one run of bytes, in order, from `true_lb` */
    const char *name; /* for messages, such as "MPI_INT"; NULL for a derived type */
    int64_t references;
};

extern struct dtype dtype_byte;

static inline struct dtype *dtype_retain(struct dtype *type)
{
    type->references++;
    return type;
}

static inline void dtype_release(struct dtype *type)
{
    type->references--;
}

/* Elements in memory. It holds no reference to its type. */
struct buffer {
    void *base;
    int64_t count;
    struct dtype *type;
};

static inline struct buffer buffer_of_bytes(const void *data, int64_t bytes)
{
    return (struct buffer){(void *)data, bytes, &dtype_byte};
}

static inline int64_t buffer_bytes(struct buffer buffer)
{
    return buffer.count * buffer.type->size;
}

static inline bool buffer_is_dense(struct buffer buffer)
{
    return buffer.type->dense;
}

/* The first byte of a dense buffer. The sum is in integers because `base` may be MPI_BOTTOM. */
static inline char *buffer_start(struct buffer buffer)
{
    return (char *)((uintptr_t)buffer.base + (uintptr_t)buffer.type->true_lb);
}
