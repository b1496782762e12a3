/* Open files. Every rank has its own descriptor, and all of them share one block in a segment. */
#pragma once

#include "lib/comm/comm.h"
#include "lib/io/system.h"
#include "lib/io/view.h"
#include "lib/p2p/peer.h"

/* In the segment of the file's rank 0. */
struct file_commons {
    _Atomic int64_t shared_pointer;   /* in etypes; publishes nothing else */
    struct futex_lock atomic_access;  /* held around each access in atomic mode */
    _Atomic shm_offset staging_block; /* made by the first access that is gathered */
};

struct file_hints {
    int permissions; /* of a new file, before the umask */
    bool collective_buffering;
};

/* A split collective does all of its work in the call that begins it. */
struct split_access {
    const char *form; /* such as "read_at_all"; NULL when none has begun */
    MPI_Status status;
};

struct file {
    struct object object;
    struct comm *comm; /* the file's own duplicate */
    char *name;
    char *path_to_delete; /* absolute, on the rank that deletes the file when it is closed */
    int fd;
    int mode;
    bool atomic;
    struct file_hints hints;
    shm_offset commons_block;
    struct file_commons *commons;

    struct view view;
    int64_t pointer; /* in etypes */
    struct split_access split;

    int64_t unfinished_accesses;
    struct list collectives; /* unfinished ones, which run one at a time, oldest first */
    struct task collective_task;
    uint64_t window_count; /* that all gathered accesses have taken so far */
};

static inline struct segment *file_segment(const struct file *file)
{
    return file->comm->peers[0]->segment;
}

/* These check that the access mode allows something. */
int file_check_direction(const struct file *file, enum io_direction direction);
int file_check_random_access(const struct file *file);

int file_size(const struct file *file, int64_t *size);

/* Waits for this rank's nonblocking accesses. */
void file_drain(struct file *file);

/* Collective. Returns `error`, or else the failure of another rank, so that all fail together. */
int file_agree(struct comm *comm, int error);

/* Collective. Fails on every rank unless they all pass the same value for the parameter `name`. */
int file_check_same(struct comm *comm, int64_t value, const char *name);

/* `info` may be NULL. */
void file_hints_update(struct file *file, const struct info *info);
