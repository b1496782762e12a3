/* The peers' own functions, declared as their headers would. Needs three ranks. */
#include "test/jobs/job.h"

int MPIX_Comm_agree(MPI_Comm comm, int *flag);
int MPIX_Comm_iagree(MPI_Comm comm, int *flag, MPI_Request *request);
int MPIX_Comm_get_failed(MPI_Comm comm, MPI_Group *failed);
int MPIX_Comm_revoke(MPI_Comm comm);
int MPIX_Comm_shrink(MPI_Comm comm, MPI_Comm *newcomm);
int MPIX_Barrier_init(MPI_Comm comm, MPI_Info info, MPI_Request *request);

static void agree_across_groups(void)
{
    MPI_Comm side, both;
    MPI_Request request;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank > 0, 0, &side);
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, world_rank > 0 ? 0 : 1, 0, &both);
    int flag = ~(1 << world_rank);
    if (world_rank > 0)
        MPI_Barrier(both);
    MPIX_Comm_iagree(both, &flag, &request);
    if (world_rank == 0)
        MPI_Barrier(both);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQUAL(flag, world_rank > 0 ? ~1 : ~6);
    MPI_Comm_free(&both);
    MPI_Comm_free(&side);
}

static void nobody_has_failed(void)
{
    int flag = ~(1 << world_rank);
    MPIX_Comm_agree(MPI_COMM_WORLD, &flag);
    EXPECT_EQUAL(flag, ~7);

    MPI_Group failed;
    MPIX_Comm_get_failed(MPI_COMM_WORLD, &failed);
    EXPECT(failed == MPI_GROUP_EMPTY);

    MPI_Comm shrunk;
    int likeness;
    MPIX_Comm_shrink(MPI_COMM_WORLD, &shrunk);
    MPI_Comm_compare(shrunk, MPI_COMM_WORLD, &likeness);
    EXPECT_EQUAL(likeness, MPI_CONGRUENT);
    EXPECT_EQUAL(MPIX_Comm_revoke(shrunk), MPI_ERR_UNSUPPORTED_OPERATION);
    MPI_Comm_free(&shrunk);
}

#ifdef RINGMPI_OPENMPI_ABI
static void use_open_mpis_own(void)
{
    enum { OMPI_COMM_TYPE_HOST = 9 };
    MPI_Comm host;
    MPI_Request request;
    MPI_Comm_split_type(MPI_COMM_WORLD, OMPI_COMM_TYPE_HOST, 0, MPI_INFO_NULL, &host);
    EXPECT_EQUAL(MPIX_Barrier_init(host, MPI_INFO_NULL, &request), MPI_SUCCESS);
    /* Programs keep handles where they keep addresses, which are never negative. */
    EXPECT((intptr_t)host > 0 && (intptr_t)request > 0);
    MPI_Request_free(&request);
    MPI_Comm_free(&host);

    EXPECT(MPI_Comm_c2f(MPI_COMM_WORLD) == 0 && MPI_Type_f2c(7) == MPI_INTEGER);
    int size;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Comm_size((MPI_Comm)0x1000, &size), MPI_ERR_COMM);
    EXPECT_CLASS(MPI_Comm_size((MPI_Comm)MPI_INT, &size), MPI_ERR_COMM);
    EXPECT_CLASS(MPI_Comm_size(MPI_Comm_f2c(80), &size), MPI_ERR_COMM);
}
#endif

int main(void)
{
    job_start();
    nobody_has_failed();
    agree_across_groups();
#ifdef RINGMPI_OPENMPI_ABI
    use_open_mpis_own();
#endif
    return job_finish();
}
