/* Times each copy kernel beside the C library's, in one process and through a bare pipeline between
 * two. The pipeline is what the transport would cost with no MPI in it. `make time-copies` runs it.
 */
#include "shm/copy.h"
#include "shm/base/base.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TRIALS = 15, TRIAL_BYTES = 16 * MIB, LONGEST = 16 * MIB, POOL_BYTES = 2 * MIB };

static const int64_t sizes[] = {256, KIB, 8 * KIB, 64 * KIB, MIB, LONGEST};

struct contender {
    const char *name;
    copy_kernel *kernel;
};

struct pipeline {
    alignas(LINE_PAIR) _Atomic int64_t written;
    alignas(LINE_PAIR) _Atomic int64_t read;
    alignas(PREFETCH_PAGE) char pool[POOL_BYTES];
};

static struct pipeline *outgoing, *incoming;
static char *source, *target;
static bool is_child;

static void copy_with_libc(void *restrict to, const void *restrict from, size_t bytes)
{
    memcpy(to, from, bytes);
}

static int64_t piece_bytes_for(int64_t bytes)
{
    return min64(bytes, max64(4 * KIB, min64(bytes / 4, 32 * KIB)));
}

static void write_message(copy_kernel *kernel, int64_t bytes)
{
    static int64_t written, read;
    int64_t piece = piece_bytes_for(bytes);
    for (int64_t done = 0; done < bytes; done += piece) {
        int64_t start = round_up(written, piece);
        written = start + piece;
        while (written - read > POOL_BYTES)
            read = atomic_load(&outgoing->read);
        kernel(outgoing->pool + start % POOL_BYTES, target + done, (size_t)piece);
        atomic_store_explicit(&outgoing->written, written, memory_order_release);
    }
}

static void read_message(copy_kernel *kernel, int64_t bytes)
{
    static int64_t read;
    int64_t piece = piece_bytes_for(bytes);
    for (int64_t done = 0; done < bytes; done += piece) {
        int64_t start = round_up(read, piece);
        read = start + piece;
        while (atomic_load(&incoming->written) < read)
            continue;
        kernel(target + done, incoming->pool + start % POOL_BYTES, (size_t)piece);
        atomic_store_explicit(&incoming->read, read, memory_order_release);
    }
}

/* Each step makes two copies in a row. */
typedef void step_function(copy_kernel *kernel, int64_t bytes);

static void copy_there_and_back(copy_kernel *kernel, int64_t bytes)
{
    kernel(target, source, (size_t)bytes);
    kernel(source, target, (size_t)bytes);
}

/* As in the library, only the writer's kernel varies. */
static void ping_pong(copy_kernel *kernel, int64_t bytes)
{
    copy_kernel *reader = kernel == copy_with_libc ? kernel : copy_long;
    if (is_child)
        read_message(reader, bytes);
    write_message(kernel, bytes);
    if (!is_child)
        read_message(reader, bytes);
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double time_trial(step_function *step, copy_kernel *kernel, int64_t bytes)
{
    int64_t steps = min64(TRIAL_BYTES / bytes, 10000);
    int64_t start = clock_nanoseconds();
    for (int64_t i = 0; i < steps; i++)
        step(kernel, bytes);
    return (double)(clock_nanoseconds() - start) / 1e3 / 2 / (double)steps;
}

/* The contenders take turns, so that a change in the machine's load meets them all. */
static void print_row(step_function *step, const struct contender *contenders, int64_t bytes)
{
    double times[STORE_KIND_COUNT + 3][TRIALS];
    for (int trial = 0; trial < TRIALS; trial++)
        for (int i = 0; contenders[i].name; i++)
            times[i][trial] = time_trial(step, contenders[i].kernel, bytes);
    printf("%-12lld", (long long)bytes);
    for (int i = 0; contenders[i].name; i++) {
        qsort(times[i], TRIALS, sizeof(double), ascending);
        printf("%11.3f", times[i][TRIALS / 2]);
    }
    printf("\n");
}

static void print_table(const char *title, step_function *step)
{
    enum simd_level level = cpu_simd_level();
    const struct contender contenders[] = {
        {"memcpy", copy_with_libc},
        {"baseline", copy_kernel_for(SIMD_BASELINE, STORE_VECTOR)},
        {"vector", copy_kernel_for(level, STORE_VECTOR)},
        {"string", copy_kernel_for(level, STORE_STRING)},
        {"streaming", copy_kernel_for(level, STORE_STREAMING)},
        {NULL, NULL},
    };
    printf("%s, in microseconds\n%-12s", title, "bytes");
    for (int i = 0; contenders[i].name; i++)
        printf("%11s", contenders[i].name);
    printf("\n");
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++)
        print_row(step, contenders, sizes[i]);
    fflush(stdout);
}

int main(void)
{
    source = memset(allocate(LONGEST), 1, LONGEST);
    target = memset(allocate(LONGEST), 2, LONGEST);
    print_table("One copy", copy_there_and_back);

    struct pipeline *pipelines = mmap(NULL, 2 * sizeof *pipelines, PROT_READ | PROT_WRITE,
                                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pipelines == MAP_FAILED || cpu_usable_count() < 2)
        die("the pipeline needs shared memory and two CPUs");
    pid_t child = fork();
    is_child = child == 0;
    if (child < 0 || (is_child && !freopen("/dev/null", "w", stdout)))
        die("cannot start the pipeline's second process");
    outgoing = &pipelines[is_child];
    incoming = &pipelines[!is_child];
    print_table("One way through the pipeline", ping_pong);
    return EXIT_SUCCESS;
}
