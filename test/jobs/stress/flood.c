/* Floods of small messages. Usage: flood [BLOCKING_SENDS NONBLOCKING_SENDS]
 *
 * Ranks: 2 with RINGMPI_BACKLOG_LIMIT=4M
 */
#include "test/jobs/job.h"

#include <sys/resource.h>
#include <unistd.h>

enum { FLOOD, AWAITED, SILENT };
enum { MEBIBYTE = 1 << 20, DEFAULT_BACKLOG_MEBIBYTES = 64, SLACK_MEBIBYTES = 8, PAUSES = 10 };

/* A sanitizer's own memory would be counted too. */
extern void __sanitizer_print_stack_trace(void) __attribute__((weak));

static long peak_mebibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

/* A receiver falls behind either outside MPI, or inside it while it looks for something else. */
static void dawdle(bool inside_mpi)
{
    for (double end = MPI_Wtime() + 0.02; MPI_Wtime() < end;) {
        int found;
        if (inside_mpi)
            MPI_Iprobe(0, SILENT, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        else
            usleep(1000);
    }
}

static void receive_number(long wanted)
{
    long number;
    MPI_Recv(&number, 1, MPI_LONG, 0, FLOOD, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    EXPECT_EQUAL(number, wanted);
}

static void flood_blocking(long count, bool inside_mpi)
{
    for (long i = 0; i < count; i++) {
        if (world_rank == 0) {
            MPI_Send(&i, 1, MPI_LONG, 1, FLOOD, MPI_COMM_WORLD);
            continue;
        }
        if (i % (count / PAUSES + 1) < 2)
            dawdle(inside_mpi);
        receive_number(i);
    }
}

/* The receiver takes nothing until the last message has come. */
static void flood_nonblocking(int count)
{
    if (world_rank == 1) {
        MPI_Recv(NULL, 0, MPI_INT, 0, AWAITED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < count; i++)
            receive_number(i);
        return;
    }
    long *numbers = job_allocate((size_t)count * sizeof *numbers);
    MPI_Request *requests = job_allocate((size_t)count * sizeof *requests);
    for (int i = 0; i < count; i++) {
        numbers[i] = i;
        MPI_Isend(&numbers[i], 1, MPI_LONG, 1, FLOOD, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Send(NULL, 0, MPI_INT, 1, AWAITED, MPI_COMM_WORLD);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    free(numbers);
    free(requests);
}

int main(int argc, char **argv)
{
    job_start();
    long blocking = argc > 2 ? strtol(argv[1], NULL, 10) : 500000;
    long nonblocking = argc > 2 ? strtol(argv[2], NULL, 10) : 200000;
    const char *setting = getenv("RINGMPI_BACKLOG_LIMIT");
    long backlog = setting ? strtol(setting, NULL, 10) : DEFAULT_BACKLOG_MEBIBYTES;

    long before = peak_mebibytes();
    flood_blocking(blocking, false);
    flood_blocking(blocking, true);
    long growth = peak_mebibytes() - before;
    printf("rank %d grew by %ld MiB\n", world_rank, growth);
    EXPECT(__sanitizer_print_stack_trace || growth <= 2 * backlog + SLACK_MEBIBYTES);
    flood_nonblocking((int)nonblocking);
    return job_finish();
}
