/* Making and freeing communicators. */
#include "benchmark.h"

static bool ranks_were_right;

static void plan_one_operation(struct bench *bench)
{
    bench->operations = 1;
}

static void start_afresh(struct bench *bench)
{
    (void)bench;
    ranks_were_right = true;
}

static void check_and_free(MPI_Comm comm, int expected_rank)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    ranks_were_right &= rank == expected_rank;
    MPI_Comm_free(&comm);
}

static void run_dup(struct bench *bench, int64_t steps)
{
    for (int64_t step = 0; step < steps; step++) {
        MPI_Comm copy;
        MPI_Comm_dup(bench->comm, &copy);
        check_and_free(copy, bench->rank);
    }
}

static void run_split(struct bench *bench, int64_t steps)
{
    for (int64_t step = 0; step < steps; step++) {
        MPI_Comm half;
        MPI_Comm_split(bench->comm, bench->rank % 2, -bench->rank, &half);
        check_and_free(half, (bench->size - 1 - bench->rank) / 2);
    }
}

static bool had_right_ranks(struct bench *bench, int64_t steps)
{
    (void)bench;
    (void)steps;
    return ranks_were_right;
}

static const struct family duplicating = {plan_one_operation, .fill = start_afresh, .run = run_dup,
                                          .has_right_data = had_right_ranks};
static const struct family splitting = {plan_one_operation, .fill = start_afresh, .run = run_split,
                                        .has_right_data = had_right_ranks};

const struct benchmark communicator_benchmarks[] = {
    {"comm_dup", "MPI_Comm_dup and MPI_Comm_free", &duplicating, .unit = 0},
    {"comm_split", "MPI_Comm_split into odd and even ranks, and MPI_Comm_free", &splitting,
     .unit = 0},
    {0},
};
