#include "lib/collective/internal.h"

#include "impl/collective.h"
#include "impl/reduction.h"
#include "lib/datatype/op.h"
#include "lib/object/call.h"
#include "lib/process/runtime.h"

#include <stdlib.h>

#define BYTE datatype_from_handle(MPI_BYTE)

/* The library's ranks agree on sizes, unless the program calls collectives in different orders. */
static void insist(int error)
{
    if (unlikely(error))
        die("rank %d: %s: %s", runtime.rank, current_call ? current_call->procedure->name : "MPI",
            failure_text());
}

void comm_barrier(struct comm *comm)
{
    insist(impl_barrier(comm));
}

struct request *comm_ibarrier(struct comm *comm)
{
    struct request *request;
    insist(impl_ibarrier(comm, &request));
    return request;
}

void comm_bcast(struct comm *comm, void *data, int64_t bytes, int root)
{
    insist(impl_bcast(data, bytes, BYTE, root, comm));
}

void comm_allgather(struct comm *comm, const void *mine, void *all, int64_t bytes)
{
    insist(impl_allgather(mine, bytes, BYTE, all, bytes, BYTE, comm));
}

struct request *comm_iallgather(struct comm *comm, const void *mine, void *all, int64_t bytes)
{
    struct request *request;
    insist(impl_iallgather(mine, bytes, BYTE, all, bytes, BYTE, comm, &request));
    return request;
}

void comm_alltoall(struct comm *comm, const void *send, void *receive, int64_t bytes)
{
    insist(impl_alltoall(send, bytes, BYTE, receive, bytes, BYTE, comm));
}

static struct numbers starts_of(const int64_t *bytes, int count)
{
    int64_t *starts = allocate_zeroed((size_t)count, sizeof *starts);
    for (int i = 1; i < count; i++)
        starts[i] = starts[i - 1] + bytes[i - 1];
    return (struct numbers){starts, sizeof *starts};
}

void comm_alltoallv(struct comm *comm, const void *send, const int64_t *send_bytes, void *receive,
                    const int64_t *receive_bytes)
{
    struct numbers sent = {send_bytes, sizeof(int64_t)}, got = {receive_bytes, sizeof(int64_t)};
    struct numbers from = starts_of(send_bytes, comm->peer_count);
    struct numbers to = starts_of(receive_bytes, comm->peer_count);
    insist(impl_alltoallv(send, sent, from, BYTE, receive, got, to, BYTE, comm));
    free((void *)from.items);
    free((void *)to.items);
}

static int64_t allreduce(struct comm *comm, int64_t value, MPI_Op op)
{
    int64_t result = 0;
    struct datatype *datatype = datatype_from_handle(MPI_INT64_T);
    insist(impl_allreduce(&value, &result, 1, datatype, op_from_handle(op), comm));
    return result;
}

int64_t comm_max(struct comm *comm, int64_t value)
{
    return allreduce(comm, value, MPI_MAX);
}

int64_t comm_sum(struct comm *comm, int64_t value)
{
    return allreduce(comm, value, MPI_SUM);
}
