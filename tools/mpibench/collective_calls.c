/* Every collective, in its three forms. */
#include "collectives.h"

#if HAS_PERSISTENT_COLLECTIVES
#define CALL_PERSISTENT(Name, ...) MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, call->request)
#else
#define CALL_PERSISTENT(Name, ...) abort_job("this MPI has no persistent collectives")
#endif

#define DEFINE_CALL(name, Name, ...)                                                               \
    static void name(const struct call *call)                                                      \
    {                                                                                              \
        if (call->form == BLOCKING)                                                                \
            MPI_##Name(__VA_ARGS__);                                                               \
        else if (call->form == NONBLOCKING)                                                        \
            MPI_I##name(__VA_ARGS__, call->request);                                               \
        else                                                                                       \
            CALL_PERSISTENT(Name, __VA_ARGS__);                                                    \
    }

#define REGULAR(buffer) call->buffer, call->count, call->type
#define VARYING(buffer) call->buffer, call->counts, call->starts, call->type
#define MIXED(buffer, starts) call->buffer, call->counts, call->starts, call->types
#define REDUCED(count) call->send, call->receive, call->count, call->type, call->op

DEFINE_CALL(barrier, Barrier, call->comm)
DEFINE_CALL(bcast, Bcast, call->rank == call->root ? call->send : call->receive, call->count,
            call->type, call->root, call->comm)
DEFINE_CALL(gather, Gather, REGULAR(send), REGULAR(receive), call->root, call->comm)
DEFINE_CALL(gatherv, Gatherv, REGULAR(send), VARYING(receive), call->root, call->comm)
DEFINE_CALL(scatter, Scatter, REGULAR(send), REGULAR(receive), call->root, call->comm)
DEFINE_CALL(scatterv, Scatterv, VARYING(send), REGULAR(receive), call->root, call->comm)
DEFINE_CALL(allgather, Allgather, REGULAR(send), REGULAR(receive), call->comm)
DEFINE_CALL(allgatherv, Allgatherv, REGULAR(send), VARYING(receive), call->comm)
DEFINE_CALL(alltoall, Alltoall, REGULAR(send), REGULAR(receive), call->comm)
DEFINE_CALL(alltoallv, Alltoallv, VARYING(send), VARYING(receive), call->comm)
DEFINE_CALL(alltoallw, Alltoallw, MIXED(send, byte_starts), MIXED(receive, byte_starts), call->comm)
DEFINE_CALL(reduce, Reduce, REDUCED(count), call->root, call->comm)
DEFINE_CALL(allreduce, Allreduce, REDUCED(count), call->comm)
DEFINE_CALL(reduce_scatter_block, Reduce_scatter_block, REDUCED(count), call->comm)
DEFINE_CALL(reduce_scatter, Reduce_scatter, REDUCED(counts), call->comm)
DEFINE_CALL(scan, Scan, REDUCED(count), call->comm)
DEFINE_CALL(exscan, Exscan, REDUCED(count), call->comm)
DEFINE_CALL(neighbor_allgather, Neighbor_allgather, REGULAR(send), REGULAR(receive), call->comm)
DEFINE_CALL(neighbor_allgatherv, Neighbor_allgatherv, REGULAR(send), VARYING(receive), call->comm)
DEFINE_CALL(neighbor_alltoall, Neighbor_alltoall, REGULAR(send), REGULAR(receive), call->comm)
DEFINE_CALL(neighbor_alltoallv, Neighbor_alltoallv, VARYING(send), VARYING(receive), call->comm)
DEFINE_CALL(neighbor_alltoallw, Neighbor_alltoallw, MIXED(send, wide_starts),
            MIXED(receive, wide_starts), call->comm)

const struct collective collectives[] = {
    {"barrier", barrier, .origin = NOBODY},
    {"bcast", bcast, .origin = THE_ROOT},
    {"gather", gather, EVERYONE, .only_root_receives = true},
    {"gatherv", gatherv, EVERYONE, .only_root_receives = true, .takes_uneven_blocks = true},
    {"scatter", scatter, THE_ROOT, .is_personal = true},
    {"scatterv", scatterv, THE_ROOT, .is_personal = true, .takes_uneven_blocks = true},
    {"allgather", allgather, .origin = EVERYONE},
    {"allgatherv", allgatherv, .origin = EVERYONE, .takes_uneven_blocks = true},
    {"alltoall", alltoall, EVERYONE, .is_personal = true},
    {"alltoallv", alltoallv, EVERYONE, .is_personal = true, .takes_uneven_blocks = true},
    {"alltoallw", alltoallw, EVERYONE, .is_personal = true, .takes_uneven_blocks = true},
    {"reduce", reduce, SUM_OF_ALL, .only_root_receives = true},
    {"allreduce", allreduce, .origin = SUM_OF_ALL},
    {"reduce_scatter_block", reduce_scatter_block, SUM_OF_ALL, .is_personal = true},
    {"reduce_scatter", reduce_scatter, SUM_OF_ALL, .is_personal = true,
     .takes_uneven_blocks = true},
    {"scan", scan, .origin = SUM_UP_TO_ME},
    {"exscan", exscan, .origin = SUM_BELOW_ME},
    {"neighbor_allgather", neighbor_allgather, .origin = NEIGHBORS},
    {"neighbor_allgatherv", neighbor_allgatherv, .origin = NEIGHBORS},
    {"neighbor_alltoall", neighbor_alltoall, NEIGHBORS, .is_personal = true},
    {"neighbor_alltoallv", neighbor_alltoallv, NEIGHBORS, .is_personal = true},
    {"neighbor_alltoallw", neighbor_alltoallw, NEIGHBORS, .is_personal = true},
    {0},
};
