#include "tools/mpiexec/connected.h"

#include "shm/job/connections.h"

#include <stdlib.h>

bool job_set_has(const struct job_set *connected, uint64_t job_id)
{
    for (int i = 0; i < connected->count; i++)
        if (connected->job_ids[i] == job_id)
            return true;
    return false;
}

static void add(struct job_set *connected, uint64_t job_id)
{
    connected->job_ids =
        reallocate(connected->job_ids, (size_t)(connected->count + 1) * sizeof job_id);
    connected->job_ids[connected->count++] = job_id;
}

static void follow_connection(struct job_set *connected, uint64_t one, uint64_t other)
{
    bool has_one = job_set_has(connected, one);
    if (other && has_one != job_set_has(connected, other))
        add(connected, has_one ? other : one);
}

static void follow_connections_of(struct job_set *connected, struct world *world)
{
    follow_connection(connected, world->id, atomic_load(&world->job->parent_id));
    for (int rank = 0; rank < world->size; rank++) {
        uint64_t others[CONNECTIONS_PER_PROCESS];
        int count = connections_read(&world->segment, rank, others);
        for (int i = 0; i < count; i++)
            follow_connection(connected, world->id, others[i]);
    }
}

struct job_set jobs_connected_to(uint64_t job_id)
{
    struct job_set connected = {0};
    add(&connected, job_id);
    for (int known = 0; known < connected.count;) {
        known = connected.count;
        FOR_EACH_WORLD (world)
            follow_connections_of(&connected, world);
    }
    return connected;
}

void job_set_free(struct job_set *connected)
{
    free(connected->job_ids);
}

/* One that sleeps there waits for another that is awake, or for one that will never come. */
static bool has_disconnecting_rank(void)
{
    FOR_EACH_RANK (rank)
        if (!diagnose_rank_sleeps(&rank->world->segment, rank->number) &&
            connections_are_in_disconnect(&rank->world->segment, rank->number))
            return true;
    return false;
}

/* The second look finds a rank that was woken during the first. */
bool connections_are_changing(void)
{
    for (int look = 0; look < 2; look++)
        if (has_disconnecting_rank())
            return true;
    return false;
}
