/* Jobs that are stuck, jobs that only look so, and jobs that crash. */
#include "acts.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

/* Several times as long as the detector needs. */
enum { DELAY_MICROSECONDS = 450 * 1000 };

static void ring_of_receives(void)
{
    receive_int(next_rank(), 5);
}

static void long_sends(void)
{
    static char message[1 << 20];
    MPI_Send(message, sizeof message, MPI_CHAR, next_rank(), 0, WORLD);
}

static void wrong_communicator(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_set_name(copy, "halo\033");
    MPI_Send(&world_rank, 1, MPI_INT, next_rank(), 3, copy);
    receive_int(MPI_ANY_SOURCE, 3);
}

static void requests(void)
{
    int value;
    MPI_Request request;
    MPI_Irecv(&value, 1, MPI_INT, next_rank(), 9, WORLD, &request);
    MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
}

static void probe(void)
{
    MPI_Probe(next_rank(), MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
}

static void collective_against_receive(void)
{
    int sum = 0;
    if (world_rank == 0)
        receive_int(1, 0);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
}

static void lone_nonblocking_collective(void)
{
    MPI_Request request;
    if (world_rank != 0)
        return;
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void crossed_locks(void)
{
    MPI_Win win = window_of_ints();
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, world_rank, 0, win);
    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next_rank(), 0, win);
    MPI_Win_flush(next_rank(), win);
}

static void epochs_on_different_windows(void)
{
    MPI_Win exposed = window_of_ints();
    MPI_Win accessed = window_of_ints();
    MPI_Group everyone;
    MPI_Comm_group(WORLD, &everyone);
    if (world_rank == 0) {
        MPI_Win_post(everyone, 0, exposed);
        MPI_Win_wait(exposed);
    } else {
        MPI_Win_start(everyone, 0, accessed);
        MPI_Put(&world_rank, 1, MPI_INT, 0, 0, 1, MPI_INT, accessed);
        MPI_Win_complete(accessed);
    }
}

static void receive_from_finalizing(void)
{
    if (world_rank == 0)
        receive_int(1, 0);
}

static void *receive_in_thread(void *unused)
{
    receive_int(next_rank(), 1);
    return unused;
}

static void threads_all_waiting(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, receive_in_thread, NULL);
    receive_int(next_rank(), 2);
}

static void *send_late(void *unused)
{
    usleep(DELAY_MICROSECONDS);
    send_int(next_rank(), 1);
    return unused;
}

static void threads_one_outside(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, send_late, NULL);
    receive_in_thread(NULL);
    pthread_join(thread, NULL);
}

static double relay_end;

/* Each thread lives for less time than a look at the rank's threads takes. */
static void *relay(void *unused)
{
    pthread_t next;
    pthread_detach(pthread_self());
    usleep(100);
    if (MPI_Wtime() < relay_end)
        pthread_create(&next, NULL, relay, NULL);
    else
        send_int(1, 0);
    return unused;
}

/* The sleepers make that look take longer. */
static void threads_relay(void)
{
    pthread_t first;
    pthread_t sleepers[32];
    for (int i = 0; i < LENGTH(sleepers); i++)
        pthread_create(&sleepers[i], NULL, receive_in_thread, NULL);
    relay_end = MPI_Wtime() + 2 * DELAY_MICROSECONDS / 1e6;
    if (world_rank == 0)
        pthread_create(&first, NULL, relay, NULL);
    else
        receive_int(0, 0);
    MPI_Barrier(WORLD);
    for (int i = 0; i < LENGTH(sleepers); i++)
        send_int(next_rank(), 1);
    for (int i = 0; i < LENGTH(sleepers); i++)
        pthread_join(sleepers[i], NULL);
}

static void threads_without_the_first(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, receive_in_thread, NULL);
    pthread_exit(NULL);
}

static void *idle(void *unused)
{
    sleep(UINT_MAX);
    return unused;
}

static void beside_an_idle_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    ring_of_receives();
}

static void sleeping(void)
{
    if (world_rank == 0)
        usleep(DELAY_MICROSECONDS);
    MPI_Barrier(WORLD);
}

static void computing(void)
{
    double end = MPI_Wtime() + DELAY_MICROSECONDS / 1e6;
    while (world_rank == 0 && MPI_Wtime() < end)
        continue;
    MPI_Barrier(WORLD);
}

/* Rank 0 reads a line with a receive pending, and rank 1 waits with a message unreceived. */
static void reading(void)
{
    int value;
    MPI_Comm half;
    MPI_Request request;
    MPI_Comm_split(WORLD, world_rank % 2, 0, &half);
    MPI_Comm_set_name(half, world_rank % 2 ? "odd" : "even");
    if (world_rank == 0) {
        MPI_Irecv(&value, 1, MPI_INT, 0, 6, WORLD, &request);
        printf("%d\n", getpid());
        fflush(stdout);
        getchar();
        MPI_Cancel(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        send_int(1, 7);
        send_int(1, 8);
    } else if (world_rank == 1) {
        send_int(1, 4);
        receive_int(0, 8);
        receive_int(0, 7);
        receive_int(1, 4);
    }
    MPI_Comm_free(&half);
}

static void stopping(void)
{
    if (world_rank == 0) {
        printf("%d\n", getpid());
        fflush(stdout);
        raise(SIGSTOP);
    }
    MPI_Barrier(WORLD);
}

static void store_through(volatile int *pointer)
{
    *pointer = 1;
}

static void crash(void)
{
    MPI_Barrier(WORLD);
    if (world_rank == 1)
        store_through((int *)(intptr_t)(8 * world_rank));
    receive_int(1, 0);
}

static void crash_in_send(void)
{
    MPI_Send((int *)(intptr_t)(8 * world_size), 1, MPI_INT, 0, 0, WORLD);
    receive_int(0, 0);
}

static void crash_in_put(void)
{
    MPI_Win win = window_of_ints();
    MPI_Win_lock_all(0, win);
    MPI_Put((int *)(intptr_t)(8 * world_size), 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MPI_Win_unlock_all(win);
}

static void errors_everywhere(void)
{
    MPI_Barrier(WORLD);
    send_int(world_size, 0);
}

static void pausing(void)
{
    if (world_rank == 0)
        pause();
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    static const struct act acts[] = {
        ACT(ring_of_receives),
        ACT(long_sends),
        ACT(wrong_communicator),
        ACT(requests),
        ACT(probe),
        ACT(collective_against_receive),
        ACT(lone_nonblocking_collective),
        ACT(crossed_locks),
        ACT(epochs_on_different_windows),
        ACT(receive_from_finalizing),
        ACT(threads_all_waiting),
        ACT(threads_one_outside),
        ACT(threads_relay),
        ACT(threads_without_the_first),
        ACT(beside_an_idle_thread),
        ACT(sleeping),
        ACT(computing),
        ACT(reading),
        ACT(stopping),
        ACT(crash),
        ACT(crash_in_send),
        ACT(crash_in_put),
        ACT(pausing),
        ACT(errors_everywhere),
    };
    return argc < 2 || run_acts(acts, LENGTH(acts), argv + 1);
}
