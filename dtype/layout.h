/* A layout is a type compiled into a nest of loops over runs of bytes.
 *
 * It is `bytes` bytes in a row that hold no pointer, so a copy at any 8-byte boundary of any
 * process can be walked with cursor_open_layout(). */
#pragma once

#include "dtype/dtype.h"

enum body_kind {
    BODY_RUN,   /* one run */
    BODY_RUNS,  /* an array of struct listed_run, with one more to mark the end */
    BODY_LOOPS, /* an array of struct listed_loop */
};

/* Repeats a body at a stride, for as many bytes as the enclosing loop asks of it. */
struct loop {
    int64_t offset, stride;
    int64_t body_bytes;
    int64_t kind;              /* an enum body_kind */
    int64_t items, item_count; /* the body's array, as a distance from the layout's start */
};

/* `position` counts the body's bytes before an item. */
struct listed_run {
    int64_t position, offset;
};

struct listed_loop {
    int64_t position, bytes;
    struct loop loop;
};

struct layout {
    int64_t bytes;
    struct loop root; /* covers an endless array of the type */
};

/* Gives the type its layout, unless it has one. Returns false when memory runs out. */
bool dtype_compile(struct dtype *type);

/* The layout lives as long as the type. Compile first where memory may run out. */
static inline const struct layout *dtype_layout(struct dtype *type)
{
    if (unlikely(!type->layout) && !dtype_compile(type))
        die("out of memory");
    return type->layout;
}

static inline const void *loop_items(const struct layout *layout, const struct loop *loop)
{
    return (const char *)layout + loop->items;
}
