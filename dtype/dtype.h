/* A type map: where the bytes of one element lie in memory.
 *
 * Every constructor of MPI comes down to one shape, a list of blocks that is repeated at a
 * stride. A type never changes once it is made. Nothing here locks. */
#pragma once

#include "dtype/element.h"
#include "dtype/signature.h"

/* `count` elements of `type`, each one extent after the other. */
struct dtype_block {
    int64_t offset, count;
    struct dtype *type;
};

struct shape {
    const struct dtype_block *blocks;
    int64_t block_count;
    int64_t repeat, stride;
    bool resized; /* `lb` and `extent` replace the bounds */
    int64_t lb, extent;
    bool in_extents; /* distances count extents of the last block's type, and not bytes */
};

enum {
    BLOCKS_PER_CHECKPOINT = 32,
    /* A cursor recurses once for each level that has several blocks. */
    DTYPE_MAX_DEPTH = 10000,
};

struct dtype {
    int64_t size; /* bytes of data */
    int64_t lb, extent;
    int64_t true_lb, true_extent;
    bool dense;          /* any number of elements is one run of bytes, in order, from `true_lb` */
    bool contiguous;     /* one element is */
    bool has_lb, has_ub; /* the bound was set by a marker, which outer types inherit */
    struct element element; /* that of `basic`, or zeros */
    const char *name;       /* for messages, such as "MPI_INT"; NULL for a derived type */
    int64_t references;
    struct dtype *basic;   /* the basic or pair type that holds all of the data, or NULL */
    struct layout *layout; /* see dtype_layout() */

    bool holds_packed; /* some of the data is MPI_PACKED, which matches any signature */
    int alignment, depth;
    struct shape shape; /* has no blocks in a basic type */
    struct signature signature;
    struct signature blocks_signature; /* of one repetition */
    struct signature *checkpoints;     /* of ever more BLOCKS_PER_CHECKPOINT blocks */
    int64_t place;                     /* in the latest dtype_list_parts() */
    struct dtype *link;                /* for walks that must not recurse */
};

extern struct dtype dtype_byte;
void dtype_init_byte(void);

/* A value with an index, laid out as a C structure. */
struct pair_dtype {
    struct dtype type;
    struct dtype_block blocks[2];
};

/* These set up a type that lives for good. With FORMAT_NONE, a basic type holds no data. */
void dtype_init_basic(struct dtype *type, const char *name, enum family family, enum format format,
                      int64_t external32_bytes);
void dtype_init_pair(struct pair_dtype *pair, const char *name, struct dtype *value,
                     struct dtype *index);

enum dtype_outcome { DTYPE_MADE, DTYPE_NO_MEMORY, DTYPE_OVERFLOW, DTYPE_TOO_DEEP };

/* Copies the blocks and retains their types. No count may be negative. */
enum dtype_outcome dtype_create(struct shape shape, struct dtype **type);

void dtype_destroy(struct dtype *type);

static inline struct dtype *dtype_retain(struct dtype *type)
{
    type->references++;
    return type;
}

static inline void dtype_release(struct dtype *type)
{
    if (--type->references == 0)
        dtype_destroy(type);
}

/* The bytes that 1 stands for in a shape's offsets, stride and bounds. */
static inline int64_t shape_unit(const struct shape *shape)
{
    bool scaled = shape->in_extents && shape->block_count > 0;
    return scaled ? shape->blocks[shape->block_count - 1].type->extent : 1;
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

/* `count` elements of a buffer, from its element `first` on. */
static inline struct buffer buffer_slice(struct buffer buffer, int64_t first, int64_t count)
{
    uintptr_t base = (uintptr_t)buffer.base + (uintptr_t)(first * buffer.type->extent);
    return (struct buffer){(void *)base, count, buffer.type};
}

/* A range of bytes. */
struct run {
    int64_t offset, bytes;
};

/* The smallest range, relative to the base, that holds the data of `count` elements. */
static inline struct run dtype_span(const struct dtype *type, int64_t count)
{
    if (count == 0 || type->size == 0)
        return (struct run){0, 0};
    int64_t reach = (count - 1) * type->extent;
    return (struct run){type->true_lb + min64(reach, 0), type->true_extent + max64(reach, -reach)};
}
