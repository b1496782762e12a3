/* Where every collective starts, whatever its form, and is given to an algorithm. */
#pragma once

#include "coll/args.h"
#include "lib/comm/comm.h"
#include "lib/datatype/op.h"
#include "lib/p2p/request.h"

struct reducer {
    struct op *op; /* NULL if the collective is no reduction */
    struct datatype *datatype;
    reduce_kernel *kernel; /* NULL for a user's operation, or a type that is not dense */
    int element_bytes;
};

/* Whether the kernel can work on pieces that were cut at any multiple of a cache line. */
static inline bool reducer_takes_pieces(const struct reducer *reducer)
{
    int bytes = reducer->element_bytes;
    return reducer->kernel && bytes <= CACHE_LINE && (bytes & (bytes - 1)) == 0;
}

struct collective {
    struct coll_args args;
    struct reducer reducer;
    struct comm *comm;
};

struct form {
    struct request **request; /* NULL in a blocking call */
    bool is_persistent;
};

#define BLOCKING ((struct form){NULL, false})
#define NONBLOCKING(request) ((struct form){request, false})
#define PERSISTENT(request) ((struct form){request, true})

/* Leaves both sides empty. Assigning the whole structure at once would cost a slow memset. */
static inline void collective_init(struct collective *collective, enum coll_kind kind,
                                   struct comm *comm)
{
    struct coll_args *args = &collective->args;
    args->kind = kind;
    args->rank = comm->rank;
    args->size = comm->size;
    args->remote_size = comm_is_inter(comm) ? comm->peer_count : 0;
    args->root = 0;
    args->in_place = false;
    args->bytes = 0;
    args->send = (struct blocks){0};
    args->receive = (struct blocks){0};
    args->neighborhood = NULL;
    collective->reducer = (struct reducer){0};
    collective->comm = comm;
}

/* Takes a root as the user gives it. */
static inline void collective_set_root(struct collective *collective, int root)
{
    if (unlikely(root < 0))
        root = root == MPI_ROOT ? COLL_ROOT_IS_ME : COLL_ROOT_IS_OTHER;
    collective->args.root = root;
}

static inline void collective_set_reducer(struct collective *collective, struct op *op,
                                          struct datatype *datatype)
{
    const struct dtype *type = datatype->type;
    reduce_kernel *kernel = type->dense ? op_kernel(op, type) : NULL;
    collective->reducer = (struct reducer){op, datatype, kernel, type->element.bytes};
}

/* Runs, starts or prepares it, according to the form. Nothing that `collective` points to need
 * outlive the call, except for the user's buffers. */
int collective_launch(const struct collective *collective, struct form form);
