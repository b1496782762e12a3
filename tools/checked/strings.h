/* What the stand-ins for the C library's functions share. */
#pragma once

#include "tools/checked/runtime.h"

#include <stdlib.h>
#include <string.h>

/* With _FORTIFY_SOURCE, glibc's headers call forms that end in _chk and know the target's room. */
static inline void check_room(size_t bytes, size_t room)
{
    if (bytes <= room)
        return;
    fputs("*** buffer overflow detected ***: terminated\n", stderr);
    abort();
}

/* What a function reads of a string if it stops after `limit` bytes. */
static inline size_t string_bytes(const char *string, size_t limit)
{
    size_t length = strnlen(string, limit);
    return length < limit ? length + 1 : limit;
}
