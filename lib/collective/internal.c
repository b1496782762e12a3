#include "lib/collective/internal.h"

#include "lib/collective/arguments.h"
#include "lib/process/runtime.h"

/* The library's ranks agree on sizes, unless the program calls collectives in different orders. */
static void insist(int error)
{
    if (unlikely(error))
        die("rank %d: %s: %s", runtime.rank, current_call ? current_call->procedure->name : "MPI",
            failure_text());
}

static ALWAYS_INLINE void move(enum coll_kind kind, struct comm *comm, struct blocks send,
                               struct blocks receive, int root, struct request **request)
{
    struct collective collective;
    collective_init(&collective, kind, comm);
    collective_set_root(&collective, root);
    collective.args.bytes = send.first.count;
    collective.args.in_place = kind == COLL_BCAST;
    collective.args.send = send;
    collective.args.receive = receive;
    insist(collective_launch_inline(&collective, (struct form){request, .is_internal = true}));
}

static struct blocks one(const void *data, int64_t bytes)
{
    return blocks_single(buffer_of_bytes(data, bytes));
}

static struct blocks row(const void *data, int64_t bytes)
{
    return blocks_in_a_row(buffer_of_bytes(data, bytes));
}

void comm_barrier(struct comm *comm)
{
    move(COLL_BARRIER, comm, one(NULL, 0), one(NULL, 0), 0, NULL);
}

struct request *comm_ibarrier(struct comm *comm)
{
    struct request *request = NULL;
    move(COLL_BARRIER, comm, one(NULL, 0), one(NULL, 0), 0, &request);
    return request;
}

void comm_bcast(struct comm *comm, void *data, int64_t bytes, int root)
{
    move(COLL_BCAST, comm, one(data, bytes), one(data, bytes), root, NULL);
}

void comm_allgather(struct comm *comm, const void *mine, void *all, int64_t bytes)
{
    move(COLL_ALLGATHER, comm, one(mine, bytes), row(all, bytes), 0, NULL);
}

struct request *comm_iallgather(struct comm *comm, const void *mine, void *all, int64_t bytes)
{
    struct request *request = NULL;
    move(COLL_ALLGATHER, comm, one(mine, bytes), row(all, bytes), 0, &request);
    return request;
}

void comm_alltoall(struct comm *comm, const void *send, void *receive, int64_t bytes)
{
    move(COLL_ALLTOALL, comm, row(send, bytes), row(receive, bytes), 0, NULL);
}

static struct blocks listed(enum origin side, const void *data, const int64_t *bytes, int count)
{
    struct buffer *blocks = block_list(side, count);
    for (int64_t i = 0, start = 0; i < count; start += bytes[i++])
        blocks[i] = buffer_shifted(buffer_of_bytes(data, bytes[i]), start);
    return (struct blocks){.first = buffer_of_bytes(data, 0), .list = blocks};
}

void comm_alltoallv(struct comm *comm, const void *send, const int64_t *send_bytes, void *receive,
                    const int64_t *receive_bytes)
{
    move(COLL_ALLTOALLV, comm, listed(ORIGIN_SEND, send, send_bytes, comm->peer_count),
         listed(ORIGIN_RECEIVE, receive, receive_bytes, comm->peer_count), 0, NULL);
}

static int64_t allreduce(struct comm *comm, int64_t value, MPI_Op op)
{
    struct datatype *datatype = datatype_from_handle(MPI_INT64_T);
    int64_t result = 0;
    struct collective collective;
    collective_init(&collective, COLL_ALLREDUCE, comm);
    collective.reducer = reducer_for(op_from_handle(op), datatype);
    collective.args.bytes = sizeof value;
    collective.args.send.first = buffer_of(&value, 1, datatype);
    collective.args.receive.first = buffer_of(&result, 1, datatype);
    insist(collective_launch(&collective, BLOCKING));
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
