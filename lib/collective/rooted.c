/* The calls that move data from or to a root, and the barrier. */
#include "impl/collective.h"

#include "lib/collective/arguments.h"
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

/* A gather and a scatter both have one block on each rank, and all of them at the root. */
struct rooted_sides {
    const struct side *one, *all;
    struct blocks *one_blocks, *all_blocks;
    const struct side_names *one_names, *all_names;
};

static inline int read_sides(struct collective *collective, struct rooted_sides sides,
                             struct block_list *list)
{
    struct coll_args *args = &collective->args;
    if (args->root == COLL_ROOT_IS_OTHER)
        return MPI_SUCCESS;
    if (!coll_is_root(args))
        return read_single(sides.one_blocks, sides.one, sides.one_names);

    int error =
        read_blocks(sides.all_blocks, sides.all, coll_partner_count(args), sides.all_names, list);
    if (error || args->remote_size)
        return error;
    struct buffer own = block_at(sides.all_blocks, args->rank);
    if (take_in_place(collective, sides.one->data)) {
        sides.one_blocks->first = own;
        return MPI_SUCCESS;
    }
    error = read_single(sides.one_blocks, sides.one, sides.one_names);
    return error ? error : check_alias(collective, sides.one_blocks->first, own);
}

static int rooted(enum coll_kind kind, const struct side *send, const struct side *receive,
                  int root, struct comm *comm, struct form form)
{
    struct collective collective;
    struct coll_args *args = &collective.args;
    collective_init(&collective, kind, comm);
    collective_set_root(&collective, root);
    struct rooted_sides sides = {send,           receive,     &args->send,
                                 &args->receive, &send_names, &receive_names};
    if (kind == COLL_SCATTER || kind == COLL_SCATTERV)
        sides = (struct rooted_sides){receive,     send,           &args->receive,
                                      &args->send, &receive_names, &send_names};

    struct block_list list;
    list.allocated = NULL;
    bool varies = kind == COLL_GATHERV || kind == COLL_SCATTERV;
    int error = read_sides(&collective, sides, varies ? &list : NULL);
    if (!error && !varies && !args->remote_size)
        args->bytes = buffer_bytes(sides.one_blocks->first);
    if (!error)
        error = collective_launch(&collective, form);
    block_list_free(&list);
    return error;
}

DEFINE_FORMS(gather, igather, (SEND_REGULAR, RECEIVE_REGULAR, int root, struct comm *comm),
             rooted(COLL_GATHER, SENT_REGULAR, RECEIVED_REGULAR, root, comm, form))

DEFINE_FORMS(gatherv, igatherv,
             (SEND_REGULAR, RECEIVE_VARYING(displs), int root, struct comm *comm),
             rooted(COLL_GATHERV, SENT_REGULAR, RECEIVED_VARYING(displs), root, comm, form))

DEFINE_FORMS(scatter, iscatter, (SEND_REGULAR, RECEIVE_REGULAR, int root, struct comm *comm),
             rooted(COLL_SCATTER, SENT_REGULAR, RECEIVED_REGULAR, root, comm, form))

DEFINE_FORMS(scatterv, iscatterv,
             (SEND_VARYING(displs), RECEIVE_REGULAR, int root, struct comm *comm),
             rooted(COLL_SCATTERV, SENT_VARYING(displs), RECEIVED_REGULAR, root, comm, form))
