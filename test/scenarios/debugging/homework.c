/* Mistakes that students make, each of which hangs on three ranks. */
#include "acts.h"

enum { LONG_COUNT = 1 << 20 };

static char long_message[LONG_COUNT];

static int previous_rank(void)
{
    return (world_rank + world_size - 1) % world_size;
}

static void ring_receives_first(void)
{
    receive_int(previous_rank(), 0);
    send_int(next_rank(), 0);
}

static void ring_of_long_sends(void)
{
    MPI_Send(long_message, LONG_COUNT, MPI_CHAR, next_rank(), 0, WORLD);
    MPI_Recv(long_message, LONG_COUNT, MPI_CHAR, previous_rank(), 0, WORLD, MPI_STATUS_IGNORE);
}

static void ring_of_synchronous_sends(void)
{
    MPI_Ssend(&world_rank, 1, MPI_INT, next_rank(), 0, WORLD);
    receive_int(previous_rank(), 0);
}

static void ring_in_two_directions(void)
{
    send_int(next_rank(), 0);
    receive_int(next_rank(), 0);
}

static void wait_before_send(void)
{
    int value;
    MPI_Request request;
    MPI_Irecv(&value, 1, MPI_INT, previous_rank(), 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    send_int(next_rank(), 0);
}

static void own_rank_as_tag(void)
{
    send_int(next_rank(), world_rank);
    receive_int(previous_rank(), world_rank);
}

static void receive_from_self(void)
{
    if (world_rank > 0)
        send_int(0, 0);
    for (int source = 0; world_rank == 0 && source < world_size; source++)
        receive_int(source, 0);
}

static void long_send_to_self(void)
{
    for (int dest = 0; world_rank == 0 && dest < world_size; dest++)
        MPI_Send(long_message, LONG_COUNT, MPI_CHAR, dest, 0, WORLD);
    MPI_Recv(long_message, LONG_COUNT, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void one_result_too_many(void)
{
    if (world_rank > 0)
        send_int(0, 0);
    for (int i = 0; world_rank == 0 && i < world_size; i++)
        receive_int(MPI_ANY_SOURCE, 0);
}

static void worker_sends_nothing(void)
{
    if (world_rank == 2)
        send_int(0, 0);
    for (int source = 1; world_rank == 0 && source < world_size; source++)
        receive_int(source, 0);
}

static void workers_never_told_to_stop(void)
{
    for (int dest = 1; world_rank == 0 && dest < world_size; dest++)
        send_int(dest, 0);
    while (world_rank > 0)
        receive_int(0, MPI_ANY_TAG);
}

static void long_message_never_received(void)
{
    if (world_rank == 0)
        MPI_Send(long_message, LONG_COUNT, MPI_CHAR, 1, 0, WORLD);
}

static void shift(int dest, int source)
{
    MPI_Sendrecv(&world_rank, 1, MPI_INT, dest, 0, &(int){0}, 1, MPI_INT, source, 0, WORLD,
                 MPI_STATUS_IGNORE);
}

static void reduce_decides_the_loop(void)
{
    int up = world_rank > 0 ? world_rank - 1 : MPI_PROC_NULL;
    int down = next_rank() > 0 ? next_rank() : MPI_PROC_NULL;
    for (int change = 4, largest = 4; largest > 1; change /= 2) {
        shift(up, down);
        shift(down, up);
        MPI_Reduce(&change, &largest, 1, MPI_INT, MPI_MAX, 0, WORLD);
    }
}

static void uneven_loop_around_allreduce(void)
{
    for (int row = world_rank; row < 4; row += world_size)
        MPI_Allreduce(&row, &(int){0}, 1, MPI_INT, MPI_SUM, WORLD);
}

static void broadcast_meets_receive(void)
{
    if (world_rank == 0)
        MPI_Bcast(&(int){0}, 1, MPI_INT, 0, WORLD);
    else
        receive_int(0, 0);
}

static void long_broadcast_meets_receive(void)
{
    if (world_rank == 0)
        MPI_Bcast(long_message, LONG_COUNT, MPI_CHAR, 0, WORLD);
    else
        MPI_Recv(long_message, LONG_COUNT, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void sends_meet_gather(void)
{
    if (world_rank == 0)
        MPI_Gather(&world_rank, 1, MPI_INT, long_message, 1, MPI_INT, 0, WORLD);
    else
        send_int(0, 0);
}

static void reduce_only_at_the_root(void)
{
    if (world_rank == 0)
        MPI_Reduce(&world_rank, &(int){0}, 1, MPI_INT, MPI_SUM, 0, WORLD);
}

static void roots_differ(void)
{
    MPI_Bcast(&(int){0}, 1, MPI_INT, next_rank(), WORLD);
}

static void barrier_between_receive_and_send(void)
{
    if (world_rank == 1)
        receive_int(0, 0);
    MPI_Barrier(WORLD);
    if (world_rank == 0)
        send_int(1, 0);
}

static void split_by_members_only(void)
{
    MPI_Comm workers;
    if (world_rank > 0)
        MPI_Comm_split(WORLD, 0, 0, &workers);
}

static void barriers_on_two_communicators(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Barrier(world_rank == 0 ? copy : WORLD);
}

static void send_on_another_communicator(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Send(&world_rank, 1, MPI_INT, next_rank(), 0, copy);
    receive_int(previous_rank(), 0);
}

static void fence_only_at_the_origin(void)
{
    MPI_Win win = window_of_ints();
    if (world_rank == 0)
        MPI_Win_fence(0, win);
}

int main(int argc, char **argv)
{
    static const struct act acts[] = {
        ACT(ring_receives_first),
        ACT(ring_of_long_sends),
        ACT(ring_of_synchronous_sends),
        ACT(ring_in_two_directions),
        ACT(wait_before_send),
        ACT(own_rank_as_tag),
        ACT(receive_from_self),
        ACT(long_send_to_self),
        ACT(one_result_too_many),
        ACT(worker_sends_nothing),
        ACT(workers_never_told_to_stop),
        ACT(long_message_never_received),
        ACT(reduce_decides_the_loop),
        ACT(uneven_loop_around_allreduce),
        ACT(broadcast_meets_receive),
        ACT(long_broadcast_meets_receive),
        ACT(sends_meet_gather),
        ACT(reduce_only_at_the_root),
        ACT(roots_differ),
        ACT(barrier_between_receive_and_send),
        ACT(split_by_members_only),
        ACT(barriers_on_two_communicators),
        ACT(send_on_another_communicator),
        ACT(fence_only_at_the_origin),
    };
    return argc < 2 || run_acts(acts, LENGTH(acts), argv + 1);
}
