/* Rank 0 prints the order in which it hears from the others, and checks that no message overtakes
 * an earlier one of its sender. */
#include "acts.h"

#include <unistd.h>

enum { MOST_RANKS = 8, ROUNDS = 2 };

/* The delay differs from run to run, and must not change the choices. */
static void send_rounds(int rounds)
{
    for (int round = 0; round < rounds; round++) {
        usleep((unsigned)getpid() * 7919 % 2000);
        MPI_Send(&round, 1, MPI_INT, 0, round, WORLD);
    }
    MPI_Barrier(WORLD);
}

static void hear_all(int (*receive)(MPI_Status *status))
{
    int next_round[MOST_RANKS] = {0};
    if (world_rank > 0) {
        send_rounds(ROUNDS);
        return;
    }
    for (int i = 0; i < ROUNDS * (world_size - 1); i++) {
        MPI_Status status;
        int round = receive(&status);
        EXPECT_EQUAL(round, next_round[status.MPI_SOURCE]++);
        printf("%d", status.MPI_SOURCE);
    }
    putchar('\n');
    MPI_Barrier(WORLD);
}

static int receive_any(MPI_Status *status)
{
    int round;
    MPI_Recv(&round, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, status);
    return round;
}

/* A wildcard receive must get the message that the probe before it saw. */
static int probe_any(MPI_Status *status)
{
    MPI_Status probed;
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &probed);
    int round = receive_any(status);
    EXPECT_EQUAL(status->MPI_SOURCE, probed.MPI_SOURCE);
    return round;
}

static int poll_any(MPI_Status *status)
{
    for (int found = 0; !found;)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &found, status);
    return receive_int(status->MPI_SOURCE, status->MPI_TAG);
}

static void receives(void)
{
    hear_all(receive_any);
}

static void probes(void)
{
    hear_all(probe_any);
}

static void polls(void)
{
    hear_all(poll_any);
}

static void waitany(void)
{
    int values[MOST_RANKS];
    MPI_Request requests[MOST_RANKS];
    if (world_rank > 0) {
        send_rounds(1);
        return;
    }
    for (int i = 0; i < world_size - 1; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, i + 1, 0, WORLD, &requests[i]);
    for (int i = 0; i < world_size - 1; i++) {
        int index;
        MPI_Waitany(world_size - 1, requests, &index, MPI_STATUS_IGNORE);
        printf("%d", index + 1);
    }
    putchar('\n');
    MPI_Barrier(WORLD);
}

/* Ends only if rank 0 leaves the constructor before rank 1 enters it. */
static void leaves_early(void)
{
    MPI_Comm copy;
    if (world_rank == 1)
        receive_int(0, 0);
    MPI_Comm_dup(WORLD, &copy);
    if (world_rank == 0)
        send_int(1, 0);
    MPI_Comm_free(&copy);
}

int main(int argc, char **argv)
{
    static const struct act acts[] = {ACT(receives), ACT(probes), ACT(polls), ACT(waitany),
                                      ACT(leaves_early)};
    return argc < 2 || run_acts(acts, LENGTH(acts), argv + 1);
}
