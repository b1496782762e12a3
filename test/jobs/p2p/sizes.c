/* Messages of every protocol's size arrive whole, whether or not their receive is waiting.
 *
 * Ranks: 1 2 3 20
 * Ranks: 2 with RINGMPI_RING_BYTES=1 RINGMPI_POOL_BYTES=1
 * Ranks: 2 with RINGMPI_EAGER_LIMIT=0 RINGMPI_SPIN_MICROSECONDS=0 RINGMPI_SIMD=baseline
 */
#include "test/jobs/job.h"

enum { LONGEST = 5 << 20, GUARD = 0x5a };

typedef int nonblocking_send(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static unsigned char *outgoing, *incoming;

static void pass_round_ring(int bytes, nonblocking_send *send, bool probe_first)
{
    int next = (world_rank + 1) % world_size;
    int previous = (world_rank + world_size - 1) % world_size;
    fill_pattern(outgoing, (size_t)bytes, world_rank + bytes);
    incoming[bytes] = GUARD;

    MPI_Request request;
    MPI_Status status;
    send(outgoing, bytes, MPI_BYTE, next, bytes, MPI_COMM_WORLD, &request);
    if (probe_first)
        MPI_Probe(previous, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    MPI_Recv(incoming, LONGEST + 1, MPI_BYTE, previous, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    int count;
    MPI_Get_count(&status, MPI_BYTE, &count);
    EXPECT_EQUAL(count, bytes);
    EXPECT_EQUAL(status.MPI_SOURCE, previous);
    EXPECT_EQUAL(status.MPI_TAG, bytes);
    EXPECT(has_pattern(incoming, (size_t)bytes, previous + bytes));
    EXPECT_EQUAL(incoming[bytes], GUARD);
}

int main(void)
{
    job_start();
    outgoing = job_allocate(LONGEST + 1);
    incoming = job_allocate(LONGEST + 1);
    int longest = world_size > 4 ? LONGEST / 16 : LONGEST;
    for (int power = 1; power < longest; power *= 2) {
        for (int bytes = power - 1; bytes <= power + 1; bytes++) {
            pass_round_ring(bytes, MPI_Isend, false);
            pass_round_ring(bytes, MPI_Isend, true);
            pass_round_ring(bytes, MPI_Issend, bytes % 2);
        }
    }
    free(outgoing);
    free(incoming);
    return job_finish();
}
