/* random SEED STEPS: a random program with no race, by a naive model that keeps every access.
 * With a third argument, one access that races follows. */
#include "turns.h"

enum { RANKS = 4, INTS = 64, MAX_STEPS = 4096, NEVER = MAX_STEPS + 1 };

enum verb { PUT, GET, SUM, FLUSH, FLUSH_LOCAL, MESSAGE, BARRIER };

struct step {
    enum verb verb;
    int rank, target, first, count, stride;
    int finished_at; /* the number of a step of the same rank */
};

static struct step steps[MAX_STEPS];
static int step_count;
static int heard[RANKS][RANKS]; /* by whom and of whom: so many steps lie before */
static int buffers[MAX_STEPS][2 * INTS];
static uint64_t state;
static MPI_Win win;

static int pick(int bound)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % (unsigned)bound);
}

static struct step pick_step(void)
{
    static const enum verb verbs[] = {PUT,   PUT,   GET,   GET,         GET,     SUM,    SUM,
                                      FLUSH, FLUSH, FLUSH, FLUSH_LOCAL, MESSAGE, MESSAGE};
    struct step step = {.verb = pick(100) ? verbs[pick(LENGTH(verbs))] : BARRIER};
    step.rank = pick(RANKS);
    step.target = step.verb == MESSAGE ? (step.rank + 1 + pick(RANKS - 1)) % RANKS : pick(2);
    step.count = 1 + pick(12);
    step.stride = 1 + pick(5);
    step.first = pick(INTS - (step.count - 1) * step.stride);
    step.finished_at = NEVER;
    return step;
}

static uint64_t ints_of(const struct step *step)
{
    uint64_t ints = 0;
    for (int i = 0; i < step->count; i++)
        ints |= (uint64_t)1 << (step->first + i * step->stride);
    return ints;
}

static bool races(const struct step *step)
{
    for (const struct step *old = steps; step->verb <= SUM && old < steps + step_count; old++) {
        bool overlaps =
            old->verb <= SUM && old->target == step->target && (ints_of(old) & ints_of(step));
        int known = old->rank == step->rank ? step_count : heard[step->rank][old->rank];
        if (overlaps && (old->verb != step->verb || old->verb == PUT) && old->finished_at >= known)
            return true;
    }
    return false;
}

static void hear(int listener, int teller)
{
    for (int rank = 0; rank < RANKS; rank++)
        if (heard[teller][rank] > heard[listener][rank])
            heard[listener][rank] = heard[teller][rank];
    heard[listener][teller] = step_count;
}

static void model(struct step step)
{
    bool flushes = step.verb == FLUSH || step.verb == FLUSH_LOCAL;
    for (struct step *old = steps; flushes && old < steps + step_count; old++)
        if (old->rank == step.rank && old->target == step.target && old->finished_at == NEVER &&
            (step.verb == FLUSH || old->verb == GET))
            old->finished_at = step_count;
    if (step.verb == MESSAGE)
        hear(step.target, step.rank);
    for (int pair = 0; step.verb == BARRIER && pair < RANKS * RANKS; pair++)
        hear(pair / RANKS, pair % RANKS);
    steps[step_count++] = step;
}

static void access_window(struct step step)
{
    int *data = buffers[step_count];
    MPI_Datatype type;
    MPI_Type_vector(step.count, 1, step.stride, MPI_INT, &type);
    MPI_Type_commit(&type);
    if (step.verb == PUT)
        MPI_Put(data, step.count, MPI_INT, step.target, step.first, 1, type, win);
    else if (step.verb == GET)
        MPI_Get(data, step.count, MPI_INT, step.target, step.first, 1, type, win);
    else
        MPI_Accumulate(data, step.count, MPI_INT, step.target, step.first, 1, type, MPI_SUM, win);
    MPI_Type_free(&type);
}

static void take(struct step step)
{
    if (step.verb == BARRIER)
        MPI_Barrier(WORLD);
    else if (step.verb == MESSAGE)
        pass_message(step.rank, step.target);
    else if (step.rank != world_rank)
        return;
    else if (step.verb == FLUSH)
        MPI_Win_flush(step.target, win);
    else if (step.verb == FLUSH_LOCAL)
        MPI_Win_flush_local(step.target, win);
    else
        access_window(step);
}

static struct step pick_step_that(bool must_race)
{
    struct step step = pick_step();
    while (races(&step) != must_race)
        step = pick_step();
    return step;
}

int main(int argc, char **argv)
{
    job_start();
    EXPECT(argc >= 3 && world_size == RANKS);
    state = strtoul(argv[1], NULL, 10);
    int length = (int)strtol(argv[2], NULL, 10);
    EXPECT(length < MAX_STEPS);
    int *memory;
    MPI_Win_allocate(INTS * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &memory, &win);
    MPI_Win_lock_all(0, win);
    /* A barrier may leave nothing to race with. */
    while (step_count < length || steps[step_count - 1].verb > SUM) {
        struct step step = pick_step_that(false);
        take(step);
        model(step);
    }
    if (argc > 3)
        take(pick_step_that(true));
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    return job_finish();
}
