/* Does all-to-alls of 1 KiB blocks. Prints the KiB of shared memory, and the most KiB that a rank
 * has of its own, page tables included, before and after. */
#include "segment.h"

enum { BLOCK = 1024 };

static long own_kibibytes(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    EXPECT(status);
    long total = 0, amount;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (sscanf(line, "RssAnon: %ld", &amount) == 1 || sscanf(line, "VmPTE: %ld", &amount) == 1)
            total += amount;
    fclose(status);
    return total;
}

static void report(void)
{
    long own = own_kibibytes(), most;
    MPI_Reduce(&own, &most, 1, MPI_LONG, MPI_MAX, 0, MPI_COMM_WORLD);
    if (world_rank == 0)
        printf("%" PRId64 " %ld\n", segment_bytes() / 1024, most);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    job_start();
    report();
    char *in = job_allocate((size_t)world_size * BLOCK);
    char *out = job_allocate((size_t)world_size * BLOCK);
    for (int peer = 0; peer < world_size; peer++)
        fill_pattern(in + peer * BLOCK, BLOCK, world_rank * world_size + peer);
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 1; left > 0; left--)
        MPI_Alltoall(in, BLOCK, MPI_BYTE, out, BLOCK, MPI_BYTE, MPI_COMM_WORLD);
    for (int peer = 0; peer < world_size; peer++)
        EXPECT(has_pattern(out + peer * BLOCK, BLOCK, peer * world_size + world_rank));
    free(in);
    free(out);
    report();
    return job_finish();
}
