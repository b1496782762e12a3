/* Correct code that resembles the mistakes in faults.c. It takes two ranks. */
#include "acts.h"

static int ints[8], results[8];
static MPI_Request requests[4];

static void buffered_exchange(void)
{
    static char space[MPI_BSEND_OVERHEAD + sizeof ints];
    void *detached;
    int size;
    MPI_Buffer_attach(space, sizeof space);
    MPI_Bsend(ints, 1, MPI_INT, next_rank(), 0, WORLD);
    ints[0]++;
    receive_int(next_rank(), 0);
    MPI_Buffer_detach(&detached, &size);
}

static void equal_signatures(void)
{
    MPI_Datatype triple;
    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    MPI_Sendrecv(ints, 4, MPI_INT, next_rank(), 0, results, 2, triple, next_rank(), 0, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Bcast(ints, world_rank ? 1 : 3, world_rank ? triple : MPI_INT, 0, WORLD);
    MPI_Sendrecv(ints, 0, MPI_INT, next_rank(), 0, results, 1, MPI_FLOAT, next_rank(), 0, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Type_free(&triple);
}

static void packed_message(void)
{
    char packed[64];
    int length = 0;
    MPI_Pack(ints, 2, MPI_INT, packed, sizeof packed, &length, WORLD);
    MPI_Sendrecv(packed, length, MPI_PACKED, next_rank(), 0, results, 2, MPI_INT, next_rank(), 0,
                 WORLD, MPI_STATUS_IGNORE);
}

static void interleaved_buffers(void)
{
    MPI_Datatype alternate;
    MPI_Type_vector(4, 1, 2, MPI_INT, &alternate);
    MPI_Type_commit(&alternate);
    for (int i = 0; i < 2; i++) {
        MPI_Irecv(results + i, 1, alternate, next_rank(), i, WORLD, &requests[i]);
        MPI_Isend(ints, 4, MPI_INT, next_rank(), i, WORLD, &requests[2 + i]);
    }
    MPI_Type_free(&alternate);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void freed_and_cancelled_requests(void)
{
    MPI_Isend(ints, 1, MPI_INT, next_rank(), 0, WORLD, requests);
    MPI_Request_free(requests);
    receive_int(next_rank(), 0);
    MPI_Irecv(results, 1, MPI_INT, MPI_ANY_SOURCE, 99, WORLD, requests);
    MPI_Cancel(requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

static void ignored_arguments(void)
{
    if (world_rank == 0)
        MPI_Gather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, results, 1, MPI_INT, 0, WORLD);
    else
        MPI_Gather(ints, 1, MPI_INT, ints, 5, MPI_FLOAT, 0, WORLD);
}

static void compatible_accesses(void)
{
    MPI_Win win = window_of_ints();
    MPI_Win_fence(0, win);
    MPI_Put(ints, 1, MPI_INT, 0, world_rank, 1, MPI_INT, win);
    MPI_Accumulate(ints, 1, MPI_INT, 0, 2, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(0, win);
    MPI_Get(results, 3, MPI_INT, 0, 0, 3, MPI_INT, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Put(ints, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_flush(0, win);
    MPI_Get(results, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_unlock(0, win);
    MPI_Win_free(&win);
}

static void ordered_wildcards(void)
{
    for (int sender = 0; sender < world_size; sender++) {
        if (world_rank == sender)
            MPI_Isend(ints, 1, MPI_INT, 0, 0, WORLD, requests);
        if (world_rank == 0)
            receive_int(MPI_ANY_SOURCE, 0);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
        MPI_Barrier(WORLD);
    }
}

static void freed_receive_that_a_barrier_confirms(void)
{
    if (world_rank == 0) {
        MPI_Ssend(ints, 1, MPI_INT, 1, 0, WORLD);
    } else {
        MPI_Irecv(results, 1, MPI_INT, 0, 0, WORLD, requests);
        MPI_Request_free(requests);
    }
    MPI_Barrier(WORLD);
}

int main(void)
{
    job_start();
    buffered_exchange();
    equal_signatures();
    packed_message();
    interleaved_buffers();
    freed_and_cancelled_requests();
    ignored_arguments();
    compatible_accesses();
    ordered_wildcards();
    freed_receive_that_a_barrier_confirms();
    return job_finish();
}
