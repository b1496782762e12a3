/* Prints how many KiB of shared memory each collective newly touches beside its buffers, which
 * come from MPI_Alloc_mem if there is an argument. A second copy would show up there. */
#include "segment.h"

enum { COUNT = 1 << 17, RANKS = 3, CALLS_FOR_A_BOARD = 8 };

static double *in, *out;
static const int counts[RANKS] = {COUNT, COUNT, COUNT}, starts[RANKS] = {0, COUNT, 2 * COUNT};

static double *get_buffer(bool is_shared)
{
    size_t bytes = (size_t)RANKS * COUNT * sizeof(double);
    double *buffer = NULL;
    if (is_shared)
        MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &buffer);
    else
        buffer = job_allocate(bytes);
    return memset(buffer, 0, bytes);
}

static void report(const char *name)
{
    static int64_t before;
    MPI_Barrier(MPI_COMM_WORLD);
    int64_t now = segment_bytes();
    if (world_rank == 0 && name)
        printf("%s %" PRId64 "\n", name, (now - before) / 1024);
    before = now;
    MPI_Barrier(MPI_COMM_WORLD);
}

#define TRY(name, ...) (MPI_##name(__VA_ARGS__, MPI_COMM_WORLD), report(#name))
#define REGULAR(buffer) buffer, COUNT, MPI_DOUBLE
#define VARYING(buffer) buffer, counts, starts, MPI_DOUBLE

int main(int argc, char **argv)
{
    (void)argv;
    job_start();
    in = get_buffer(argc > 1);
    out = get_buffer(argc > 1);
    for (int i = 0; i < CALLS_FOR_A_BOARD; i++)
        report(NULL);
    TRY(Bcast, REGULAR(in), 1);
    TRY(Gather, REGULAR(in), REGULAR(out), 1);
    TRY(Gatherv, REGULAR(in), VARYING(out), 1);
    TRY(Scatter, REGULAR(in), REGULAR(out), 1);
    TRY(Scatterv, VARYING(in), REGULAR(out), 1);
    TRY(Allgather, REGULAR(in), REGULAR(out));
    TRY(Allgatherv, REGULAR(in), VARYING(out));
    TRY(Alltoall, REGULAR(in), REGULAR(out));
    TRY(Alltoallv, VARYING(in), VARYING(out));
    TRY(Reduce, in, REGULAR(out), MPI_SUM, 1);
    TRY(Allreduce, in, REGULAR(out), MPI_SUM);
    TRY(Allreduce, MPI_IN_PLACE, REGULAR(out), MPI_SUM);
    TRY(Reduce_scatter_block, in, REGULAR(out), MPI_SUM);
    TRY(Reduce_scatter, in, out, counts, MPI_DOUBLE, MPI_SUM);
    return job_finish();
}
