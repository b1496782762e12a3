/* Holds a usual number of each kind of object, then ten times that, and prints the bytes that
 * they took. Callgrind counts the instructions of each measure(). */
#include "test/jobs/job.h"

#include <malloc.h>

enum { USUAL = 1000, MOST = 10 * USUAL };

static int numbers[MOST];
static int64_t held_bytes;

static int64_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

/* Matched in the order that is worst for a plain queue. */
static void posted_requests(int count)
{
    static MPI_Request requests[MOST];
    for (int i = 0; i < count; i++)
        MPI_Irecv(&numbers[i], 1, MPI_INT, i % 2 ? 0 : MPI_ANY_SOURCE, i, MPI_COMM_WORLD,
                  &requests[i]);
    held_bytes = heap_bytes();
    for (int i = count - 1; i >= 0; i--)
        MPI_Send(&i, 1, MPI_INT, 0, i, MPI_COMM_WORLD);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    EXPECT_EQUAL(numbers[count - 1], count - 1);
}

static void unmatched_sends(int count)
{
    static MPI_Request requests[MOST];
    for (int i = 0; i < count; i++)
        MPI_Issend(NULL, 0, MPI_INT, 0, i, MPI_COMM_WORLD, &requests[i]);
    MPI_Probe(0, count - 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    held_bytes = heap_bytes();
    for (int i = count - 1; i >= 0; i--)
        MPI_Recv(NULL, 0, MPI_INT, i % 2 ? 0 : MPI_ANY_SOURCE, i, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

static void communicators(int count)
{
    static MPI_Comm comms[MOST];
    for (int i = 0; i < count; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        MPI_Barrier(comms[i]);
    }
    held_bytes = heap_bytes();
    for (int i = 0; i < count; i++)
        MPI_Comm_free(&comms[i]);
}

static void datatype_blocks(int count)
{
    static int lengths[MOST];
    static MPI_Aint offsets[MOST];
    static MPI_Datatype parts[MOST];
    static char memory[16 * MOST];
    static char packed[16 * MOST];
    for (int i = 0; i < count; i++) {
        lengths[i] = 1 + i % 3;
        offsets[i] = 16L * i;
        parts[i] = i % 2 ? MPI_INT : MPI_SHORT;
    }
    MPI_Datatype type;
    MPI_Aint position = 0;
    MPI_Type_create_struct(count, lengths, offsets, parts, &type);
    MPI_Type_commit(&type);
    held_bytes = heap_bytes();
    MPI_Pack_external("external32", memory, 1, type, packed, sizeof packed, &position);
    MPI_Type_free(&type);
}

static void windows(int count)
{
    static MPI_Win wins[MOST];
    for (int i = 0; i < count; i++) {
        void *base;
        if (i % 2)
            MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &wins[i]);
        else
            MPI_Win_create(&numbers[i], sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &wins[i]);
        MPI_Win_fence(0, wins[i]);
    }
    held_bytes = heap_bytes();
    for (int i = 0; i < count; i++)
        MPI_Win_free(&wins[i]);
}

static void measure(const char *subject, void (*hold)(int count), int count)
{
    int64_t before = heap_bytes();
    hold(count);
    printf("%s %" PRId64 "\n", subject, held_bytes - before);
}

#define MEASURE_BOTH(subject) (measure(#subject, subject, USUAL), measure(#subject, subject, MOST))

int main(void)
{
    job_start();
    MEASURE_BOTH(posted_requests);
    MEASURE_BOTH(unmatched_sends);
    MEASURE_BOTH(communicators);
    MEASURE_BOTH(datatype_blocks);
    MEASURE_BOTH(windows);
    return job_finish();
}
