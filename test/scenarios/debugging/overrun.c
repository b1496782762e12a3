/* Rank 0 writes its first argument, a byte, over all that is in use of the mapping around a block
 * from MPI_Alloc_mem, from the second argument on: "block" or "start". It then says so, and waits
 * for the end of its input. The other ranks stay out of MPI. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void find_mapping(const void *address, uintptr_t *start, uintptr_t *end)
{
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps)) {
        char *dash;
        *start = strtoull(line, &dash, 16);
        *end = strtoull(dash + 1, NULL, 16);
        if (*start <= (uintptr_t)address && (uintptr_t)address < *end)
            break;
    }
    fclose(maps);
}

/* The start of the mapping keeps its first page, by which mpips knows the job. */
static void overwrite(char *block, int byte, const char *from)
{
    uintptr_t start = 0;
    uintptr_t end = 0;
    uintptr_t page = (uintptr_t)getpagesize();
    find_mapping(block, &start, &end);
    uintptr_t first = strcmp(from, "block") == 0 ? (uintptr_t)block / page * page : start + page;
    for (unsigned char is_used; first < end; first += page)
        if (mincore((void *)first, page, &is_used) == 0 && (is_used & 1))
            memset((void *)first, byte, page);
}

int main(int argc, char **argv)
{
    int rank;
    char *block;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Alloc_mem(64, MPI_INFO_NULL, &block);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank > 0) {
        MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
        fclose(fopen("left MPI", "w"));
        pause();
    }
    MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    while (access("left MPI", F_OK) != 0)
        usleep(1000);
    unlink("left MPI");
    overwrite(block, atoi(argv[1]), argv[2]);
    puts("overwritten");
    while (getchar() != EOF)
        continue;
    _exit(7);
}
