/* The calls that only move data, and the barrier. */
#include "impl/collective.h"

#include "lib/collective/forms.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/queues.h"

/* So that a sender that never stops cannot hold a barrier up. */
enum { MOST_POLLS_AFTER_BARRIER = 1024 };

/* Programs take a barrier to mean that what was sent before it has reached its receive, and go on
 * to test or cancel that. It does where a barrier is made of messages, which a board overtakes. */
static void deliver_earlier_messages(void)
{
    for (int polls = 0; queues.posted_count > 0 && polls < MOST_POLLS_AFTER_BARRIER; polls++)
        if (!progress_poll())
            return;
}

static ALWAYS_INLINE int barrier(struct comm *comm, struct form form)
{
    struct collective collective;
    collective_init(&collective, COLL_BARRIER, comm);
    int error = collective_launch_inline(&collective, form);
    if (!form.request && unlikely(queues.posted_count > 0))
        deliver_earlier_messages();
    return error;
}

DEFINE_FORMS(barrier, ibarrier, (struct comm * comm), barrier(comm, form))

static ALWAYS_INLINE int bcast(void *data, int64_t count, struct datatype *datatype, int root,
                               struct comm *comm, struct form form)
{
    struct collective collective;
    struct coll_args *args = &collective.args;
    collective_init(&collective, COLL_BCAST, comm);
    collective_set_root(&collective, root);
    int error = root == MPI_PROC_NULL ? MPI_SUCCESS : check_buffer(data, count, datatype, "buffer");
    if (error)
        return error;
    args->send.first = buffer_of(data, count, datatype);
    args->receive.first = buffer_of(data, count, datatype);
    args->bytes = buffer_bytes(args->send.first);
    args->in_place = true;
    return collective_launch_inline(&collective, form);
}

DEFINE_FORMS(bcast, ibcast,
             (void *buffer, int64_t count, struct datatype *datatype, int root, struct comm *comm),
             bcast(buffer, count, datatype, root, comm, form))

/* In all the other calls, one side has a block for each rank, on the root if there is one. That is
 * `all`. The other is `own`, which may be MPI_IN_PLACE, and is one block unless all go to all. */
struct sides {
    const struct side *own, *all;
    struct blocks *own_blocks, *all_blocks;
};

static ALWAYS_INLINE int read_sides(struct coll_args *args, struct sides sides)
{
    bool has_root = args->kind <= COLL_SCATTERV, is_mutual = args->kind >= COLL_ALLTOALL;
    struct blocks *own = sides.own_blocks, *all = sides.all_blocks;
    if (args->root == COLL_ROOT_IS_OTHER)
        return MPI_SUCCESS;
    if (has_root && !coll_is_root(args))
        return read_single(own, sides.own);
    int count = coll_partner_count(args);
    int error = read_blocks(all, sides.all, count);
    if (error || (has_root && args->remote_size))
        return error;
    if (take_in_place(args, sides.own->data)) {
        *own = is_mutual ? *all : blocks_single(block_at(all, args->rank));
        return MPI_SUCCESS;
    }
    error = is_mutual ? read_blocks(own, sides.own, count) : read_single(own, sides.own);
    if (error || args->remote_size)
        return error;
    return check_alias(args, block_at(own, args->rank), block_at(all, args->rank));
}

static ALWAYS_INLINE int move(enum coll_kind kind, const struct side *send,
                              const struct side *receive, int root, struct comm *comm,
                              struct form form)
{
    struct collective collective;
    struct coll_args *args = &collective.args;
    collective_init(&collective, kind, comm);
    collective_set_root(&collective, root);
    struct sides sides = {send, receive, &args->send, &args->receive};
    if (kind == COLL_SCATTER || kind == COLL_SCATTERV)
        sides = (struct sides){receive, send, &args->receive, &args->send};

    int error = read_sides(args, sides);
    if (error)
        return error;
    if (kind == COLL_ALLGATHERV)
        args->bytes = blocks_bytes(&args->receive, comm->peer_count) / comm->peer_count;
    else if (!sides.all->is_listed)
        args->bytes =
            buffer_bytes(kind == COLL_ALLGATHER ? args->receive.first : sides.own_blocks->first);
    return collective_launch_inline(&collective, form);
}

#define ROOT_AND_COMM int root, struct comm *comm

DEFINE_FORMS(gather, igather, (SEND_REGULAR, RECEIVE_REGULAR, ROOT_AND_COMM),
             move(COLL_GATHER, SENT_REGULAR, RECEIVED_REGULAR, root, comm, form))

DEFINE_FORMS(gatherv, igatherv, (SEND_REGULAR, RECEIVE_VARYING(displs), ROOT_AND_COMM),
             move(COLL_GATHERV, SENT_REGULAR, RECEIVED_VARYING(displs), root, comm, form))

DEFINE_FORMS(scatter, iscatter, (SEND_REGULAR, RECEIVE_REGULAR, ROOT_AND_COMM),
             move(COLL_SCATTER, SENT_REGULAR, RECEIVED_REGULAR, root, comm, form))

DEFINE_FORMS(scatterv, iscatterv, (SEND_VARYING(displs), RECEIVE_REGULAR, ROOT_AND_COMM),
             move(COLL_SCATTERV, SENT_VARYING(displs), RECEIVED_REGULAR, root, comm, form))

DEFINE_FORMS(allgather, iallgather, (SEND_REGULAR, RECEIVE_REGULAR, struct comm *comm),
             move(COLL_ALLGATHER, SENT_REGULAR, RECEIVED_REGULAR, 0, comm, form))

DEFINE_FORMS(allgatherv, iallgatherv, (SEND_REGULAR, RECEIVE_VARYING(displs), struct comm *comm),
             move(COLL_ALLGATHERV, SENT_REGULAR, RECEIVED_VARYING(displs), 0, comm, form))

DEFINE_FORMS(alltoall, ialltoall, (SEND_REGULAR, RECEIVE_REGULAR, struct comm *comm),
             move(COLL_ALLTOALL, SENT_REGULAR, RECEIVED_REGULAR, 0, comm, form))

DEFINE_FORMS(alltoallv, ialltoallv,
             (SEND_VARYING(sdispls), RECEIVE_VARYING(rdispls), struct comm *comm),
             move(COLL_ALLTOALLV, SENT_VARYING(sdispls), RECEIVED_VARYING(rdispls), 0, comm, form))

DEFINE_FORMS(alltoallw, ialltoallw,
             (SEND_MIXED(struct numbers), RECEIVE_MIXED(struct numbers), struct comm *comm),
             move(COLL_ALLTOALLV, SENT_MIXED(sdispls), RECEIVED_MIXED(rdispls), 0, comm, form))
