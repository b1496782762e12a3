/* Collective access. The ranks tell each other what they will touch. If their runs are short and
 * interleaved, they gather them in the segment; otherwise each goes to the file on its own. */
#include "lib/io/access.h"

#include "lib/collective/internal.h"
#include "lib/io/staging.h"

#include <stdlib.h>

/* Runs that start this far apart are long enough, or rare enough, for a system call each. */
enum { GATHER_PITCH = 64 * KIB };

struct plan {
    int64_t start, end, runs;
    int64_t must_go_alone;
};

static struct plan plan_of(const struct access *access)
{
    const struct footprint *footprint = &access->walk.footprint;
    const struct file *file = access->file;
    return (struct plan){footprint->start, footprint->end, footprint->runs,
                         !footprint->ascending || file->atomic ||
                             !file->hints.collective_buffering};
}

/* Sums up the plans in *all. */
static bool gathering_pays(const struct plan *plans, int count, struct plan *all)
{
    double spans = 0;
    *all = (struct plan){.start = INT64_MAX};
    for (const struct plan *plan = plans; plan < plans + count; plan++) {
        if (plan->must_go_alone)
            return false;
        if (plan->runs == 0)
            continue;
        all->start = min64(all->start, plan->start);
        all->end = max64(all->end, plan->end);
        all->runs += plan->runs;
        spans += (double)(plan->end - plan->start);
    }
    int64_t span = all->end - all->start;
    return all->runs > count && spans > (double)span && span / GATHER_PITCH < all->runs;
}

static void go_alone(struct access *access)
{
    list_remove(&access->link);
    if (access->nonblocking) {
        background_start(access);
    } else {
        independent_run(access);
        access_complete(access);
    }
}

static void choose_way(struct access *access)
{
    struct plan all;
    request_finish(&access->exchange, NULL);
    bool gather = gathering_pays(access->plans, access->file->comm->size, &all);
    free(access->plans);
    if (gather)
        staging_begin(access, all.start, all.end);
    else
        go_alone(access);
}

static bool advance(struct access *access)
{
    if (access->exchange) {
        if (!access->exchange->complete)
            return false;
        choose_way(access);
    } else if (staging_is_done(access)) {
        staging_end(access);
        list_remove(&access->link);
        access_complete(access);
    } else {
        return staging_step(access);
    }
    return true;
}

static bool advance_oldest(struct task *task)
{
    struct file *file = CONTAINER_OF(task, struct file, collective_task);
    bool moved = advance(CONTAINER_OF(file->collectives.next, struct access, link));
    if (!list_is_empty(&file->collectives))
        task_schedule(task);
    return moved;
}

void collective_start(struct access *access)
{
    struct file *file = access->file;
    int size = file->comm->size;
    access->plans = allocate(((size_t)size + 1) * sizeof *access->plans);
    struct plan *mine = &access->plans[size];
    *mine = plan_of(access);
    access->exchange = comm_iallgather(file->comm, mine, access->plans, sizeof *mine);

    list_append(&file->collectives, &access->link);
    file->collective_task.run = advance_oldest;
    task_schedule(&file->collective_task);
}
