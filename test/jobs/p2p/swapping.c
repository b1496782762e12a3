/* Data that flows both ways travels in swapped chunks, and arrives whole whatever its length.
 *
 * Ranks: 2 3
 */
#include "test/jobs/p2p/counters.h"

enum { ROUNDS = 40, MOST_WORDS = 90 * 1000 };

typedef void pattern(int count, int round);

static const int counts[] = {200, 1500, 8192, 8193, 20000, MOST_WORDS};
static int *out, *in;

static int word(int rank, int round, int index)
{
    return index * 131 + round * 7 + rank;
}

static void fill(int count, int round)
{
    for (int i = 0; i < count; i++)
        out[i] = word(world_rank, round, i);
}

static void expect_words(const int *words, int count, int rank, int round, int first)
{
    int wrong = 0;
    for (int i = 0; i < count; i++)
        wrong += words[i] != word(rank, round, first + i);
    EXPECT_EQUAL(wrong, 0);
}

static void one_way(int count, int round)
{
    fill(count, round);
    if (world_rank == 0)
        MPI_Send(out, count, MPI_INT, 1, 0, MPI_COMM_WORLD);
    if (world_rank == 1)
        MPI_Recv(in, count, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void shift(int count, int round)
{
    int left = (world_rank + world_size - 1) % world_size;
    fill(count, round);
    MPI_Sendrecv(out, count, MPI_INT, (world_rank + 1) % world_size, 0, in, count, MPI_INT, left, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    expect_words(in, count, left, round, 0);
}

static void all_to_all(int count, int round)
{
    fill(count * world_size, round);
    MPI_Alltoall(out, count, MPI_INT, in, count, MPI_INT, MPI_COMM_WORLD);
    for (int rank = 0; rank < world_size; rank++)
        expect_words(in + (size_t)rank * count, count, rank, round, world_rank * count);
}

static void maximum_in_place(int count, int round)
{
    fill(count, round);
    MPI_Allreduce(MPI_IN_PLACE, out, count, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    expect_words(out, count, world_size - 1, round, 0);
}

/* Returns how many pieces all ranks sent in swapped chunks. */
static unsigned long long run(pattern *step)
{
    struct counter swapped = counter_start("swapped_chunks");
    for (int round = 0; round < ROUNDS; round++)
        step(counts[round % LENGTH(counts)], round);
    unsigned long long count = counter_finish(swapped);
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_UNSIGNED_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    return count;
}

int main(void)
{
    job_start();
    out = job_allocate((size_t)world_size * MOST_WORDS * sizeof *out);
    in = job_allocate((size_t)world_size * MOST_WORDS * sizeof *in);
    EXPECT_EQUAL(run(one_way), 0);
    EXPECT(run(shift) > 0);
    EXPECT(run(all_to_all) > 0);
    EXPECT(run(maximum_in_place) > 0);
    free(out);
    free(in);
    return job_finish();
}
