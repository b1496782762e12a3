/* Lets ranks take turns by a means that MPI does not see, so that they run apart with no order. */
#pragma once

#include "../../jobs/job.h"

#include <fcntl.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

/* Every rank calls this. `to` goes on once `from` has come here. */
static inline void pass_turn(int from, int to)
{
    static int turn;
    char name[32];
    snprintf(name, sizeof name, "turn-%d-%d", (int)getppid(), turn++);
    if (world_rank == from)
        close(creat(name, 0600));
    while (world_rank == to && unlink(name) != 0)
        usleep(200);
}

static inline void pass_message(int from, int to)
{
    if (world_rank == from)
        MPI_Send(NULL, 0, MPI_INT, to, 0, WORLD);
    if (world_rank == to)
        MPI_Recv(NULL, 0, MPI_INT, from, 0, WORLD, MPI_STATUS_IGNORE);
}
