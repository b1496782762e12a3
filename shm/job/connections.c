#include "shm/job/connections.h"

#include <unistd.h>

/* A list's entries are random job ids, or one of these. */
enum { NO_JOB, IN_DISCONNECT };

enum { LIST_BYTES = CONNECTIONS_PER_PROCESS * sizeof(uint64_t) };

static void replace(struct segment *own, int rank, uint64_t old_id, uint64_t new_id)
{
    _Atomic shm_offset *list = &job_of(own)->processes[rank].connections;
    /* The store pairs with the load in read_list(). The entries publish nothing. */
    if (!atomic_load(list))
        atomic_store(list, heap_allocate(own, LIST_BYTES));
    _Atomic uint64_t *ids = segment_at(own, atomic_load(list));
    for (int i = 0; i < CONNECTIONS_PER_PROCESS; i++) {
        if (atomic_load(&ids[i]) == old_id) {
            atomic_store(&ids[i], new_id);
            return;
        }
    }
}

void connections_add(struct segment *own, int rank, uint64_t job_id)
{
    replace(own, rank, NO_JOB, job_id);
}

void connections_remove(struct segment *own, int rank, uint64_t job_id)
{
    replace(own, rank, job_id, NO_JOB);
}

void connections_begin_disconnect(struct segment *own, int rank)
{
    replace(own, rank, NO_JOB, IN_DISCONNECT);
}

void connections_end_disconnect(struct segment *own, int rank)
{
    replace(own, rank, IN_DISCONNECT, NO_JOB);
}

void connections_end_parenthood(struct job *one, struct job *other)
{
    if (atomic_load(&one->parent_id) == other->id)
        atomic_store(&one->parent_id, NO_JOB);
    if (atomic_load(&other->parent_id) == one->id)
        atomic_store(&other->parent_id, NO_JOB);
}

/* Reading the file is safe whatever a failing rank has left in `connections`. */
static bool read_list(struct segment *segment, int rank, uint64_t entries[CONNECTIONS_PER_PROCESS])
{
    shm_offset list = atomic_load(&job_of(segment)->processes[rank].connections);
    return list && pread(segment->fd, entries, LIST_BYTES, (off_t)list) == LIST_BYTES;
}

bool connections_are_in_disconnect(struct segment *segment, int rank)
{
    uint64_t entries[CONNECTIONS_PER_PROCESS];
    if (!read_list(segment, rank, entries))
        return false;
    for (int i = 0; i < CONNECTIONS_PER_PROCESS; i++)
        if (entries[i] == IN_DISCONNECT)
            return true;
    return false;
}

int connections_read(struct segment *segment, int rank, uint64_t job_ids[CONNECTIONS_PER_PROCESS])
{
    if (!read_list(segment, rank, job_ids))
        return 0;
    int count = 0;
    for (int i = 0; i < CONNECTIONS_PER_PROCESS; i++)
        if (job_ids[i] > IN_DISCONNECT)
            job_ids[count++] = job_ids[i];
    return count;
}
