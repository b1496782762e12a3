/* Ranks 0 and 1 bounce messages of growing sizes. Half a round trip is the time of one message. */
#include <mpi.h>
#include <stdio.h>

enum { LARGEST = 1 << 21, ROUND_TRIPS = 4 };

static char buffer[LARGEST];

static void round_trip(int rank, int bytes)
{
    if (rank == 0) {
        MPI_Send(buffer, bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(buffer, bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Recv(buffer, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(buffer, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    }
}

static double one_way_seconds(int rank, int bytes)
{
    round_trip(rank, bytes); /* so that both ranks are ready */
    double start = MPI_Wtime();
    for (int trip = 0; trip < ROUND_TRIPS; trip++)
        round_trip(rank, bytes);
    return (MPI_Wtime() - start) / (2 * ROUND_TRIPS);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        printf("  bytes  microseconds     MB/s\n");
    for (int bytes = 8; bytes <= LARGEST; bytes *= 8) {
        double seconds = one_way_seconds(rank, bytes);
        if (rank == 0)
            printf("%7d  %12.1f  %7.1f\n", bytes, seconds * 1e6, bytes / seconds / 1e6);
    }
    MPI_Finalize();
    return 0;
}
