/* Access by one rank on its own. A write touches only the bytes that the view shows, so it needs
 * no lock against whoever is writing the holes. A read may fetch the holes too. */
#include "lib/io/access.h"

#include <stdlib.h>

enum {
    BOUNCE_BYTES = 256 * KIB,
    /* Reading this many bytes in vain costs about as much as another system call. */
    SIEVE_PITCH = 8 * KIB,
};

/* Moves the next `bytes` bytes to or from `data`, with one system call for each run. */
static int64_t transfer_runs(struct access *access, char *data, int64_t bytes)
{
    int64_t done = 0;
    while (done < bytes && access_has_more(access)) {
        int64_t wanted = min64(access->walk.length, bytes - done);
        int64_t moved = system_transfer(access->file->fd, access->direction, data + done, wanted,
                                        access->walk.offset, &access->system_error);
        done += moved;
        access_advance(access, moved);
        if (moved < wanted)
            view_walk_stop(&access->walk);
    }
    return done;
}

static void transfer_scattered_memory(struct access *access)
{
    int64_t capacity = min64(access->bytes, BOUNCE_BYTES);
    char *bounce = allocate((size_t)capacity);
    while (access_has_more(access)) {
        int64_t bytes = min64(capacity, access->bytes - access->moved);
        if (access->direction == DIRECTION_WRITE)
            cursor_pack(&access->memory, bounce, bytes);
        int64_t moved = transfer_runs(access, bounce, bytes);
        if (access->direction == DIRECTION_READ)
            cursor_unpack(&access->memory, bounce, moved);
    }
    free(bounce);
}

static bool sieving_pays(const struct access *access)
{
    const struct footprint *footprint = &access->walk.footprint;
    return access->direction == DIRECTION_READ && footprint->ascending && footprint->runs > 1 &&
           (footprint->end - footprint->start) / footprint->runs < SIEVE_PITCH;
}

static void read_through_sieve(struct access *access)
{
    int64_t end = access->walk.footprint.end;
    char *copy = allocate((size_t)min64(end - access->walk.offset, BOUNCE_BYTES));
    while (access_has_more(access)) {
        int64_t offset = access->walk.offset;
        int64_t wanted = min64(end - offset, BOUNCE_BYTES);
        int64_t bytes = system_transfer(access->file->fd, DIRECTION_READ, copy, wanted, offset,
                                        &access->system_error);
        access_pick(access, copy, offset, bytes);
        if (bytes < wanted)
            view_walk_stop(&access->walk);
    }
    free(copy);
}

static void transfer(struct access *access)
{
    if (sieving_pays(access))
        read_through_sieve(access);
    else if (buffer_is_dense(access->data))
        transfer_runs(access, buffer_start(access->data) + access->moved,
                      access->bytes - access->moved);
    else
        transfer_scattered_memory(access);
}

void independent_run(struct access *access)
{
    struct file *file = access->file;
    if (!access_has_more(access))
        return;
    bool atomic = file->atomic;
    if (atomic)
        futex_lock(&file->commons->atomic_access);
    transfer(access);
    if (atomic)
        futex_unlock(&file->commons->atomic_access);
}

bool independent_is_direct(const struct access *access)
{
    return !access->file->atomic && !sieving_pays(access) && buffer_is_dense(access->data);
}
