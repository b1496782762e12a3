#include "measure.h"

#include "pattern.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, MOST_STEPS = 1 << 30, MOST_GROWTH = 30 };

bool bench_plan(struct bench *bench, const struct options *options)
{
    bench->benchmark->family->plan(bench);
    return bench->send_bytes <= INT_MAX && bench->receive_bytes <= INT_MAX &&
           (int64_t)(bench->send_bytes + bench->receive_bytes) * bench->size <= options->memory;
}

static char *get_buffer(size_t bytes, const struct options *options)
{
    size_t whole_pages = (bytes / PAGE + 1) * PAGE;
    char *buffer = NULL;
    if (options->uses_alloc_mem)
        MPI_Alloc_mem((MPI_Aint)whole_pages, MPI_INFO_NULL, &buffer);
    else
        buffer = aligned_alloc(PAGE, whole_pages);
    return need_memory(buffer);
}

static void free_buffer(char *buffer, const struct options *options)
{
    if (options->uses_alloc_mem)
        MPI_Free_mem(buffer);
    else
        free(buffer);
}

void bench_open(struct bench *bench, const struct options *options)
{
    bench->send = get_buffer(bench->send_bytes, options);
    bench->receive = get_buffer(bench->receive_bytes, options);
    if (bench->benchmark->family->open)
        bench->benchmark->family->open(bench);
}

void bench_close(struct bench *bench, const struct options *options)
{
    if (bench->benchmark->family->close)
        bench->benchmark->family->close(bench);
    free_buffer(bench->send, options);
    free_buffer(bench->receive, options);
}

/* Returns the seconds that the slowest rank took. */
static double run_trial(struct bench *bench, int64_t steps)
{
    const struct family *family = bench->benchmark->family;
    bench->seed++;
    memset(bench->receive, CLEARED_BYTE, bench->receive_bytes);
    family->fill(bench);

    /* Ranks that slept through the first barrier are awake for the second. */
    MPI_Barrier(bench->comm);
    MPI_Barrier(bench->comm);
    double start = MPI_Wtime();
    family->run(bench, steps);
    double mine = MPI_Wtime() - start, slowest;
    MPI_Allreduce(&mine, &slowest, 1, MPI_DOUBLE, MPI_MAX, bench->comm);

    if (!family->has_right_data(bench, steps))
        abort_job("%s of %s on %d ranks gave rank %d wrong data", bench->benchmark->name,
                  figure_of_bytes(bench->bytes).text, bench->size, bench->rank);
    return fmax(slowest, MPI_Wtick());
}

/* How many steps fill a trial. Finding out also warms up caches and connections. */
static int64_t count_steps(struct bench *bench, double wanted_seconds)
{
    run_trial(bench, 1);
    for (int64_t steps = 2;;) {
        double growth = wanted_seconds / run_trial(bench, steps);
        /* One slow trial may have lost its core for a while. */
        if (growth <= 1)
            growth = wanted_seconds / run_trial(bench, steps);
        if (growth <= 1 || steps == MOST_STEPS)
            return steps;
        steps = (int64_t)fmin(ceil((double)steps * fmin(1.2 * growth, MOST_GROWTH)), MOST_STEPS);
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

void bench_measure(struct bench *bench, const struct options *options, struct result *result)
{
    int64_t steps = count_steps(bench, options->trial_seconds);
    int trials = options->trials;
    result->ranks = bench->size;
    result->bytes = bench->bytes;
    result->trials = trials;
    result->operations = steps * bench->operations;

    double *times = allocate((size_t)trials, sizeof *times);
    for (int i = 0; i < trials; i++)
        times[i] = run_trial(bench, steps) * 1e6 / (double)result->operations;
    qsort(times, (size_t)trials, sizeof *times, compare_doubles);
    result->min = times[0];
    result->lower_quartile = quantile(times, trials, 0.25);
    result->median = quantile(times, trials, 0.5);
    result->upper_quartile = quantile(times, trials, 0.75);
    result->max = times[trials - 1];
    free(times);
}
