/* A view tiles the file with a filetype, and shows the data bytes of the tiles as one stream. */
#pragma once

#include "dtype/cursor.h"
#include "lib/io/representation.h"

struct view {
    int64_t displacement;
    struct datatype *etype, *filetype; /* counted */
    const struct representation *representation;

    /* As they lie in the file. */
    struct dtype *tile; /* counted */
    int64_t etype_bytes;
    int64_t runs_per_tile;
    bool repeats_bytes; /* within one tile, which only a file that is not written allows */
};

/* The view of a newly opened file. */
struct view view_of_bytes(void);

/* Checks the types. On success, free the view with view_clear(). */
int view_init(struct view *view, int64_t displacement, struct datatype *etype,
              struct datatype *filetype, const struct representation *representation);
void view_clear(struct view *view);

/* The number of etypes that start before the file offset `end`. */
int64_t view_etypes_before(const struct view *view, int64_t end);

/* The stretch of the file that a walk covers. */
struct footprint {
    int64_t start, end;
    int64_t runs;   /* roughly */
    bool ascending; /* each run lies after the one before; if not, the rest means little */
};

/* Goes through the runs of the file that hold part of the stream. All zeros is an empty walk. */
struct view_walk {
    int64_t offset, length; /* what is left of the current run; the length is 0 at the end */
    int64_t left;           /* bytes after that */
    struct cursor cursor;
    struct footprint footprint;
};

/* Covers `bytes` bytes from the etype at `position`. A failure leaves the walk alone. */
int view_walk_open(struct view_walk *walk, const struct view *view, int64_t position,
                   int64_t bytes);

static inline void view_walk_advance(struct view_walk *walk, int64_t bytes)
{
    walk->offset += bytes;
    walk->length -= bytes;
    if (walk->length == 0 && walk->left > 0) {
        struct run run = cursor_next_run(&walk->cursor, walk->left);
        walk->offset = run.offset;
        walk->length = run.bytes;
        walk->left -= run.bytes;
    }
}

static inline void view_walk_stop(struct view_walk *walk)
{
    walk->length = 0;
    walk->left = 0;
}
