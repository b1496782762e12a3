/* Makes every kind of call in which ranks must act alike, and prints "ok".
 * With a command as its arguments, it spawns two ranks of that, and makes the calls with them too.
 * With "deadlock", it first waits for a message that nobody sends. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST = 50000, MOST_RANKS = 8, ROUNDS = 70 };

static int sent[LONGEST * MOST_RANKS], received[LONGEST * MOST_RANKS];

static void expect(int holds)
{
    if (!holds)
        MPI_Abort(MPI_COMM_WORLD, 9);
}

static void run_collectives(MPI_Comm comm, int count)
{
    int size;
    MPI_Request request;
    MPI_Comm_size(comm, &size);
    for (int i = 0; i < count * size; i++)
        sent[i] = count;
    MPI_Allreduce(sent, received, count, MPI_INT, MPI_SUM, comm);
    expect(received[count - 1] == count * size);
    MPI_Alltoall(sent, count, MPI_INT, received, count, MPI_INT, comm);
    expect(received[count * size - 1] == count);
    MPI_Iallgather(sent, count, MPI_INT, received, count, MPI_INT, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Bcast(sent, count, MPI_INT, size - 1, comm);
    MPI_Barrier(comm);
}

static void run_window(MPI_Comm comm, int rank, int size)
{
    int *mine;
    MPI_Win window;
    MPI_Win_allocate(sizeof *mine, sizeof *mine, MPI_INFO_NULL, comm, &mine, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&size, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    expect(*mine == size);
    MPI_Win_free(&window);
}

static void run_all(MPI_Comm parent)
{
    int rank;
    int size;
    MPI_Comm comm;
    MPI_Comm_dup(parent, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    for (int round = 0; round < ROUNDS; round++)
        run_collectives(comm, round % (ROUNDS - 1) == 0 ? LONGEST : round);
    MPI_Sendrecv(sent, LONGEST, MPI_INT, (rank + 1) % size, 0, received, LONGEST, MPI_INT,
                 MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
    run_window(comm, rank, size);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    if (argc > 1 && strcmp(argv[1], "deadlock") == 0)
        MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    run_all(MPI_COMM_WORLD);
    MPI_Comm_get_parent(&other);
    if (argc > 1)
        MPI_Comm_spawn(argv[1], argv + 2, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                       MPI_ERRCODES_IGNORE);
    if (other != MPI_COMM_NULL) {
        MPI_Comm both;
        MPI_Barrier(other);
        MPI_Intercomm_merge(other, argc == 1, &both);
        run_all(both);
        MPI_Comm_free(&both);
        MPI_Comm_disconnect(&other);
    }
    puts("ok");
    MPI_Finalize();
    return 0;
}
