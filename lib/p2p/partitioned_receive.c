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
    int64_t *missing_bytes; /* of each of our partitions; empty ones all arrive at the end */
    char *staging;          /* for parts that do not line up with our elements; or NULL */
};

static int64_t sent_bytes(const struct partitioned *operation)
{
    return operation->plan.partitions * operation->plan.partition_bytes;
}

static int64_t expected_bytes(const struct partitioned *operation)
{
    return operation->partitions * buffer_bytes(operation->first);
}

/* A shorter message ends inside one of our partitions, which then needs no more. */
static void count_arrival(struct partitioned_receive *receive, int64_t partition, int64_t bytes)
{
    struct buffer buffer = partition_at(receive->operation.first, partition);
    int64_t start = partition * buffer_bytes(buffer);
    int64_t due = min64(buffer_bytes(buffer), sent_bytes(&receive->operation) - start);
    receive->missing_bytes[partition] -= bytes;
    if (receive->missing_bytes[partition] > buffer_bytes(buffer) - due)
        return;
    receive->missing_bytes[partition] = 0;
    if (receive->staging) {
        struct cursor cursor;
        cursor_open(&cursor, buffer);
        cursor_unpack(&cursor, receive->staging + start, due);
    }
}

static void part_received(struct request *part)
{
    struct partitioned_receive *receive = part->owner;
    struct partitioned *operation = &receive->operation;
    int64_t own_bytes = buffer_bytes(operation->first);
    int64_t start = ((struct transfer *)part - operation->parts) * operation->plan.partition_bytes;
    int64_t end = min64(start + operation->plan.partition_bytes, expected_bytes(operation));
    while (start < end) {
        int64_t partition = start / own_bytes;
        int64_t bytes = min64(end, (partition + 1) * own_bytes) - start;
        count_arrival(receive, partition, bytes);
        start += bytes;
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
                        partition_at(first, i), NULL);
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
    for (int i = 0; i < receive->operation.partitions; i++)
        receive->missing_bytes[i] = max64(buffer_bytes(receive->operation.first), 1);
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
    struct partitioned_receive *receive = (struct partitioned_receive *)request;
    free(receive->missing_bytes);
    free(receive->staging);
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
                    buffer_of_bytes(&operation->plan, sizeof operation->plan), NULL);
    receive_start(&operation->handshake);
}

int impl_precv_init(void *buf, int partitions, MPI_Count count, struct datatype *datatype,
                    int source, int tag, struct comm *comm, struct request **request)
{
    int error = partitioned_check(buf, partitions, count, datatype);
    if (error)
        return error;
    int64_t *missing_bytes = calloc((size_t)partitions + 1, sizeof *missing_bytes);
    if (!missing_bytes)
        return fail(MPI_ERR_NO_MEM, "no memory for %d partitions", partitions);
    struct partitioned_receive *receive = partitioned_create(
        sizeof *receive, &class, comm, buffer_of(buf, count, datatype), partitions);
    receive->missing_bytes = missing_bytes;
    receive->poster.run = post_parts;
    receive->operation.peer_rank = source;
    receive->operation.tag = source == MPI_PROC_NULL ? MPI_ANY_TAG : tag;
    if (source != MPI_PROC_NULL)
        await_plan(receive, comm);
    *request = &receive->operation.request;
    return MPI_SUCCESS;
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
    if (receive->missing_bytes[partition] > 0)
        progress_test();
    *flag = request->complete || receive->missing_bytes[partition] == 0;
    return MPI_SUCCESS;
}
