/* Applications in which all ranks deal out their data anew. Each step writes what it sends and
 * reads what it received. */
#include "pattern.h"
#include "work.h"

#include <stdlib.h>

static int *send_counts, *receive_counts, *starts;

static bool counts_vary(const struct bench *bench)
{
    return *(const bool *)bench->benchmark->detail;
}

static void plan_blocks(struct bench *bench)
{
    bench->operations = 1;
    bench->send_bytes = bench->receive_bytes = (size_t)bench->size * (size_t)bench->bytes;
}

static void open_lists(struct bench *bench)
{
    send_counts = allocate((size_t)bench->size, sizeof *send_counts);
    receive_counts = allocate((size_t)bench->size, sizeof *receive_counts);
    starts = allocate((size_t)bench->size, sizeof *starts);
    for (int rank = 0; rank < bench->size; rank++)
        starts[rank] = rank * bench->bytes;
}

static void fill_blocks(struct bench *bench)
{
    for (int rank = 0; rank < bench->size; rank++)
        pattern_fill(pattern_of(bench, bench->rank, rank), bench->send + starts[rank],
                     (size_t)bench->bytes);
}

/* From a quarter of the size to all of it, and another from each step to the next. */
static int bytes_between(const struct bench *bench, int sender, int receiver, int64_t step)
{
    int64_t quarters = counts_vary(bench) ? (sender + 2 * receiver + step) % 4 + 1 : 4;
    return (int)(bench->bytes * quarters / 4);
}

static void run_transpose(struct bench *bench, int64_t steps)
{
    for (int64_t step = 0; step < steps; step++) {
        rewrite_lines(bench->send, bench->send_bytes);
        MPI_Alltoall(bench->send, bench->bytes, MPI_BYTE, bench->receive, bench->bytes, MPI_BYTE,
                     bench->comm);
        read_lines(bench->receive, bench->receive_bytes);
    }
}

static void run_migration(struct bench *bench, int64_t steps)
{
    for (int64_t step = 0; step < steps; step++) {
        for (int rank = 0; rank < bench->size; rank++) {
            send_counts[rank] = bytes_between(bench, bench->rank, rank, step);
            rewrite_lines(bench->send + starts[rank], (size_t)send_counts[rank]);
        }
        MPI_Alltoall(send_counts, 1, MPI_INT, receive_counts, 1, MPI_INT, bench->comm);
        MPI_Alltoallv(bench->send, send_counts, starts, MPI_BYTE, bench->receive, receive_counts,
                      starts, MPI_BYTE, bench->comm);
        for (int rank = 0; rank < bench->size; rank++)
            read_lines(bench->receive + starts[rank], (size_t)receive_counts[rank]);
    }
}

static void run_redistribution(struct bench *bench, int64_t steps)
{
    if (counts_vary(bench))
        run_migration(bench, steps);
    else
        run_transpose(bench, steps);
}

static bool has_all_blocks(struct bench *bench, int64_t steps)
{
    for (int rank = 0; rank < bench->size; rank++)
        if (!pattern_is_in(pattern_of(bench, rank, bench->rank), bench->receive + starts[rank],
                           (size_t)bytes_between(bench, rank, bench->rank, steps - 1)))
            return false;
    return true;
}

static void close_lists(struct bench *bench)
{
    (void)bench;
    free(send_counts);
    free(receive_counts);
    free(starts);
}

static const struct family dealing = {
    .plan = plan_blocks,
    .open = open_lists,
    .fill = fill_blocks,
    .run = run_redistribution,
    .has_right_data = has_all_blocks,
    .close = close_lists,
    .touches_its_data = true,
};

const struct benchmark redistribution_benchmarks[] = {
    {"transpose", "MPI_Alltoall between computations, as in a parallel FFT", &dealing, 1,
     .detail = &(const bool){false}},
    {"migration", "Counts by MPI_Alltoall, then that many particles by MPI_Alltoallv", &dealing, 1,
     .detail = &(const bool){true}},
    {0},
};
