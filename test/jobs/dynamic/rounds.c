/* More spawns than a process has lanes leave no descriptor, mapping or shared memory behind.
 * An argument sets another number of rounds.
 * Ranks: 1
 */
#include "test/jobs/comm/support.h"

#include <glob.h>

/* A sanitizer makes each start many times slower. */
enum { ROUNDS = MEMORY_IS_MEASURABLE ? 1100 : 20, WARM_UP = 10, GROWTH_LIMIT_KIB = 1024 };

static size_t count_files(const char *pattern)
{
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    size_t count = files.gl_pathc;
    globfree(&files);
    return count;
}

static size_t count_shared_mappings(void)
{
    size_t count = 0;
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && fgets(line, sizeof line, maps))
        count += strstr(line, " rw-s ") != NULL;
    if (maps)
        fclose(maps);
    return count;
}

/* Odd rounds end without a disconnect, and the child leaves its part to MPI_Finalize. */
static void play_round(MPI_Comm other, int round)
{
    if (round >= 0)
        MPI_Send(&round, 1, MPI_INT, 0, 0, other);
    else
        MPI_Recv(&round, 1, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
    expect_labels(other, round, round, 0, 1);
    if (round % 2 == 0)
        MPI_Comm_disconnect(&other);
}

static void spawn_rounds(const char *program, int count)
{
    for (int round = 0; round < count; round++) {
        MPI_Comm child;
        MPI_Comm_spawn(program, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &child,
                       MPI_ERRCODES_IGNORE);
        play_round(child, round);
        if (round % 2)
            MPI_Comm_free(&child);
    }
}

int main(int argc, char **argv)
{
    job_start();
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        play_round(parent, -1);
        return job_finish();
    }
    spawn_rounds(argv[0], WARM_UP);
    size_t descriptors = count_files("/proc/self/fd/*");
    size_t mappings = count_shared_mappings();
    long resident = resident_kib();
    spawn_rounds(argv[0], argc > 1 ? atoi(argv[1]) : ROUNDS);
    EXPECT_EQUAL(count_files("/proc/self/fd/*"), descriptors);
    EXPECT_EQUAL(count_shared_mappings(), mappings);
    EXPECT(!MEMORY_IS_MEASURABLE || resident_kib() - resident < GROWTH_LIMIT_KIB);
    return job_finish();
}
