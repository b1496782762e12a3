/* The calls that reduce. */
#include "impl/reduction.h"

#include "lib/collective/forms.h"

static ALWAYS_INLINE int begin(struct collective *collective, enum coll_kind kind,
                               struct datatype *datatype, struct op *op, struct comm *comm)
{
    collective_init(collective, kind, comm);
    collective->reducer = reducer_for(op, datatype);
    return likely(collective->reducer.kernel) ? MPI_SUCCESS : op_check_reduction(op, datatype);
}

/* For a rank that has both an input and a result. */
static ALWAYS_INLINE int read_both(struct collective *collective, const void *sendbuf,
                                   int64_t send_count, void *recvbuf, int64_t receive_count)
{
    const struct datatype *datatype = collective->reducer.datatype;
    struct coll_args *args = &collective->args;
    bool in_place = take_in_place(args, sendbuf);
    const void *input = in_place ? recvbuf : sendbuf;
    const char *name = in_place ? "recvbuf" : "sendbuf";
    int error = read_buffer(&args->send, input, send_count, datatype, name);
    if (!error)
        error = read_buffer(&args->receive, recvbuf, receive_count, datatype, "recvbuf");
    return error ? error : check_alias(args, args->send.first, args->receive.first);
}

static ALWAYS_INLINE int reduce(const void *sendbuf, void *recvbuf, int64_t count,
                                struct datatype *datatype, struct op *op, int root,
                                struct comm *comm, struct form form)
{
    struct collective collective;
    struct coll_args *args = &collective.args;
    int error = begin(&collective, COLL_REDUCE, datatype, op, comm);
    /* A bystander in the root's group combines nothing, so its datatype need not suit the op. */
    if (error && root != MPI_PROC_NULL)
        return error;
    error = MPI_SUCCESS;
    collective_set_root(&collective, root);
    args->bytes = count * datatype->type->size;
    if (args->root == COLL_ROOT_IS_ME)
        error = read_buffer(&args->receive, recvbuf, count, datatype, "recvbuf");
    else if (coll_is_root(args))
        error = read_both(&collective, sendbuf, count, recvbuf, count);
    else if (args->root != COLL_ROOT_IS_OTHER)
        error = read_buffer(&args->send, sendbuf, count, datatype, "sendbuf");
    return error ? error : collective_launch_inline(&collective, form);
}

#define OPERANDS                                                                                   \
    const void *sendbuf, void *recvbuf, int64_t count, struct datatype *datatype, struct op *op

DEFINE_FORMS(reduce, ireduce, (OPERANDS, int root, struct comm *comm),
             reduce(sendbuf, recvbuf, count, datatype, op, root, comm, form))

static ALWAYS_INLINE int allreduce(OPERANDS, struct comm *comm, struct form form)
{
    struct collective collective;
    int error = begin(&collective, COLL_ALLREDUCE, datatype, op, comm);
    if (!error)
        error = read_both(&collective, sendbuf, count, recvbuf, count);
    collective.args.bytes = count * datatype->type->size;
    return error ? error : collective_launch_inline(&collective, form);
}

DEFINE_FORMS(allreduce, iallreduce, (OPERANDS, struct comm *comm),
             allreduce(sendbuf, recvbuf, count, datatype, op, comm, form))

static ALWAYS_INLINE int scan(enum coll_kind kind, OPERANDS, struct comm *comm, struct form form)
{
    struct collective collective;
    int error = comm_check_intra(comm);
    if (!error)
        error = begin(&collective, kind, datatype, op, comm);
    if (error)
        return error;
    collective.args.bytes = count * datatype->type->size;
    bool has_result = kind == COLL_SCAN || comm->rank > 0;
    /* Where there is no result, a null recvbuf is as good as any other. */
    error = read_both(&collective, sendbuf, count, recvbuf, has_result || recvbuf ? count : 0);
    return error ? error : collective_launch_inline(&collective, form);
}

DEFINE_FORMS(scan, iscan, (OPERANDS, struct comm *comm),
             scan(COLL_SCAN, sendbuf, recvbuf, count, datatype, op, comm, form))

DEFINE_FORMS(exscan, iexscan, (OPERANDS, struct comm *comm),
             scan(COLL_EXSCAN, sendbuf, recvbuf, count, datatype, op, comm, form))

static ALWAYS_INLINE int reduce_scatter_block(OPERANDS, struct comm *comm, struct form form)
{
    struct collective collective;
    int error = begin(&collective, COLL_REDUCE_SCATTER_BLOCK, datatype, op, comm);
    if (!error)
        error = read_both(&collective, sendbuf, count, recvbuf, count);
    if (error)
        return error;
    collective.args.send.stride = count * datatype->type->extent;
    collective.args.bytes = count * datatype->type->size;
    return collective_launch_inline(&collective, form);
}

DEFINE_FORMS(reduce_scatter_block, ireduce_scatter_block, (OPERANDS, struct comm *comm),
             reduce_scatter_block(sendbuf, recvbuf, count, datatype, op, comm, form))

static int add_counts(struct numbers counts, int size, int64_t *total)
{
    int error = check_array(counts.items, size, "recvcounts");
    *total = 0;
    for (int rank = 0; rank < size && !error; rank++) {
        int64_t count = number_at(counts, rank);
        error = count < 0 ? reject_count_at("recvcounts", rank, count) : MPI_SUCCESS;
        *total += count;
    }
    return error;
}

static int reduce_scatter(const void *sendbuf, void *recvbuf, struct numbers counts,
                          struct datatype *datatype, struct op *op, struct comm *comm,
                          struct form form)
{
    struct collective collective;
    int64_t total;
    int error = begin(&collective, COLL_REDUCE_SCATTER, datatype, op, comm);
    if (!error)
        error = add_counts(counts, comm->size, &total);
    if (!error)
        error = read_both(&collective, sendbuf, total, recvbuf, number_at(counts, comm->rank));
    if (error)
        return error;

    struct buffer *blocks = block_list(ORIGIN_SEND, comm->size);
    int64_t first = 0;
    for (int rank = 0; rank < comm->size; rank++) {
        blocks[rank] = buffer_slice(collective.args.send.first, first, number_at(counts, rank));
        first += blocks[rank].count;
    }
    collective.args.send.list = blocks;
    collective.args.bytes = total * datatype->type->size / comm->size;
    return collective_launch(&collective, form);
}

DEFINE_FORMS(reduce_scatter, ireduce_scatter,
             (const void *sendbuf, void *recvbuf, struct numbers recvcounts,
              struct datatype *datatype, struct op *op, struct comm *comm),
             reduce_scatter(sendbuf, recvbuf, recvcounts, datatype, op, comm, form))
