/* A master hands out ranges of numbers, and whichever worker is free counts their primes. */
#include <mpi.h>
#include <stdio.h>

enum { LIMIT = 1000000, RANGE = 10000 };
enum { TAG_WORK, TAG_STOP, TAG_RESULT };

static int is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return 0;
    return number > 1;
}

/* A worker's result is also its request for more work, so it starts by reporting none. */
static void work(void)
{
    int primes = 0;
    for (;;) {
        int first;
        MPI_Status status;
        MPI_Send(&primes, 1, MPI_INT, 0, TAG_RESULT, MPI_COMM_WORLD);
        MPI_Recv(&first, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        if (status.MPI_TAG == TAG_STOP)
            return;
        primes = 0;
        for (int number = first; number < first + RANGE; number++)
            primes += is_prime(number);
    }
}

static void hand_out_work(int workers)
{
    int total = 0;
    for (int first = 0; workers > 0; first += RANGE) {
        int primes;
        MPI_Status status;
        MPI_Recv(&primes, 1, MPI_INT, MPI_ANY_SOURCE, TAG_RESULT, MPI_COMM_WORLD, &status);
        total += primes;
        int tag = first < LIMIT ? TAG_WORK : TAG_STOP;
        MPI_Send(&first, 1, MPI_INT, status.MPI_SOURCE, tag, MPI_COMM_WORLD);
        if (tag == TAG_STOP)
            workers--;
    }
    printf("There are %d primes below %d.\n", total, LIMIT);
}

int main(int argc, char **argv)
{
    int rank;
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size < 2) {
        fprintf(stderr, "Run this on at least 2 ranks.\n");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    if (rank == 0)
        hand_out_work(size - 1);
    else
        work();
    MPI_Finalize();
    return 0;
}
