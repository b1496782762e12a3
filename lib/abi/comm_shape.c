#include "lib/api/fortran_support.h"

#include "lib/comm/comm.h"
#include "lib/comm/topology.h"
#include "lib/object/lock.h"

struct comm_shape ringmpi_comm_shape(intptr_t comm)
{
    struct comm_shape shape = {0};
    lock_acquire();
    const struct comm *object = (const struct comm *)object_find(OBJECT_COMM, HANDLE_BITS(comm));
    if (object) {
        shape.rank = object->rank;
        shape.peer_count = object->peer_count;
    }
    if (object && object->topology) {
        shape.indegree = object->topology->in.count;
        shape.outdegree = object->topology->out.count;
    }
    lock_release();
    return shape;
}
