#include "sweep.h"

#include "buffers.h"
#include "circumstances.h"
#include "collectives.h"
#include "formats.h"
#include "measure.h"
#include "output.h"
#include "race.h"
#include "settings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* An MPI may set up its fastest path only for a communicator that has seen some use. */
enum { WARM_UP_BARRIERS = 16, LONGEST_NAP_MICROSECONDS = 100000 };

/* One benchmark on one number of ranks. */
struct task {
    const struct benchmark *benchmark;
    int ranks;
};

struct sweep {
    const struct options *options;
    struct task *tasks; /* by rising rank count */
    int task_count;
    struct result circumstances;
    struct results *results;
    double start;
};

static bool has_a_race(const struct benchmark *benchmark)
{
    struct words entrants = race_entrants(MPI_COMM_WORLD, benchmark);
    free(entrants.items);
    return entrants.count > 1;
}

/* With --race and no names, only what has more than one algorithm is worth the time. */
static bool is_wanted(const struct options *options, const struct benchmark *benchmark)
{
    return options_select(options, benchmark) &&
           (!options->races || options->names.count > 0 || has_a_race(benchmark));
}

static void add_tasks(struct sweep *sweep, int ranks)
{
    for (const struct group *group = all_groups(); group->name; group++) {
        for (const struct benchmark *each = group->benchmarks; each->name; each++) {
            if (ranks < group->fewest_ranks || !is_wanted(sweep->options, each))
                continue;
            sweep->tasks = grow(sweep->tasks, sweep->task_count, sizeof *sweep->tasks);
            sweep->tasks[sweep->task_count++] = (struct task){each, ranks};
        }
    }
}

static struct result describe_case(const struct sweep *sweep, const struct bench *bench,
                                   const char *algorithm)
{
    struct result result = sweep->circumstances;
    result.benchmark = bench->benchmark->name;
    result.algorithm = algorithm;
    result.buffers = bench->is_cold ? "cold" : bench->benchmark->unit ? "warm" : NULL;
    if (bench->benchmark->collective)
        collective_describe(bench, &result);
    /* A race's hints come before the setting. */
    if (strcmp(algorithm, DEFAULT_ALGORITHM) == 0)
        result.forced_algorithm = forced_algorithm(bench->benchmark, result.library);
    return result;
}

/* Whoever gave such an option would believe that the results show its effect. */
static void refuse_idle_options(const struct sweep *sweep)
{
    bool has_type = false, has_op = false, has_wait = false, has_cold = false;
    for (int i = 0; i < sweep->task_count; i++) {
        struct bench bench = {sweep->tasks[i].benchmark, .options = sweep->options};
        struct result result = describe_case(sweep, &bench, "");
        has_type |= result.datatype != NULL;
        has_op |= result.operation != NULL;
        has_wait |= bench.benchmark->form != BLOCKING;
        has_cold |= buffers_can_be_cold(bench.benchmark);
    }
    if (sweep->options->is_cold && !has_cold)
        refuse("--cold is for benchmarks that have a size and are not patterns, and none of these "
               "is one");
    if (sweep->options->element && !has_type)
        refuse("--type is for collectives that move data, and none of these benchmarks is one");
    if (sweep->options->has_op && !has_op)
        refuse("--op is for reductions, and none of these benchmarks is one");
    if (sweep->options->measures_overlap && !has_wait)
        refuse("--overlap is for nonblocking and persistent collectives, and none of these "
               "benchmarks is one\n  Name one such as iallreduce.");
}

static void list_tasks(struct sweep *sweep)
{
    struct numbers counts = sweep->options->ranks;
    if (counts.count == 0 && world_size() > 1)
        numbers_add_range(&counts, 2, world_size(), 2);
    int64_t most = counts.count > 0 ? counts.items[counts.count - 1] : 2;
    if (most > world_size())
        refuse("this takes %" PRId64 " ranks, and the job has %d\n"
               "  Start it with `mpiexec -n %" PRId64 " mpibench`, or see `mpibench --help`.",
               most, world_size(), most);
    if (sweep->options->races && !has_a_race(find_benchmark("barrier")))
        refuse("--race and --tune need RingMPI, because this MPI does not list its algorithms");
    for (int i = 0; i < counts.count; i++)
        add_tasks(sweep, (int)counts.items[i]);
    if (sweep->task_count == 0)
        refuse("none of these benchmarks can run with this MPI on so few ranks");
    refuse_idle_options(sweep);
}

