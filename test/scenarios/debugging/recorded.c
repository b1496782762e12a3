/* Runs for --trace and --report to record. */
#include "acts.h"

#include <pthread.h>
#include <unistd.h>

static void messages(void)
{
    int sent[100] = {0};
    int received[100];
    int previous = (world_rank + world_size - 1) % world_size;
    MPI_Sendrecv(sent, 10 * (world_rank + 1), MPI_INT, next_rank(), 4, received, 100, MPI_INT,
                 previous, 4, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

static void communicators(void)
{
    MPI_Comm grid;
    MPI_Comm row;
    MPI_Comm copy;
    MPI_Request request;
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){0, 1}, 0, &grid);
    MPI_Comm_set_name(grid, "</script><!--<img src=x>\"\\\n\xff\xc3\xa9");
    MPI_Cart_sub(grid, (int[]){1, 0}, &row);
    MPI_Comm_idup(WORLD, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_set_name(copy, "copy");
}

static void many_calls(void)
{
    for (int i = 0; world_rank == 0 && i < 10000; i++)
        send_int(1, 0);
    for (int i = 0; world_rank == 1 && i < 10000; i++)
        receive_int(0, 0);
}

static void late(void)
{
    int values[100] = {0};
    if (world_rank == 1) {
        usleep(200 * 1000);
        send_int(2, 0);
    }
    if (world_rank == 2)
        receive_int(1, 0);
    MPI_Bcast(values, 100, MPI_INT, 2, WORLD);
}

static void put(void)
{
    MPI_Win win = window_of_ints();
    MPI_Win_fence(0, win);
    MPI_Put((int[2]){0}, 2, MPI_INT, next_rank(), 0, 2, MPI_INT, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
}

static void polls(void)
{
    int found;
    for (int i = 0; i < 1000; i++)
        MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE);
}

static void *send_to_self(void *unused)
{
    send_int(world_rank, 0);
    return unused;
}

static void threads(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, send_to_self, NULL);
    receive_int(world_rank, 0);
    pthread_join(thread, NULL);
}

static void spawning(void)
{
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        MPI_Comm_spawn("./recorded", (char *[]){"spawning", NULL}, 1, MPI_INFO_NULL, 0, WORLD,
                       &other, MPI_ERRCODES_IGNORE);
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
    } else {
        MPI_Send(NULL, 0, MPI_INT, 0, 0, other);
    }
    MPI_Comm_disconnect(&other);
}

int main(int argc, char **argv)
{
    static const struct act acts[] = {
        ACT(messages), ACT(communicators), ACT(many_calls), ACT(polls),
        ACT(threads),  ACT(spawning),      ACT(late),       ACT(put)};
    return argc < 2 || run_acts(acts, LENGTH(acts), argv + 1);
}
