/* Floods of messages. Usage: flood [BLOCKING_SENDS NONBLOCKING_SENDS]
 *
 * Ranks: 2 with RINGMPI_BACKLOG_LIMIT=2M
 */
#include "test/jobs/job.h"

#include <sys/resource.h>
#include <unistd.h>

enum { FLOOD, AWAITED, SILENT };
enum { DEFAULT_BACKLOG_MEBIBYTES = 64, SLACK_MEBIBYTES = 20, PAUSES = 3, LONG_MESSAGE = 512 };

/* A sanitizer's own memory would be counted too. */
extern void __sanitizer_print_stack_trace(void) __attribute__((weak));

static long peak_mebibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

/* A receiver falls behind either outside MPI, or inside it while it looks for something else. */
static void dawdle(long microseconds, bool inside_mpi)
{
    for (double end = MPI_Wtime() + 1e-6 * (double)microseconds; MPI_Wtime() < end;) {
        int found;
        if (inside_mpi)
            MPI_Iprobe(0, SILENT, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        else
            usleep(1000);
    }
}

/* These move numbers from rank 0 to rank 1. */
typedef void carrier(long *numbers, int count);

static void by_send(long *numbers, int count)
{
    if (world_rank == 0)
        MPI_Send(numbers, count, MPI_LONG, 1, FLOOD, MPI_COMM_WORLD);
    else
        MPI_Recv(numbers, count, MPI_LONG, 0, FLOOD, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void by_isend(long *numbers, int count)
{
    MPI_Request request;
    if (world_rank == 0)
        MPI_Isend(numbers, count, MPI_LONG, 1, FLOOD, MPI_COMM_WORLD, &request);
    else
        MPI_Irecv(numbers, count, MPI_LONG, MPI_ANY_SOURCE, FLOOD, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* A short nonblocking broadcast travels as messages. */
static void by_broadcast(long *numbers, int count)
{
    MPI_Request request;
    MPI_Ibcast(numbers, count, MPI_LONG, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void flood(carrier *carry, long messages, int length)
{
    long numbers[LONG_MESSAGE] = {0};
    long between_pauses = messages / PAUSES + 1;
    for (long i = 0; i < messages; i++) {
        if (world_rank == 1 && i % between_pauses < 2)
            dawdle(messages / 10, i % between_pauses == 1);
        numbers[length - 1] = world_rank == 0 ? i : -1;
        carry(numbers, length);
        EXPECT_EQUAL(numbers[length - 1], i);
    }
}

/* The receiver takes nothing until the last message has come. */
static void flood_nonblocking(int count)
{
    long *numbers = job_allocate((size_t)count * sizeof *numbers);
    MPI_Request *requests = job_allocate((size_t)count * sizeof *requests);
    if (world_rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, AWAITED, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; i++) {
        numbers[i] = world_rank == 0 ? i : -1;
        if (world_rank == 0)
            MPI_Isend(&numbers[i], 1, MPI_LONG, 1, FLOOD, MPI_COMM_WORLD, &requests[i]);
        else
            MPI_Irecv(&numbers[i], 1, MPI_LONG, 0, FLOOD, MPI_COMM_WORLD, &requests[i]);
    }
    if (world_rank == 0)
        MPI_Send(NULL, 0, MPI_INT, 1, AWAITED, MPI_COMM_WORLD);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < count; i++)
        EXPECT_EQUAL(numbers[i], i);
    free(numbers);
    free(requests);
}

/* No receive ever looks for these. */
static void flood_cancelled(long messages)
{
    for (long i = 0; world_rank == 0 && i < messages; i++) {
        MPI_Request request;
        MPI_Status status;
        int cancelled;
        MPI_Issend(&i, 1, MPI_LONG, 1, SILENT, MPI_COMM_WORLD, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &cancelled);
        EXPECT(cancelled);
        if (i % 1000 == 0)
            MPI_Ssend(NULL, 0, MPI_INT, 1, FLOOD, MPI_COMM_WORLD);
    }
    for (long i = 0; world_rank == 1 && i < messages; i += 1000)
        MPI_Recv(NULL, 0, MPI_INT, 0, FLOOD, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    job_start();
    long blocking = argc > 2 ? strtol(argv[1], NULL, 10) : 200000;
    long nonblocking = argc > 2 ? strtol(argv[2], NULL, 10) : 50000;
    const char *setting = getenv("RINGMPI_BACKLOG_LIMIT");
    long backlog = setting ? strtol(setting, NULL, 10) : DEFAULT_BACKLOG_MEBIBYTES;

    long before = peak_mebibytes();
    flood(by_send, blocking, 1);
    printf("rank %d grew by %ld MiB in small sends\n", world_rank, peak_mebibytes() - before);
    flood(by_isend, blocking, 1);
    flood(by_broadcast, blocking, 1);
    flood(by_send, blocking / 10, LONG_MESSAGE);
    flood_cancelled(blocking);
    long growth = peak_mebibytes() - before;
    printf("rank %d grew by %ld MiB in all\n", world_rank, growth);
    EXPECT(__sanitizer_print_stack_trace || growth <= 3 * backlog + SLACK_MEBIBYTES);
    flood_nonblocking((int)nonblocking);
    return job_finish();
}
