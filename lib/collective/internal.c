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

static void begin(struct collective *collective, enum coll_kind kind, struct comm *comm,
                  const void *send, void *receive, int64_t bytes)
{
    collective_init(collective, kind, comm);
    collective->args.bytes = bytes;
    collective->args.send.first = buffer_of_bytes(send, bytes);
    collective->args.receive.first = buffer_of_bytes(receive, bytes);
}

static void barrier(struct comm *comm, struct form form)
{
    struct collective collective;
    collective_init(&collective, COLL_BARRIER, comm);
    insist(collective_launch_inline(&collective, form));
}

void comm_barrier(struct comm *comm)
{
    barrier(comm, BLOCKING);
}

struct request *comm_ibarrier(struct comm *comm)
{
    struct request *request;
    barrier(comm, NONBLOCKING(&request));
    return request;
}

void comm_bcast(struct comm *comm, void *data, int64_t bytes, int root)
{
    struct collective collective;
    begin(&collective, COLL_BCAST, comm, data, data, bytes);
    collective_set_root(&collective, root);
    collective.args.in_place = true;
    insist(collective_launch(&collective, (struct form){.is_internal = true}));
}

static void allgather(struct comm *comm, const void *mine, void *all, int64_t bytes,
                      struct form form)
{
    struct collective collective;
    begin(&collective, COLL_ALLGATHER, comm, mine, all, bytes);
    collective.args.receive.stride = bytes;
    insist(collective_launch_inline(&collective, form));
}

void comm_allgather(struct comm *comm, const void *mine, void *all, int64_t bytes)
{
    allgather(comm, mine, all, bytes, BLOCKING);
}

struct request *comm_iallgather(struct comm *comm, const void *mine, void *all, int64_t bytes)
{
    struct request *request;
    allgather(comm, mine, all, bytes, NONBLOCKING(&request));
    return request;
}

void comm_alltoall(struct comm *comm, const void *send, void *receive, int64_t bytes)
{
    struct collective collective;
    begin(&collective, COLL_ALLTOALL, comm, send, receive, bytes);
    collective.args.send.stride = collective.args.receive.stride = bytes;
    insist(collective_launch(&collective, BLOCKING));
}

static struct blocks list_blocks(struct block_list *list, const void *data, const int64_t *bytes,
                                 int count)
{
    list->allocated = NULL;
    struct buffer *blocks = block_list_reserve(list, count);
    struct buffer next = buffer_of_bytes(data, 0);
    for (int i = 0; i < count; i++) {
        next.count = bytes[i];
        blocks[i] = next;
        next = buffer_shifted(next, bytes[i]);
    }
    return (struct blocks){.first = buffer_of_bytes(data, 0), .list = blocks};
}

void comm_alltoallv(struct comm *comm, const void *send, const int64_t *send_bytes, void *receive,
                    const int64_t *receive_bytes)
{
    struct collective collective;
    struct block_list send_list, receive_list;
    collective_init(&collective, COLL_ALLTOALLV, comm);
    collective.args.send = list_blocks(&send_list, send, send_bytes, comm->peer_count);
    collective.args.receive = list_blocks(&receive_list, receive, receive_bytes, comm->peer_count);
    insist(collective_launch(&collective, BLOCKING));
    block_list_free(&send_list);
    block_list_free(&receive_list);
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
