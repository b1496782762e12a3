/* Prints how often the job's waits went to sleep, as "NAME COUNT" for each way of waiting. With an
 * argument, so many threads of one rank wait. Without, the ranks come to collectives one by one. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_WAITERS = 128, WARM_UP_CALLS = 20 };

static int rank, size;
static MPI_T_pvar_session session;

static MPI_T_pvar_handle open_variable(const char *name, int class)
{
    int index;
    int count;
    MPI_T_pvar_handle handle;
    MPI_T_pvar_get_index(name, class, &index);
    MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count);
    MPI_T_pvar_start(session, handle);
    return handle;
}

static long long read_variable(MPI_T_pvar_handle handle)
{
    long long value;
    MPI_T_pvar_read(session, handle, &value);
    return value;
}

/* Those who were woken in vain count only if they have time to go back to sleep. */
static void let_others_fall_asleep(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 300000}, NULL);
}

static void *receive(void *tag)
{
    MPI_Recv(NULL, 0, MPI_INT, 0, *(int *)tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    return NULL;
}

static void complete_threads_one_by_one(int count)
{
    pthread_t threads[MOST_WAITERS];
    int tags[MOST_WAITERS];
    MPI_T_pvar_handle sleeps = open_variable("sleeps", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle posted = open_variable("posted_receives", MPI_T_PVAR_CLASS_LEVEL);
    for (int i = 0; i < count; i++) {
        tags[i] = i;
        pthread_create(&threads[i], NULL, receive, &tags[i]);
    }
    while (read_variable(posted) < count)
        let_others_fall_asleep();
    long long before = read_variable(sleeps);
    for (int i = 0; i < count; i++) {
        let_others_fall_asleep();
        MPI_Send(NULL, 0, MPI_INT, 0, i, MPI_COMM_SELF);
        pthread_join(threads[i], NULL);
    }
    printf("threads %lld\n", read_variable(sleeps) - before);
}

static int values[MOST_WAITERS], results[MOST_WAITERS];

static void barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void allreduce(void)
{
    MPI_Allreduce(values, results, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void allgather(void)
{
    MPI_Allgather(values, 1, MPI_INT, results, 1, MPI_INT, MPI_COMM_WORLD);
}

static void broadcast(void)
{
    MPI_Bcast(values, 1, MPI_INT, size - 1, MPI_COMM_WORLD);
}

static void arrive_one_by_one(const char *name, void (*collective)(void))
{
    if (rank > 0)
        MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    let_others_fall_asleep();
    if (rank < size - 1)
        MPI_Send(NULL, 0, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
    MPI_T_pvar_handle sleeps = open_variable("sleeps", MPI_T_PVAR_CLASS_COUNTER);
    collective();
    long long own = read_variable(sleeps);
    long long total;
    MPI_Allreduce(&own, &total, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%s %lld\n", name, total);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided);
    MPI_T_pvar_session_create(&session);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc > 1) {
        complete_threads_one_by_one((int)strtol(argv[1], NULL, 10));
    } else {
        for (int i = 0; i < WARM_UP_CALLS; i++)
            barrier();
        arrive_one_by_one("barrier", barrier);
        arrive_one_by_one("allreduce", allreduce);
        arrive_one_by_one("allgather", allgather);
        arrive_one_by_one("broadcast", broadcast);
    }
    MPI_T_finalize();
    return MPI_Finalize();
}
