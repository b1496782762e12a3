/* A cursor walks a buffer's bytes in type-map order, and can stop and resume at any byte. */
#pragma once

#include "dtype/dtype.h"
#include "shm/copy.h"

struct cursor {
    char *next;
};

static inline void cursor_open(struct cursor *cursor, struct buffer buffer)
{
    cursor->next = buffer_start(buffer);
}

static inline void cursor_close(struct cursor *cursor)
{
    cursor->next = NULL;
}

/* These move the next `bytes` bytes, which must not be more than are left. */
static inline void cursor_pack(struct cursor *cursor, void *packed, int64_t bytes)
{
    copy_bytes(packed, cursor->next, (size_t)bytes);
    cursor->next += bytes;
}

static inline void cursor_unpack(struct cursor *cursor, const void *packed, int64_t bytes)
{
    copy_bytes(cursor->next, packed, (size_t)bytes);
    cursor->next += bytes;
}
