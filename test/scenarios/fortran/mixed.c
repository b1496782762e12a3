/* The C half of mixed.f90. */
#include "test/jobs/job.h"

void finish_with_include_file_(MPI_Fint *request, MPI_Fint *status);
void swap_attributes_(MPI_Fint *comm, int *key);
void start_strided_receive_(MPI_Fint *comm, int *row, MPI_Fint *request);
void count_integers_(MPI_F08_status *status, int *count);
bool is_ignored(MPI_Fint *status);

bool is_ignored(MPI_Fint *status)
{
    return status == MPI_F_STATUS_IGNORE;
}

static const int pair[] = {5, 6};

static void finish_in_fortran(MPI_Comm comm)
{
    MPI_Request request;
    MPI_Status status;
    MPI_Fint fortran_status[MPI_F_STATUS_SIZE];
    int got[2];
    MPI_Irecv(got, 2, MPI_INT, 0, 3, comm, &request);
    MPI_Send(pair, 2, MPI_INT, 0, 3, comm);
    MPI_Fint fortran_request = MPI_Request_c2f(request);
    finish_with_include_file_(&fortran_request, fortran_status);
    MPI_Status_f2c(fortran_status, &status);
    EXPECT(MPI_Request_f2c(fortran_request) == MPI_REQUEST_NULL);
    EXPECT(status.MPI_TAG == 3 && got[1] == 6);
}

static void finish_in_c(MPI_Comm comm)
{
    MPI_Fint fortran_comm = MPI_Comm_c2f(comm), fortran_request;
    int row[4] = {0}, count;
    start_strided_receive_(&fortran_comm, row, &fortran_request);
    MPI_Send(pair, 2, MPI_INTEGER, 0, 1, comm);
    MPI_Request request = MPI_Request_f2c(fortran_request);
    MPI_Status status;
    MPI_Wait(&request, &status);
    EXPECT(row[0] == 5 && row[1] == 0 && row[2] == 6);

    MPI_F08_status typed;
    MPI_Status_c2f08(&status, &typed);
    count_integers_(&typed, &count);
    EXPECT_EQUAL(count, 2);
}

static void share_attribute(MPI_Comm comm)
{
    MPI_Fint fortran_comm = MPI_Comm_c2f(comm);
    int key, found;
    MPI_Aint *value;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(comm, key, (void *)16);
    swap_attributes_(&fortran_comm, &key);
    MPI_Comm_get_attr(comm, key, &value, &found);
    EXPECT(found && *value == 42);
    MPI_Comm_free_keyval(&key);
}

int main(void)
{
    job_start();
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    finish_in_fortran(comm);
    finish_in_c(comm);
    share_attribute(comm);
    MPI_Comm_free(&comm);
    if (world_rank == 0)
        puts("passed");
    return job_finish();
}
