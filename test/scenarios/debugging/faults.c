/* Each act makes one mistake that --check finds. They take two ranks, or three for the race. */
#include "acts.h"

static int ints[8], results[8];
static MPI_Request requests[2];

static void broadcast_before_receive(void)
{
    if (world_rank == 1)
        receive_int(0, 0);
    MPI_Bcast(ints, 1, MPI_INT, 0, WORLD);
    if (world_rank == 0)
        send_int(1, 0);
}

static void swapped_fields(void)
{
    MPI_Datatype types[] = {MPI_INT, MPI_FLOAT, MPI_INT};
    MPI_Datatype pair;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, types + world_rank, &pair);
    MPI_Type_commit(&pair);
    if (world_rank == 0)
        MPI_Send(ints, 1, pair, 1, 0, WORLD);
    else
        MPI_Recv(ints, 1, pair, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void collective_order(void)
{
    if (world_rank == 0)
        MPI_Bcast(ints, 1, MPI_INT, 0, WORLD);
    MPI_Barrier(WORLD);
}

static void collective_root(void)
{
    MPI_Bcast(ints, 1, MPI_INT, world_rank, WORLD);
}

static void collective_operation(void)
{
    MPI_Iallreduce(ints, results, 1, MPI_INT, world_rank ? MPI_MAX : MPI_SUM, WORLD, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
}

static void collective_count(void)
{
    MPI_Gather(ints, 1 + world_rank, MPI_INT, results, 1, MPI_INT, 0, WORLD);
}

static void collective_type(void)
{
    MPI_Bcast(ints, 1, world_rank ? MPI_FLOAT : MPI_INT, 0, WORLD);
}

static void changed_persistent_buffer(void)
{
    MPI_Send_init(ints, 8, MPI_INT, next_rank(), 0, WORLD, requests);
    MPI_Start(requests);
    ints[7]++;
    MPI_Recv(results, 8, MPI_INT, next_rank(), 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
}

static void overlapping_receives(void)
{
    MPI_Irecv(ints, 4, MPI_INT, next_rank(), 0, WORLD, &requests[0]);
    MPI_Irecv(ints + 3, 4, MPI_INT, next_rank(), 1, WORLD, &requests[1]);
}

static void unreceived_message(void)
{
    if (world_rank == 0)
        send_int(1, 0);
}

static void unreceived_freed_send(void)
{
    if (world_rank == 1)
        return;
    MPI_Isend(ints, 1, MPI_INT, 1, 0, WORLD, requests);
    MPI_Request_free(requests);
}

static void forgotten_request(void)
{
    MPI_Isend(ints, 1, MPI_INT, next_rank(), 0, WORLD, requests);
    receive_int(next_rank(), 0);
}

static void abandoned_receive(void)
{
    if (world_rank == 0) {
        send_int(1, 0);
        return;
    }
    MPI_Irecv(ints, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, requests);
    MPI_Request_free(requests);
}

static void conflicting_puts(void)
{
    MPI_Win win = window_of_ints();
    MPI_Win_fence(0, win);
    MPI_Put(ints, 2, MPI_INT, 0, world_rank, 2, MPI_INT, win);
    MPI_Win_fence(0, win);
}

static void get_after_put(void)
{
    MPI_Win win = window_of_ints();
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next_rank(), 0, win);
    MPI_Put(ints, 1, MPI_INT, next_rank(), 0, 1, MPI_INT, win);
    MPI_Get(results, 1, MPI_INT, next_rank(), 0, 1, MPI_INT, win);
    MPI_Win_unlock(next_rank(), win);
}

static void leak(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
}

static void race(void)
{
    if (world_rank > 0)
        send_int(0, 0);
    for (int i = 1; world_rank == 0 && i < world_size; i++)
        receive_int(MPI_ANY_SOURCE, 0);
}

int main(int argc, char **argv)
{
    static const struct act acts[] = {
        ACT(broadcast_before_receive),
        ACT(swapped_fields),
        ACT(collective_order),
        ACT(collective_root),
        ACT(collective_operation),
        ACT(collective_count),
        ACT(collective_type),
        ACT(changed_persistent_buffer),
        ACT(overlapping_receives),
        ACT(unreceived_message),
        ACT(unreceived_freed_send),
        ACT(forgotten_request),
        ACT(abandoned_receive),
        ACT(conflicting_puts),
        ACT(get_after_put),
        ACT(leak),
        ACT(race),
    };
    return argc < 2 || run_acts(acts, LENGTH(acts), argv + 1);
}
