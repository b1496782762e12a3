#include "measure.h"

#include "buffers.h"
#include "work.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STEPS = 1 << 30, MOST_GROWTH = 30, ROUNDS_TO_CALIBRATE = 20000 };

typedef void runner(struct bench *bench, int64_t steps);

bool bench_plan(struct bench *bench)
{
    bench->benchmark->family->plan(bench);
    return buffers_plan(bench);
}

void bench_open(struct bench *bench)
{
    buffers_allocate(bench);
    if (bench->benchmark->family->open)
        bench->benchmark->family->open(bench);
}

void bench_close(struct bench *bench)
{
    if (bench->benchmark->family->close)
        bench->benchmark->family->close(bench);
    buffers_free(bench);
}

/* Returns the seconds that the slowest rank took. */
static double time_together(struct bench *bench, runner *run, int64_t steps)
{
    /* Ranks that slept through the first barrier are awake for the second. */
    MPI_Barrier(bench->comm);
    MPI_Barrier(bench->comm);
    double start = MPI_Wtime();
    run(bench, steps);
    double mine = MPI_Wtime() - start, slowest;
    MPI_Allreduce(&mine, &slowest, 1, MPI_DOUBLE, MPI_MAX, bench->comm);
    return fmax(slowest, MPI_Wtick());
}

static double run_trial(struct bench *bench, int64_t steps)
{
    const struct family *family = bench->benchmark->family;
    buffers_fill(bench, steps);
    double seconds = time_together(bench, family->run, steps);
    use_buffers_of(bench, steps - 1);
    if (!family->has_right_data(bench, steps))
        abort_for_wrong_data(bench);
    return seconds;
}

/* How many steps fill a trial. Finding out also warms up caches and connections. */
static int64_t count_steps(struct bench *bench, double wanted_seconds)
{
    int64_t most = bench->is_cold ? bench->copies : MOST_STEPS;
    run_trial(bench, 1);
    for (int64_t steps = 2;;) {
        double growth = wanted_seconds / run_trial(bench, steps);
        /* One slow trial may have lost its core for a while. */
        if (growth <= 1)
            growth = wanted_seconds / run_trial(bench, steps);
        if (growth <= 1 || steps == most)
            return steps;
        steps = (int64_t)fmin(ceil((double)steps * fmin(1.2 * growth, MOST_GROWTH)), (double)most);
    }
}

static int compare_doubles(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double quantile(const double *sorted, int count, double fraction)
{
    double position = fraction * (count - 1);
    double below = sorted[(int)floor(position)], above = sorted[(int)ceil(position)];
    return below + (above - below) * (position - floor(position));
}

static void only_compute(struct bench *bench, int64_t steps)
{
    for (int64_t step = 0; step < steps; step++)
        compute(bench->work);
}

static double run_work_alone(struct bench *bench, int64_t steps)
{
    return time_together(bench, only_compute, steps);
}

/* The sorted microseconds of one operation in each trial, for the caller to free. */
static double *run_trials(struct bench *bench, double (*trial)(struct bench *, int64_t),
                          int64_t steps)
{
    int trials = bench->options->trials;
    double *times = allocate((size_t)trials, sizeof *times);
    for (int i = 0; i < trials; i++)
        times[i] = trial(bench, steps) * 1e6 / (double)(steps * bench->operations);
    qsort(times, (size_t)trials, sizeof *times, compare_doubles);
    return times;
}

static double median_of(const struct bench *bench, double *times)
{
    double median = quantile(times, bench->options->trials, 0.5);
    free(times);
    return median;
}

/* Puts as much work between start and wait as the collective takes alone, and returns the
 * percentage of the shorter of the two that the other hides. */
static double measure_overlap(struct bench *bench, int64_t steps, double alone)
{
    bench->work = ROUNDS_TO_CALIBRATE;
    double per_round = median_of(bench, run_trials(bench, run_work_alone, 1)) / ROUNDS_TO_CALIBRATE;
    bench->work = (int64_t)ceil(alone / per_round);
    double work = median_of(bench, run_trials(bench, run_work_alone, steps));
    double both = median_of(bench, run_trials(bench, run_trial, steps));
    bench->work = 0;
    return 100 * fmin(fmax((alone + work - both) / fmin(alone, work), 0), 1);
}

void bench_measure(struct bench *bench, struct result *result)
{
    int64_t steps = count_steps(bench, bench->options->trial_seconds);
    int trials = bench->options->trials;
    result->ranks = bench->size;
    result->bytes = bench->bytes;
    result->trials = trials;
    result->operations = steps * bench->operations;

    double *times = run_trials(bench, run_trial, steps);
    result->min = times[0];
    result->lower_quartile = quantile(times, trials, 0.25);
    result->upper_quartile = quantile(times, trials, 0.75);
    result->max = times[trials - 1];
    result->median = median_of(bench, times);
    if (bench->options->measures_overlap && bench->benchmark->form != BLOCKING)
        result->overlap = measure_overlap(bench, steps, result->median);
}