static struct numbers sizes_for(const struct options *options, const struct benchmark *benchmark)
{
    struct numbers asked = options->sizes, sizes = {0};
    if (asked.count == 0)
        numbers_add_range(&asked, 8, 2 * MIB, 4);
    int unit = benchmark->collective ? collective_unit(options, benchmark) : benchmark->unit;
    for (int i = 0; i < asked.count; i++) {
        /* Not every derived datatype can be empty. */
        int64_t bytes = asked.items[i] == 0 && unit > 1 ? 1 : asked.items[i];
        numbers_add(&sizes, unit ? (bytes + unit - 1) / unit * unit : 0);
    }
    return sizes;
}

static void record(struct sweep *sweep, struct bench *bench, const char *algorithm)
{
    struct result result = describe_case(sweep, bench, algorithm);
    bench_open(bench);
    bench_measure(bench, &result);
    bench_close(bench);
    if (bench->rank != 0)
        return;
    results_add(sweep->results, &result);
    if (output_shows_table(sweep->options))
        table_write_row(stdout, sweep->results, sweep->results->count - 1);
    fflush(stdout);
}

static void race(struct sweep *sweep, struct bench *bench, struct words entrants)
{
    for (int i = 0; i < entrants.count; i++) {
        race_force(bench->comm, bench->benchmark, entrants.items[i]);
        record(sweep, bench, entrants.items[i]);
    }
    race_force(bench->comm, bench->benchmark, DEFAULT_ALGORITHM);
}

static void run_task(struct sweep *sweep, struct task task, MPI_Comm comm)
{
    const struct options *options = sweep->options;
    struct numbers sizes = sizes_for(options, task.benchmark);
    struct words entrants =
        options->races ? race_entrants(comm, task.benchmark) : (struct words){0};
    struct bench bench = {task.benchmark, options, comm, .rank = world_rank(), .size = task.ranks};
    for (int i = 0; i < sizes.count; i++) {
        bench.bytes = (int)sizes.items[i];
        if (!bench_plan(&bench)) {
            if (bench.rank == 0)
                warn("skipping %s from %s up: its buffers would exceed --memory %s, or 2 GiB each",
                     task.benchmark->name, figure_of_bytes(bench.bytes).text,
                     figure_of_bytes(options->memory).text);
            break;
        }
        record(sweep, &bench, DEFAULT_ALGORITHM);
        if (entrants.count > 1)
            race(sweep, &bench, entrants);
    }
    free(entrants.items);
}

static void show_progress(const struct sweep *sweep, int index)
{
    struct task task = sweep->tasks[index];
    if (world_rank() == 0 && !sweep->options->is_quiet)
        fprintf(stderr, "[%d/%d, %.0f s] %s on %d ranks\n", index + 1, sweep->task_count,
                MPI_Wtime() - sweep->start, task.benchmark->name, task.ranks);
}

/* Most MPIs spin in a barrier, which would take cores from the ranks that are being timed. */
static void nap_until_all_arrive(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    int have_arrived = false;
    for (long microseconds = 50; !have_arrived;) {
        nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
        if (microseconds < LONGEST_NAP_MICROSECONDS)
            microseconds += microseconds / 4;
        MPI_Test(&request, &have_arrived, MPI_STATUS_IGNORE);
    }
}

/* Runs the tasks from `first` up to `end`, which all take the same ranks. */
static void run_tasks(struct sweep *sweep, int first, int end)
{
    bool takes_part = world_rank() < sweep->tasks[first].ranks;
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, takes_part ? 0 : MPI_UNDEFINED, 0, &comm);
    if (takes_part) {
        for (int i = 0; i < WARM_UP_BARRIERS; i++)
            MPI_Barrier(comm);
        for (int i = first; i < end; i++) {
            show_progress(sweep, i);
            run_task(sweep, sweep->tasks[i], comm);
            if (world_rank() == 0)
                output_save_so_far(sweep->options, sweep->results);
        }
        MPI_Comm_free(&comm);
    }
    nap_until_all_arrive();
}

void sweep(const struct options *options, struct results *results)
{
    struct sweep sweep = {.options = options, .results = results, .start = MPI_Wtime()};
    list_tasks(&sweep);
    for (int i = 0; i < sweep.task_count && options->outputs[OUTPUT_SVG]; i++)
        if (sweep.tasks[i].benchmark != sweep.tasks[0].benchmark)
            refuse(SVG_NEEDS_ONE_BENCHMARK);
    sweep.circumstances = describe_circumstances(options);
    for (int first = 0, end = 0; first < sweep.task_count; first = end) {
        while (end < sweep.task_count && sweep.tasks[end].ranks == sweep.tasks[first].ranks)
            end++;
        run_tasks(&sweep, first, end);
    }
    free(sweep.tasks);
}
