#include "lib/p2p/partitioned.h"

#include "lib/comm/comm.h"
#include "lib/datatype/datatype.h"
#include "lib/object/checks.h"

#include <stdlib.h>

int partitioned_check(const void *buf, int partitions, int64_t count,
                      const struct datatype *datatype)
{
    int error = check_count(count, "count");
    return error ? error : check_buffer(buf, partitions ? count : 0, datatype, "buf");
}

int partitioned_check_index(const struct partitioned *operation, int partition)
{
    if (partition >= 0 && partition < operation->partitions)
        return MPI_SUCCESS;
    return fail(MPI_ERR_ARG, "partition is %d, but the request has partitions 0 to %d", partition,
                operation->partitions - 1);
}

void *partitioned_create(size_t bytes, const struct request_class *class, struct comm *comm,
                         struct buffer first, int partitions)
{
    struct partitioned *operation = allocate_zeroed(1, bytes);
    request_init(&operation->request, class, &comm->object);
    operation->first = first;
    operation->partitions = partitions;
    operation->handshake.request.complete = true;
    dtype_retain(first.type);
    return operation;
}

static void free_after_handshake(struct request *handshake)
{
    free(CONTAINER_OF(handshake, struct partitioned, handshake.request));
}

/* An unfinished handshake stays, or the peer's next init call would pair with the wrong one. */
int partitioned_destroy(struct request *request)
{
    struct partitioned *operation = (struct partitioned *)request;
    dtype_release(operation->first.type);
    free(operation->parts);
    if (operation->handshake.request.complete)
        free(operation);
    else
        operation->handshake.request.notify = free_after_handshake;
    return MPI_SUCCESS;
}
