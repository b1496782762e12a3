#include "lib/collective/internal.h"

#include "lib/p2p/progress.h"
#include "lib/p2p/transfer.h"

#include <stdlib.h>

/* One round of messages with any of the peers. */
struct round {
    struct request request;
    struct comm *comm;
    int tag, count, pending;
    struct transfer transfers[];
};

static int free_round(struct request *request)
{
    free(request);
    return MPI_SUCCESS;
}

static struct round *round_open(struct comm *comm)
{
    static const struct request_class class = {.destroy = free_round};
    struct round *round =
        allocate(sizeof *round + 2 * (size_t)comm->peer_count * sizeof(struct transfer));
    request_init(&round->request, &class, &comm->object);
    round->comm = comm;
    round->tag = (int)(comm->collective_count++ & INT32_MAX);
    round->count = 0;
    round->pending = 1;
    return round;
}

static struct request *round_close(struct round *round)
{
    if (--round->pending == 0)
        request_complete(&round->request);
    return &round->request;
}

static void transfer_done(struct request *request)
{
    round_close(request->owner);
}

static struct transfer *round_add(struct round *round)
{
    struct transfer *transfer = &round->transfers[round->count++];
    request_init_internal(&transfer->request, transfer_done, round);
    round->pending++;
    return transfer;
}

static void round_send(struct round *round, int rank, const void *data, int64_t bytes)
{
    struct comm *comm = round->comm;
    struct transfer *send = round_add(round);
    send_prepare(send, comm->peers[rank],
                 envelope_on(comm, CHANNEL_COLLECTIVE, comm->rank, round->tag),
                 buffer_of_bytes(data, bytes), false);
    send_start(send);
}

static void round_receive(struct round *round, int rank, void *data, int64_t bytes)
{
    struct transfer *receive = round_add(round);
    receive_prepare(receive, envelope_on(round->comm, CHANNEL_COLLECTIVE, rank, round->tag),
                    buffer_of_bytes(data, bytes), NULL);
    receive_start(receive);
}

static void await(struct request *request)
{
    PROGRESS_UNTIL(request->complete);
    request_finish(&request, NULL);
}

struct request *comm_iallgather(struct comm *comm, const void *mine, void *all, int64_t bytes)
{
    struct round *round = round_open(comm);
    for (int rank = 0; rank < comm->peer_count; rank++) {
        round_receive(round, rank, (char *)all + rank * bytes, bytes);
        round_send(round, rank, mine, bytes);
    }
    return round_close(round);
}

struct request *comm_ibarrier(struct comm *comm)
{
    static char nothing;
    return comm_iallgather(comm, &nothing, &nothing, 0);
}

void comm_barrier(struct comm *comm)
{
    await(comm_ibarrier(comm));
}

void comm_bcast(struct comm *comm, void *data, int64_t bytes, int root)
{
    struct round *round = round_open(comm);
    bool is_root = root == (comm_is_inter(comm) ? MPI_ROOT : comm->rank);
    for (int rank = 0; is_root && rank < comm->peer_count; rank++)
        if (rank != root)
            round_send(round, rank, data, bytes);
    if (!is_root && root != MPI_PROC_NULL)
        round_receive(round, root, data, bytes);
    await(round_close(round));
}

void comm_allgather(struct comm *comm, const void *mine, void *all, int64_t bytes)
{
    await(comm_iallgather(comm, mine, all, bytes));
}

void comm_alltoall(struct comm *comm, const void *send, void *receive, int64_t bytes)
{
    struct round *round = round_open(comm);
    for (int rank = 0; rank < comm->peer_count; rank++) {
        round_receive(round, rank, (char *)receive + rank * bytes, bytes);
        round_send(round, rank, (const char *)send + rank * bytes, bytes);
    }
    await(round_close(round));
}

void comm_allgatherv(struct comm *comm, const void *mine, int64_t my_bytes, void *all,
                     const int64_t *bytes)
{
    struct round *round = round_open(comm);
    for (int rank = 0; rank < comm->peer_count; rank++) {
        round_receive(round, rank, all, bytes[rank]);
        round_send(round, rank, mine, my_bytes);
        all = (char *)all + bytes[rank];
    }
    await(round_close(round));
}

void comm_alltoallv(struct comm *comm, const void *send, const int64_t *send_bytes, void *receive,
                    const int64_t *receive_bytes)
{
    struct round *round = round_open(comm);
    for (int rank = 0; rank < comm->peer_count; rank++) {
        round_receive(round, rank, receive, receive_bytes[rank]);
        round_send(round, rank, send, send_bytes[rank]);
        receive = (char *)receive + receive_bytes[rank];
        send = (const char *)send + send_bytes[rank];
    }
    await(round_close(round));
}

static int64_t *gather_values(struct comm *comm, int64_t value)
{
    int64_t *values = allocate_zeroed((size_t)comm->peer_count, sizeof *values);
    comm_allgather(comm, &value, values, sizeof value);
    return values;
}

int64_t comm_max(struct comm *comm, int64_t value)
{
    int64_t *values = gather_values(comm, value);
    int64_t largest = INT64_MIN;
    for (int rank = 0; rank < comm->peer_count; rank++)
        largest = max64(largest, values[rank]);
    free(values);
    return largest;
}

int64_t comm_sum(struct comm *comm, int64_t value)
{
    int64_t *values = gather_values(comm, value);
    int64_t sum = 0;
    for (int rank = 0; rank < comm->peer_count; rank++)
        sum += values[rank];
    free(values);
    return sum;
}

void comm_free_coll_cache(struct comm *comm)
{
    free(comm->coll_cache);
    comm->coll_cache = NULL;
}
