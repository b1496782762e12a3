/* A seeded random program that mixes send modes, sizes, wildcards, datatypes, collectives and
 * windows, and checks every byte. Usage: random_program [SEED [PHASES]]
 *
 * Ranks: 1 2 3 8 64
 * Ranks: 2 7 with RINGMPI_RING_BYTES=512 RINGMPI_POOL_BYTES=64K RINGMPI_BACKLOG_LIMIT=1M
 * Ranks: 4 with RINGMPI_EAGER_LIMIT=0
 */
#include "test/jobs/stress/collectives.h"
#include "test/jobs/stress/messages.h"
#include "test/jobs/stress/windows.h"

static void run_phase(struct stage *stage);

/* Goes on for a while in a random part of the communicator, in a random order of ranks. */
static void split_up(struct stage *stage)
{
    int colour = random_below(&stage->whim, random_between(&stage->plan, 1, 3));
    struct stage part = {.plan = next_random(&stage->plan) + (uint64_t)colour};
    part.whim = next_random(&stage->whim);
    MPI_Comm_split(stage->comm, colour, random_seed(&stage->whim), &part.comm);
    MPI_Comm_rank(part.comm, &part.rank);
    MPI_Comm_size(part.comm, &part.size);
    for (int phases = random_below(&part.plan, 4); phases > 0; phases--)
        run_phase(&part);
    MPI_Comm_free(&part.comm);
}

static void run_phase(struct stage *stage)
{
    int choice = random_below(&stage->plan, 10);
    if (choice < 4)
        exchange_messages(stage);
    else if (choice < 8)
        run_collectives(stage, choice == 7 ? run_phase : NULL);
    else if (choice == 8)
        use_window(stage);
    else
        split_up(stage);
}

int main(int argc, char **argv)
{
    job_start();
    uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 10) : (uint64_t)world_size;
    long phases = argc > 2 ? strtol(argv[2], NULL, 10) : 20 + 300 / world_size;
    struct stage stage = {MPI_COMM_WORLD, world_rank, world_size, .plan = seed};
    stage.whim = next_random(&stage.plan) + (uint64_t)world_rank;

    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (long phase = 0; phase < phases; phase++)
        run_phase(&stage);
    return job_finish();
}
