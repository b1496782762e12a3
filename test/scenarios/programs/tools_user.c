/* A correct program that uses much of MPI, for sanitizers and valgrind to watch. An argument names
 * a mistake to plant in it. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONG_COUNT = 100000, THREADS = 2 };

static int rank, other;

static void require(int condition)
{
    if (!condition)
        MPI_Abort(MPI_COMM_WORLD, 3);
}

static void exchange(int *sent, int *received, int count, MPI_Comm comm)
{
    MPI_Request requests[2];
    for (int i = 0; i < count; i++)
        sent[i] = rank + i;
    MPI_Irecv(received, count, MPI_INT, other, 0, comm, &requests[0]);
    MPI_Isend(sent, count, MPI_INT, other, 0, comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < count; i++)
        require(received[i] == other + i);
    MPI_Allreduce(sent, received, count, MPI_INT, MPI_SUM, comm);
    for (int i = 0; i < count; i++)
        require(received[i] == 1 + 2 * i);
}

static void *exchange_all_sizes(void *comm)
{
    int *sent = malloc(sizeof(int[LONG_COUNT]));
    int *received;
    MPI_Alloc_mem(sizeof(int[LONG_COUNT]), MPI_INFO_NULL, &received);
    for (int count = 1; count <= LONG_COUNT; count *= 10)
        exchange(sent, received, count, *(MPI_Comm *)comm);
    free(sent);
    MPI_Free_mem(received);
    return NULL;
}

static void exchange_in_threads(void)
{
    pthread_t threads[THREADS];
    MPI_Comm comms[THREADS];
    for (int i = 0; i < THREADS; i++) {
        MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comms[i]);
        pthread_create(&threads[i], NULL, exchange_all_sizes, &comms[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_Comm_free(&comms[i]);
    }
}

/* Programs send padding and unused parts of buffers. That must taint nothing later on. */
static void exchange_unset_bytes(void)
{
    enum { MOST = 3000, LAPS = 120 };
    char *unset = malloc(MOST);
    char received[MOST];
    char exposed[MOST];
    MPI_Win win;
    MPI_Win_create(exposed, MOST, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int i = 0; i < LAPS; i++) {
        int bytes = MOST - i * i % MOST;
        MPI_Sendrecv(unset, bytes, MPI_BYTE, other, 0, received, MOST, MPI_BYTE, other, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Bcast(rank == i % 2 ? unset : received, bytes, MPI_BYTE, i % 2, MPI_COMM_WORLD);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, other, 0, win);
        MPI_Put(unset, bytes, MPI_BYTE, other, 0, bytes, MPI_BYTE, win);
        MPI_Win_flush(other, win);
        MPI_Get(received, bytes, MPI_BYTE, other, 0, bytes, MPI_BYTE, win);
        MPI_Win_unlock(other, win);
    }
    MPI_Win_free(&win);
    free(unset);
}

/* The same for a datatype with gaps, in memory that then serves another purpose. */
static void reuse_memory_of_unset_bytes(void)
{
    enum { COUNT = 200, LAPS = 40 };
    int *unset = malloc(sizeof(int[2 * COUNT]));
    int received[COUNT];
    MPI_Datatype evens;
    MPI_Type_vector(COUNT, 1, 2, MPI_INT, &evens);
    MPI_Type_commit(&evens);
    for (int i = 0; i < LAPS; i++) {
        int *exposed;
        MPI_Win win;
        MPI_Sendrecv(unset, 1, evens, other, 0, received, COUNT, MPI_INT, other, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        MPI_Win_allocate(sizeof received, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &win);
        exposed[0] = i;
        MPI_Win_fence(0, win);
        MPI_Get(received, 1, MPI_INT, other, 0, 1, MPI_INT, win);
        MPI_Win_fence(0, win);
        require(received[0] == i);
        MPI_Put(unset, 1, evens, other, 0, COUNT, MPI_INT, win);
        MPI_Win_fence(0, win);
        MPI_Win_free(&win);
    }
    MPI_Type_free(&evens);
    free(unset);
}

/* Rank 0 stays outside MPI, so its helper thread writes what it has written and will read. */
static void update_sleeping_target(void)
{
    int *exposed = malloc(sizeof(int[LONG_COUNT]));
    int *values = malloc(sizeof(int[LONG_COUNT]));
    MPI_Datatype evens;
    MPI_Type_vector(LONG_COUNT / 2, 1, 2, MPI_INT, &evens);
    MPI_Type_commit(&evens);
    MPI_Win win;
    MPI_Win_create(exposed, sizeof(int[LONG_COUNT]), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    for (int i = 0; i < LONG_COUNT; i++)
        exposed[i] = values[i] = 1;
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        usleep(100000);
    } else {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        MPI_Accumulate(values, 1, MPI_INT, 0, 4, 1, MPI_INT, MPI_REPLACE, win);
        MPI_Accumulate(values, LONG_COUNT / 2, MPI_INT, 0, 0, 1, evens, MPI_SUM, win);
        MPI_Win_flush(0, win);
        MPI_Get(values, LONG_COUNT, MPI_INT, 0, 0, LONG_COUNT, MPI_INT, win);
        MPI_Win_unlock(0, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    require((rank == 0 ? exposed : values)[0] == 2 && exposed[1] == 1);
    MPI_Win_free(&win);
    MPI_Type_free(&evens);
    free(exposed);
    free(values);
}

static void write_and_read_file(void)
{
    MPI_File file;
    int value;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_write_at_all(file, rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Request request;
    MPI_File_iread_at(file, rank, &value, 1, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    require(value == rank);
    MPI_File_close(&file);
}

static void *race(void *counter)
{
    ++*(int *)counter;
    return NULL;
}

static void receive_into(char *memory, int count)
{
    static const char zeros[400];
    MPI_Sendrecv(zeros, count, MPI_CHAR, other, 0, memory, count, MPI_CHAR, other, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void *plant(void *mistake)
{
    char *volatile memory;
    MPI_Win win;
    if (strstr(mistake, "alloc_mem"))
        MPI_Alloc_mem(24, MPI_INFO_NULL, (void *)&memory);
    else if (strstr(mistake, "window"))
        MPI_Win_allocate(24, 1, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&memory, &win);
    else
        memory = malloc(24);
    if (strstr(mistake, "overrun"))
        memory[24] = 1;
    if (strstr(mistake, "receive"))
        receive_into(memory, strstr(mistake, "short") ? 28 : 400);
    memory = NULL;
    return NULL; /* NOLINT(clang-analyzer-unix.Malloc): the planted leak */
}

static void plant_in_thread(char *mistake)
{
    /* The thread's end takes every stale copy of a leaked pointer with it. */
    static int counter;
    int is_race = strcmp(mistake, "race") == 0;
    pthread_t thread;
    pthread_create(&thread, NULL, is_race ? race : plant, is_race ? (void *)&counter : mistake);
    counter++;
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    other = 1 - rank;
    if (argc > 1) {
        plant_in_thread(argv[1]);
    } else {
        exchange_unset_bytes();
        reuse_memory_of_unset_bytes();
        exchange_in_threads();
        update_sleeping_target();
        write_and_read_file();
    }
    MPI_Finalize();
    if (rank == 0)
        puts("done");
    return 0;
}
