/* The sending end of a partitioned operation. */
#include "impl/partitioned.h"

#include "lib/object/call.h"
#include "lib/p2p/outbox.h"
#include "lib/p2p/partitioned.h"
#include "lib/p2p/transfer_request.h"

#include <stdlib.h>
#include <string.h>

/* A part has no owner until it is ready. */
static int start_round(struct request *request)
{
    struct partitioned *operation = (struct partitioned *)request;
    for (int i = 0; i < operation->partitions; i++)
        operation->parts[i].request.owner = NULL;
    operation->unfinished_parts = operation->partitions;
    request->complete = operation->partitions == 0;
    return MPI_SUCCESS;
}

static const struct request_class class = {.start = start_round, .destroy = partitioned_destroy};

/* It is one packet whatever the limits on sends, because no receive may ever come for it, and a
 * send that waited for one would hold up the end of MPI. */
static void send_plan(struct partitioned *operation, struct comm *comm)
{
    static uint64_t plan_count;
    operation->plan = (struct partition_plan){
        .context = mix64(comm->context + ++plan_count) * CHANNEL_COUNT + CHANNEL_PARTITIONED,
        .partitions = operation->partitions,
        .partition_bytes = buffer_bytes(operation->first),
    };
    struct peer *peer = comm->peers[operation->peer_rank];
    size_t packet_bytes = sizeof(struct short_packet) + sizeof operation->plan;
    struct short_packet *packet = outbox_reserve(peer, packet_bytes);
    memcpy(packet->data, &operation->plan, sizeof operation->plan);
    packet->envelope = envelope_on(comm, CHANNEL_PARTITIONED, comm->rank, operation->tag);
    outbox_commit(peer, PACKET_SHORT, packet_bytes);
}

int impl_psend_init(const void *buf, int partitions, MPI_Count count, struct datatype *datatype,
                    int dest, int tag, struct comm *comm, struct request **request)
{
    int error = partitioned_check(buf, partitions, count, datatype);
    if (error)
        return error;
    struct transfer *parts = calloc((size_t)partitions + 1, sizeof *parts);
    if (!parts)
        return fail(MPI_ERR_NO_MEM, "no memory for %d partitions", partitions);
    struct partitioned *operation = partitioned_create(sizeof *operation, &class, comm,
                                                       buffer_of(buf, count, datatype), partitions);
    operation->parts = parts;
    operation->peer_rank = dest;
    operation->tag = tag;
    if (dest != MPI_PROC_NULL)
        send_plan(operation, comm);
    *request = &operation->request;
    return MPI_SUCCESS;
}

static void part_sent(struct request *part)
{
    partitioned_part_done(part->owner);
}

static int check_ready(int partition, struct request *request)
{
    struct partitioned *operation = (struct partitioned *)request;
    if (request->class != &class)
        return fail(MPI_ERR_REQUEST, "the request is not from MPI_Psend_init");
    if (!request->active)
        return fail(MPI_ERR_REQUEST, "the request is not active\n  Call MPI_Start first.");
    int error = partitioned_check_index(operation, partition);
    if (!error && operation->parts[partition].request.owner)
        return fail(MPI_ERR_ARG, "partition %d is already marked ready", partition);
    return error;
}

int impl_pready(int partition, struct request *request)
{
    int error = check_ready(partition, request);
    if (error) {
        call_blame(request->subject);
        return error;
    }
    struct partitioned *operation = (struct partitioned *)request;
    const struct comm *comm = (const struct comm *)request->subject;
    struct transfer *part = &operation->parts[partition];
    request_init_internal(&part->request, part_sent, operation);
    send_prepare(part,
                 operation->peer_rank == MPI_PROC_NULL ? NULL : comm->peers[operation->peer_rank],
                 (struct envelope){operation->plan.context, comm->rank, partition},
                 partition_at(operation->first, partition), false);
    send_launch(part);
    return MPI_SUCCESS;
}

int impl_pready_range(int partition_low, int partition_high, struct request *request)
{
    int error = MPI_SUCCESS;
    for (int partition = partition_low; partition <= partition_high && !error; partition++)
        error = impl_pready(partition, request);
    return error;
}

int impl_pready_list(int length, const int *array_of_partitions, struct request *request)
{
    int error = MPI_SUCCESS;
    for (int i = 0; i < length && !error; i++)
        error = impl_pready(array_of_partitions[i], request);
    return error;
}
