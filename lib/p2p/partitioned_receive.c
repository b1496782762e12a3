/* The receiving end of a partitioned operation, whose partitions may differ from the sender's. */
#include "impl/partitioned.h"

#include "lib/object/call.h"
#include "lib/object/status.h"
#include "lib/p2p/partitioned.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/receive.h"

#include <inttypes.h>
#include <stdlib.h>

struct partitioned_receive {
    struct partitioned operation;
    struct task poster;
    char *staging; /* for parts that do not line up with our elements; or NULL */
};

static int64_t sent_bytes(const struct partitioned *operation)
{
    return operation->plan.partitions * operation->plan.partition_bytes;
}

static int64_t expected_bytes(const struct partitioned *operation)
{
    return operation->partitions * buffer_bytes(operation->first);
}

static void part_received(struct request *part)
{
    struct partitioned_receive *receive = part->owner;
    struct partitioned *operation = &receive->operation;
    int64_t start = ((struct transfer *)part - operation->parts) * operation->plan.partition_bytes;
    int64_t bytes = min64(operation->plan.partition_bytes, expected_bytes(operation) - start);
    if (receive->staging && bytes > 0) {
        struct buffer all = operation->first;
        all.count *= operation->partitions;
        struct cursor cursor;
        cursor_open(&cursor, all);
        cursor_seek(&cursor, start);
        cursor_unpack(&cursor, receive->staging + start, bytes);
    }
    partitioned_part_done(operation);
}

static void prepare_parts(struct partitioned_receive *receive)
{
    struct partitioned *operation = &receive->operation;
    const struct partition_plan *plan = &operation->plan;
    struct buffer first = operation->first;
    int64_t element_bytes = max64(first.type->size, 1);
    first.count = plan->partition_bytes / element_bytes;
    if (plan->partition_bytes % element_bytes ||
        sent_bytes(operation) > expected_bytes(operation)) {
        receive->staging = allocate((size_t)sent_bytes(operation));
        first = buffer_of_bytes(receive->staging, plan->partition_bytes);
    }
    operation->parts = allocate_zeroed((size_t)plan->partitions, sizeof *operation->parts);
    for (int i = 0; i < plan->partitions; i++)
        receive_prepare(&operation->parts[i],
                        (struct envelope){plan->context, operation->peer_rank, i},
                        partition_at(first, i));
}

static bool post_parts(struct task *task)
{
    struct partitioned_receive *receive = CONTAINER_OF(task, struct partitioned_receive, poster);
    struct partitioned *operation = &receive->operation;
    if (!operation->parts)
        prepare_parts(receive);
    operation->unfinished_parts = operation->plan.partitions + 1;
    for (int i = 0; i < operation->plan.partitions; i++) {
        request_init_internal(&operation->parts[i].request, part_received, receive);
        receive_start(&operation->parts[i]);
    }
    partitioned_part_done(operation);
    return true;
}

static void plan_arrived(struct request *handshake)
{
    struct partitioned_receive *receive = handshake->owner;
    if (receive->operation.request.active)
        task_schedule(&receive->poster);
}

static int start_round(struct request *request)
{
    struct partitioned_receive *receive = (struct partitioned_receive *)request;
    if (receive->operation.handshake.request.complete)
        post_parts(&receive->poster);
    return MPI_SUCCESS;
}

static int report(struct request *request, MPI_Status *status)
{
    const struct partitioned *operation = (const struct partitioned *)request;
    status_fill(status, operation->peer_rank, operation->tag,
                min64(sent_bytes(operation), expected_bytes(operation)));
    if (operation->peer_rank == MPI_PROC_NULL || sent_bytes(operation) <= expected_bytes(operation))
        return MPI_SUCCESS;
    return fail(MPI_ERR_TRUNCATE,
                "rank %d sent %" PRId64 " bytes in partitions, and the buffer holds %" PRId64 "\n"
                "  Both sides of a partitioned operation must have the same size.",
                operation->peer_rank, sent_bytes(operation), expected_bytes(operation));
}

static int destroy(struct request *request)
{
    free(((struct partitioned_receive *)request)->staging);
    return partitioned_destroy(request);
}

static const struct request_class class = {
    .start = start_round, .report = report, .destroy = destroy};

static void await_plan(struct partitioned_receive *receive, struct comm *comm)
{
    struct partitioned *operation = &receive->operation;
    request_init_internal(&operation->handshake.request, plan_arrived, receive);
    receive_prepare(&operation->handshake,
                    envelope_on(comm, CHANNEL_PARTITIONED, operation->peer_rank, operation->tag),
                    buffer_of_bytes(&operation->plan, sizeof operation->plan));
    receive_start(&operation->handshake);
}

int impl_precv_init(void *buf, int partitions, MPI_Count count, struct datatype *datatype,
                    int source, int tag, struct comm *comm, struct request **request)
{
    int error = partitioned_check(buf, partitions, count, datatype);
    if (error)
        return error;
    struct partitioned_receive *receive = partitioned_create(
        sizeof *receive, &class, comm, buffer_of(buf, count, datatype), partitions);
    receive->poster.run = post_parts;
    receive->operation.peer_rank = source;
    receive->operation.tag = source == MPI_PROC_NULL ? MPI_ANY_TAG : tag;
    if (source != MPI_PROC_NULL)
        await_plan(receive, comm);
    *request = &receive->operation.request;
    return MPI_SUCCESS;
}

/* A partition that no data is due to arrives at the end. */
static bool has_arrived(const struct partitioned *operation, int partition)
{
    int64_t start = partition * buffer_bytes(operation->first);
    int64_t end = min64(start + buffer_bytes(operation->first), sent_bytes(operation));
    if (!operation->parts || start >= end)
        return operation->request.complete;
    int64_t part_bytes = operation->plan.partition_bytes;
    for (int64_t part = start / part_bytes; part * part_bytes < end; part++)
        if (!operation->parts[part].request.complete)
            return false;
    return true;
}

int impl_parrived(struct request *request, int partition, int *flag)
{
    *flag = true;
    if (!request)
        return MPI_SUCCESS;
    call_blame(request->subject);
    if (request->class != &class)
        return fail(MPI_ERR_REQUEST, "the request is not from MPI_Precv_init");
    const struct partitioned_receive *receive = (const struct partitioned_receive *)request;
    int error = partitioned_check_index(&receive->operation, partition);
    if (error || !request_is_pending(request))
        return error;
    if (!has_arrived(&receive->operation, partition))
        progress_test();
    *flag = has_arrived(&receive->operation, partition);
    return MPI_SUCCESS;
}
