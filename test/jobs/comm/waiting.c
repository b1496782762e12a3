/* No rank leaves a constructor before all have entered it, whichever of them is late.
 * Ranks: 4
 */
#include "test/jobs/comm/support.h"

#define WORLD MPI_COMM_WORLD

static const int zeros[4];
static MPI_Group everyone, own_half, other_half;
static MPI_Comm half, halves, grid;

static MPI_Comm idup(MPI_Comm parent)
{
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_idup(parent, &comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return comm;
}

/* Returns false if there is no constructor with this number. */
static bool construct(int number, MPI_Comm *comm)
{
    const int *none = MPI_UNWEIGHTED;
    /* clang-format off */
    switch (number) {
    case 0: MPI_Comm_dup(WORLD, comm); break;
    case 1: MPI_Comm_dup(halves, comm); break;
    case 2: *comm = idup(WORLD); break;
    case 3: *comm = idup(halves); break;
    case 4: MPI_Comm_create(WORLD, own_half, comm); break;
    case 5: MPI_Comm_create(WORLD, MPI_GROUP_EMPTY, comm); break;
    case 6: MPI_Comm_create(halves, own_half, comm); break;
    case 7: MPI_Comm_create_group(WORLD, everyone, 0, comm); break;
    case 8: MPI_Comm_create_from_group(everyone, "tag", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, comm);
        break;
    case 9: MPI_Comm_split(WORLD, MPI_UNDEFINED, 0, comm); break;
    case 10: MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, comm); break;
    case 11: MPI_Cart_create(WORLD, 1, (int[]){2}, zeros, false, comm); break;
    case 12: MPI_Cart_sub(grid, (int[]){true, false}, comm); break;
    case 13: MPI_Graph_create(WORLD, 3, zeros, zeros, false, comm); break;
    case 14: MPI_Dist_graph_create(WORLD, 0, zeros, zeros, zeros, none, MPI_INFO_NULL, false, comm);
        break;
    case 15: MPI_Dist_graph_create_adjacent(WORLD, 0, zeros, none, 0, zeros, none, MPI_INFO_NULL,
                                            false, comm); break;
    case 16: MPI_Intercomm_create(half, 0, WORLD, world_rank < 2 ? 2 : 0, 0, comm); break;
    case 17: MPI_Intercomm_create_from_groups(own_half, 0, other_half, 0, "tag", MPI_INFO_NULL,
                                              MPI_ERRORS_ARE_FATAL, comm); break;
    case 18: MPI_Intercomm_merge(halves, false, comm); break;
    default: return false;
    }
    /* clang-format on */
    return true;
}

/* MPI_Wtime is the same clock on all ranks. */
static bool expect_all_to_wait(int number, int late_rank)
{
    MPI_Comm comm = MPI_COMM_NULL;
    if (world_rank == late_rank)
        usleep(3000);
    double entered = MPI_Wtime();
    bool exists = construct(number, &comm);
    double left = MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &entered, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    int number_left_early = exists && left < entered ? number : -1;
    EXPECT_EQUAL(number_left_early, -1);
    if (comm != MPI_COMM_NULL)
        MPI_Comm_free(&comm);
    return exists;
}

int main(void)
{
    job_start();
    MPI_Comm_group(WORLD, &everyone);
    MPI_Comm_split(WORLD, world_rank < 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, world_rank < 2 ? 2 : 0, 0, &halves);
    MPI_Comm_group(halves, &own_half);
    MPI_Comm_remote_group(halves, &other_half);
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, zeros, false, &grid);

    for (int late_rank = 0; late_rank < world_size; late_rank++)
        for (int number = 0; expect_all_to_wait(number, late_rank);)
            number++;

    MPI_Comm_free(&grid);
    MPI_Comm_free(&halves);
    MPI_Comm_free(&half);
    MPI_Group_free(&everyone);
    MPI_Group_free(&own_half);
    MPI_Group_free(&other_half);
    return job_finish();
}
