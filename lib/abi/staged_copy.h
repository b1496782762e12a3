/* A contiguous copy of an array section, and the way back from it. */
#pragma once

#include "lib/api/fortran_support.h"
#include "lib/datatype/datatype.h"
#include "lib/p2p/request.h"

struct staged_copy {
    struct request_rider rider; /* the first copy's serves the whole list */
    struct staged_copy *next;
    struct section section;
    int64_t bytes;
    bool is_written;
    bool is_pending; /* filled, and not yet copied back */
    /* Another operation may be using the rest of the section, so only these bytes go back. */
    int64_t written_bytes;
    char *written_mask; /* nonzero for each byte to copy back, or NULL for all */
    bool compares; /* until completion the mask holds the old bytes, and changed ones go back */
    _Alignas(max_align_t) char data[];
};

/* Copies the first `needed` bytes of `section`. `used` is what the call touches within them, and
 * has no type where the arguments do not tell. Returns NULL if memory runs out. */
struct staged_copy *staged_copy_create(const struct section *section, enum section_use use,
                                       struct buffer used, int64_t needed);

/* Copies only the data of `used`, which lies within `needed` bytes, and only this once. */
struct staged_copy *staged_copy_preserve(struct buffer used, int64_t needed);
