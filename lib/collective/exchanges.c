/* The calls in which every rank sends to every other. */
#include "impl/collective.h"

#include "lib/collective/forms.h"

static ALWAYS_INLINE int read_allgather(struct collective *collective, const struct side *send,
                                        const struct side *receive, struct block_list *list)
{
    struct coll_args *args = &collective->args;
    int count = coll_partner_count(args);
    int error = read_blocks(&args->receive, receive, count, &receive_names, list);
    if (error)
        return error;
    args->bytes =
        list ? blocks_bytes(&args->receive, count) / count : buffer_bytes(args->receive.first);
    if (take_in_place(collective, send->data)) {
        args->send.first = block_at(&args->receive, args->rank);
        return MPI_SUCCESS;
    }
    error = read_single(&args->send, send, &send_names);
    if (error || args->remote_size)
        return error;
    return check_alias(collective, args->send.first, block_at(&args->receive, args->rank));
}

static ALWAYS_INLINE int allgather(const struct side *send, const struct side *receive,
                                   struct comm *comm, struct form form)
{
    struct collective collective;
    collective_init(&collective, COLL_ALLGATHER, comm);
    int error = read_allgather(&collective, send, receive, NULL);
    return error ? error : collective_launch_inline(&collective, form);
}

DEFINE_FORMS(allgather, iallgather, (SEND_REGULAR, RECEIVE_REGULAR, struct comm *comm),
             allgather(SENT_REGULAR, RECEIVED_REGULAR, comm, form))

static int allgatherv(const struct side *send, const struct side *receive, struct comm *comm,
                      struct form form)
{
    struct collective collective;
    collective_init(&collective, COLL_ALLGATHERV, comm);
    struct block_list list;
    list.allocated = NULL;
    int error = read_allgather(&collective, send, receive, &list);
    if (!error)
        error = collective_launch(&collective, form);
    block_list_free(&list);
    return error;
}

DEFINE_FORMS(allgatherv, iallgatherv, (SEND_REGULAR, RECEIVE_VARYING(displs), struct comm *comm),
             allgatherv(SENT_REGULAR, RECEIVED_VARYING(displs), comm, form))

static ALWAYS_INLINE int read_alltoall(struct collective *collective, const struct side *send,
                                       const struct side *receive, struct block_list *send_list,
                                       struct block_list *receive_list)
{
    struct coll_args *args = &collective->args;
    int count = coll_partner_count(args);
    int error = read_blocks(&args->receive, receive, count, &receive_names, receive_list);
    if (error)
        return error;
    if (take_in_place(collective, send->data)) {
        args->send = args->receive;
        return MPI_SUCCESS;
    }
    error = read_blocks(&args->send, send, count, &send_names, send_list);
    if (error || args->remote_size)
        return error;
    return check_alias(collective, block_at(&args->send, args->rank),
                       block_at(&args->receive, args->rank));
}

static ALWAYS_INLINE int alltoall(const struct side *send, const struct side *receive,
                                  struct comm *comm, struct form form)
{
    struct collective collective;
    collective_init(&collective, COLL_ALLTOALL, comm);
    int error = read_alltoall(&collective, send, receive, NULL, NULL);
    if (error)
        return error;
    collective.args.bytes = buffer_bytes(collective.args.send.first);
    return collective_launch_inline(&collective, form);
}

DEFINE_FORMS(alltoall, ialltoall, (SEND_REGULAR, RECEIVE_REGULAR, struct comm *comm),
             alltoall(SENT_REGULAR, RECEIVED_REGULAR, comm, form))

static int alltoallv(const struct side *send, const struct side *receive, struct comm *comm,
                     struct form form)
{
    struct collective collective;
    collective_init(&collective, COLL_ALLTOALLV, comm);
    struct block_list send_list, receive_list;
    send_list.allocated = receive_list.allocated = NULL;
    int error = read_alltoall(&collective, send, receive, &send_list, &receive_list);
    if (!error)
        error = collective_launch(&collective, form);
    block_list_free(&send_list);
    block_list_free(&receive_list);
    return error;
}

DEFINE_FORMS(alltoallv, ialltoallv,
             (SEND_VARYING(sdispls), RECEIVE_VARYING(rdispls), struct comm *comm),
             alltoallv(SENT_VARYING(sdispls), RECEIVED_VARYING(rdispls), comm, form))

DEFINE_FORMS(alltoallw, ialltoallw,
             (SEND_MIXED(struct numbers), RECEIVE_MIXED(struct numbers), struct comm *comm),
             alltoallv(SENT_MIXED(sdispls), RECEIVED_MIXED(rdispls), comm, form))
