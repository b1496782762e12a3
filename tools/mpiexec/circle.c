#include "tools/mpiexec/circle.h"

#include "shm/job/ties.h"

#include <stdlib.h>

bool circle_has(const struct circle *circle, uint64_t job_id)
{
    for (int i = 0; i < circle->count; i++)
        if (circle->job_ids[i] == job_id)
            return true;
    return false;
}

static void add(struct circle *circle, uint64_t job_id)
{
    circle->job_ids = reallocate(circle->job_ids, (size_t)(circle->count + 1) * sizeof job_id);
    circle->job_ids[circle->count++] = job_id;
}

static void follow_tie(struct circle *circle, uint64_t one, uint64_t other)
{
    bool has_one = circle_has(circle, one);
    if (other && has_one != circle_has(circle, other))
        add(circle, has_one ? other : one);
}

static void follow_ties_of(struct circle *circle, struct world *world)
{
    follow_tie(circle, world->id, atomic_load(&world->job->parent_id));
    for (int rank = 0; rank < world->size; rank++) {
        uint64_t others[TIES_PER_PROCESS];
        int count = ties_read(&world->segment, rank, others);
        for (int i = 0; i < count; i++)
            follow_tie(circle, world->id, others[i]);
    }
}

struct circle circle_of(uint64_t job_id)
{
    struct circle circle = {0};
    add(&circle, job_id);
    for (int known = 0; known < circle.count;) {
        known = circle.count;
        FOR_EACH_WORLD (world)
            follow_ties_of(&circle, world);
    }
    return circle;
}

void circle_free(struct circle *circle)
{
    free(circle->job_ids);
}

/* One that sleeps there waits for another that is awake, or for one that will never come. */
static bool has_parting_rank(void)
{
    FOR_EACH_RANK (rank)
        if (!diagnose_rank_sleeps(&rank->world->segment, rank->number) &&
            ties_are_parting(&rank->world->segment, rank->number))
            return true;
    return false;
}

/* The second look finds a rank that was woken during the first. */
bool circles_are_changing(void)
{
    for (int look = 0; look < 2; look++)
        if (has_parting_rank())
            return true;
    return false;
}
