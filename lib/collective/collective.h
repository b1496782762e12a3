/* A collective call, with its arguments checked. */
#pragma once

#include "coll/args.h"
#include "lib/collective/reducer.h"
#include "lib/comm/comm.h"
#include "lib/p2p/request.h"

struct collective {
    struct coll_args args;
    struct reducer reducer;
    struct comm *comm;
};

struct form {
    struct request **request; /* NULL in a blocking call */
    bool is_persistent;
};

#define BLOCKING ((struct form){.request = NULL})
#define NONBLOCKING(target) ((struct form){.request = (target)})
#define PERSISTENT(target) ((struct form){.request = (target), .is_persistent = true})

enum form_index { FORM_BLOCKING, FORM_NONBLOCKING, FORM_PERSISTENT, FORM_COUNT };

static inline enum form_index form_index(struct form form)
{
    return form.is_persistent ? FORM_PERSISTENT : form.request ? FORM_NONBLOCKING : FORM_BLOCKING;
}

/* Leaves both sides empty. It goes field by field, because compilers assign whole structures
 * through a temporary, whose wide loads then wait for all earlier stores to shared memory. */
static ALWAYS_INLINE void collective_init(struct collective *collective, enum coll_kind kind,
                                          struct comm *comm)
{
    struct coll_args *args = &collective->args;
    args->kind = kind;
    args->rank = comm->rank;
    args->size = comm->size;
    args->remote_size = comm_is_inter(comm) ? comm->peer_count : 0;
    args->root = 0;
    args->in_place = false;
    args->bytes = args->send.stride = args->receive.stride = 0;
    args->send.first.base = args->receive.first.base = NULL;
    args->send.first.count = args->receive.first.count = 0;
    args->send.first.type = args->receive.first.type = &dtype_byte;
    args->send.list = args->receive.list = NULL;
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
