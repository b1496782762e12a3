/* Makes the MPI lose the end of some transfers, so that mpibench has wrong data to find. */
#include <mpi.h>

int MPI_Send(const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm)
{
    return PMPI_Send(data, count > 0 ? count - 1 : 0, type, rank, tag, comm);
}

int MPI_Isend(const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    return PMPI_Isend(data, count - 1, type, rank, tag, comm, request);
}

int MPI_Scan(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    return PMPI_Scan(in, out, count - 1, type, op, comm);
}

/* It scatters the first block to all. */
int MPI_Scatter(const void *in, int in_count, MPI_Datatype in_type, void *out, int out_count,
                MPI_Datatype out_type, int root, MPI_Comm comm)
{
    const int counts[] = {in_count, in_count}, starts[] = {0, 0};
    return PMPI_Scatterv(in, counts, starts, in_type, out, out_count, out_type, root, comm);
}

int MPI_Put(const void *data, int count, MPI_Datatype type, int rank, MPI_Aint offset,
            int target_count, MPI_Datatype target_type, MPI_Win window)
{
    return PMPI_Put(data, count - 1, type, rank, offset, target_count - 1, target_type, window);
}
