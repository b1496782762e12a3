/* An access is one read or write, in any of its forms.
 *
 * It pairs two streams of bytes: the data in memory, already in the file's representation, and
 * the runs of the file that the view shows. */
#pragma once

#include "lib/io/file.h"
#include "lib/p2p/request.h"

/* The numbers of the windows that a gathered access passes through. See staging.h. */
struct window_range {
    uint64_t first, next, end;
    int64_t file_offset, file_end; /* of all of them together */
};

struct access {
    struct request request;
    struct file *file;
    enum io_direction direction;
    bool nonblocking;

    /* Counts its datatype, and owns `stored`, which is NULL where nothing needs converting. */
    struct conversion conversion;
    struct buffer data; /* the user's, or the stored form */
    struct cursor memory;
    struct view_walk walk;

    int64_t bytes, moved; /* in the file */
    int64_t user_bytes;   /* moved, as a status counts them */
    int system_error;
    int conversion_error;

    /* For a collective access. */
    struct list link;
    struct plan *plans;
    struct request *exchange; /* of the plans */
    struct window_range windows;
};

/* The request comes out as an internal one. The access moves nothing unless the next two calls
 * succeed, but in any case it must go through one of the ways of moving data, and then be ended. */
void access_init(struct access *access, struct file *file, enum io_direction direction,
                 const void *base, int64_t count, struct datatype *datatype);

/* Checks the access, sets `bytes`, and converts what is to be written. */
int access_prepare(struct access *access);

/* `position` is in etypes. */
int access_aim(struct access *access, int64_t position);

/* Converts what was read, and completes the request. */
void access_complete(struct access *access);

/* Fills `status`, which may be NULL, and returns the outcome of a complete access. */
int access_report(const struct access *access, MPI_Status *status);

void access_end(struct access *access);

static inline int64_t access_etypes(const struct access *access)
{
    return access->bytes / access->file->view.etype_bytes;
}

static inline bool access_has_more(const struct access *access)
{
    return access->walk.length > 0 && !access->system_error;
}

/* Counts `bytes` of the current run as moved. */
static inline void access_advance(struct access *access, int64_t bytes)
{
    access->moved += bytes;
    view_walk_advance(&access->walk, bytes);
}

/* Reads what the access wants from a copy of `bytes` bytes of the file, taken at `offset`. */
void access_pick(struct access *access, const char *copy, int64_t offset, int64_t bytes);

/* The three ways of moving data. */

/* Moves all that is left with plain system calls. It needs no library lock, and leaves
 * access_complete() to the caller. */
void independent_run(struct access *access);

/* Whether that would just move each run straight to or from memory. */
bool independent_is_direct(const struct access *access);

/* Uses io_uring where that can help, and otherwise completes the access before it returns. */
void background_start(struct access *access);

/* Collective. A rank whose own access is faulty takes part with an empty one. */
void collective_start(struct access *access);
