/* A rank sends to itself here, through the same rings and queues as to any other. */
#include "test/growth/growth.h"

static int sent[MOST_ENTRIES], received[MOST_ENTRIES];
static MPI_Request sends[MOST_ENTRIES], receives[MOST_ENTRIES];
static MPI_Comm comms[MOST_ENTRIES];

static void wait_from_both_ends(int count, MPI_Request *requests)
{
    for (int i = 0; i < count; i++)
        MPI_Wait(&requests[from_both_ends(i, count)], MPI_STATUS_IGNORE);
}

static void receive_from_both_ends(int count, int source)
{
    for (int i = 0; i < count; i++)
        MPI_Recv(&received[i], 1, MPI_INT, source, from_both_ends(i, count), MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
}

/* Every other one has a wildcard. */
static void post_receives(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Irecv(&received[i], 1, MPI_INT, i % 2 ? 0 : MPI_ANY_SOURCE, i, MPI_COMM_SELF,
                  &receives[i]);
}

static void start_sends(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Isend(&sent[i], 1, MPI_INT, 0, i, MPI_COMM_SELF, &sends[i]);
}

static void posted_receives(int count)
{
    post_receives(count);
    for (int i = 0; i < count; i++)
        MPI_Send(&sent[i], 1, MPI_INT, 0, from_both_ends(i, count), MPI_COMM_SELF);
    MPI_Waitall(count, receives, MPI_STATUSES_IGNORE);
}

static void cancelled_receives(int count)
{
    post_receives(count);
    for (int i = 0; i < count; i++)
        MPI_Cancel(&receives[from_both_ends(i, count)]);
    wait_from_both_ends(count, receives);
}

static void unexpected_messages(int count)
{
    start_sends(count);
    receive_from_both_ends(count, MPI_ANY_SOURCE);
    MPI_Waitall(count, sends, MPI_STATUSES_IGNORE);
}

static void matched_messages(int count)
{
    static MPI_Message messages[MOST_ENTRIES];
    start_sends(count);
    for (int i = 0; i < count; i++)
        MPI_Mprobe(0, from_both_ends(i, count), MPI_COMM_SELF, &messages[i], MPI_STATUS_IGNORE);
    for (int i = 0; i < count; i++)
        MPI_Mrecv(&received[i], 1, MPI_INT, &messages[i], MPI_STATUS_IGNORE);
    wait_from_both_ends(count, sends);
}

static void start_synchronous_sends(int count, int tag_step)
{
    for (int i = 0; i < count; i++)
        MPI_Issend(&sent[i], 1, MPI_INT, 0, i * tag_step, MPI_COMM_SELF, &sends[i]);
}

static void synchronous_sends(int count)
{
    start_synchronous_sends(count, 1);
    receive_from_both_ends(count, 0);
    wait_from_both_ends(count, sends);
}

/* All have one tag, so the envelope does not tell which was cancelled. */
static void cancelled_sends(int count)
{
    int is_left;
    start_synchronous_sends(count, 0);
    for (int i = 0; i < count; i++)
        MPI_Cancel(&sends[from_both_ends(i, count)]);
    wait_from_both_ends(count, sends);
    MPI_Iprobe(0, 0, MPI_COMM_SELF, &is_left, MPI_STATUS_IGNORE);
    EXPECT(!is_left);
}

static void buffered_sends(int count)
{
    void *buffer;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (int i = 0; i < count; i++)
        MPI_Bsend(&sent[i], 1, MPI_INT, 0, i, MPI_COMM_SELF);
    receive_from_both_ends(count, 0);
    MPI_Buffer_detach(&buffer, &(int){0});
}

/* These are too long for a ring. */
static void long_buffered_sends(int count)
{
    static char data[1500];
    void *buffer;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (int i = 0; i < count; i++)
        MPI_Bsend(data, sizeof data, MPI_BYTE, 0, i, MPI_COMM_SELF);
    for (int i = 0; i < count; i++)
        MPI_Recv(data, sizeof data, MPI_BYTE, 0, from_both_ends(i, count), MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
    MPI_Buffer_detach(&buffer, &(int){0});
}

static void start_persistent(int count)
{
    MPI_Startall(count, receives);
    MPI_Startall(count, sends);
}

static void finish_persistent(int count)
{
    wait_from_both_ends(count, sends);
    wait_from_both_ends(count, receives);
    for (int i = 0; i < count; i++) {
        MPI_Request_free(&sends[i]);
        MPI_Request_free(&receives[i]);
    }
}

static void persistent_requests(int count)
{
    for (int i = 0; i < count; i++) {
        MPI_Recv_init(&received[i], 1, MPI_INT, 0, i, MPI_COMM_SELF, &receives[i]);
        MPI_Send_init(&sent[i], 1, MPI_INT, 0, from_both_ends(i, count), MPI_COMM_SELF, &sends[i]);
    }
    start_persistent(count);
    finish_persistent(count);
}

static void partitioned_requests(int count)
{
    for (int i = 0; i < count; i++) {
        MPI_Precv_init(&received[i], 1, 1, MPI_INT, 0, i, MPI_COMM_SELF, MPI_INFO_NULL,
                       &receives[i]);
        MPI_Psend_init(&sent[i], 1, 1, MPI_INT, 0, i, MPI_COMM_SELF, MPI_INFO_NULL, &sends[i]);
    }
    start_persistent(count);
    for (int i = 0; i < count; i++)
        MPI_Pready(0, sends[from_both_ends(i, count)]);
    finish_persistent(count);
}

static void partitions(int count)
{
    MPI_Precv_init(received, count, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, receives);
    MPI_Psend_init(sent, count, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_INFO_NULL, sends);
    start_persistent(1);
    for (int i = 0; i < count; i++) {
        MPI_Pready(from_both_ends(i, count), sends[0]);
        MPI_Parrived(receives[0], i, &(int){0});
    }
    finish_persistent(1);
}

static int query_nothing(void *state, MPI_Status *status)
{
    (void)state, (void)status;
    return MPI_SUCCESS;
}

static int free_nothing(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel_nothing(void *state, int is_complete)
{
    (void)state, (void)is_complete;
    return MPI_SUCCESS;
}

static void generalized_requests(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Grequest_start(query_nothing, free_nothing, cancel_nothing, NULL, &sends[i]);
    for (int i = 0; i < count; i++)
        MPI_Grequest_complete(sends[i]);
    wait_from_both_ends(count, sends);
}

/* Rank 0 polls for each collective while all the earlier ones wait for rank 1. */
static void start_before_other_rank(int count, bool shares_one_comm)
{
    if (own_rank() == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; i++) {
        MPI_Comm comm = shares_one_comm ? MPI_COMM_WORLD : comms[i];
        MPI_Iallreduce(&sent[i], &received[i], 1, MPI_INT, MPI_SUM, comm, &sends[i]);
        MPI_Request_get_status(sends[i], &(int){0}, MPI_STATUS_IGNORE);
    }
    if (own_rank() == 0)
        MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    wait_from_both_ends(count, sends);
}

static void pair_collectives(int count)
{
    start_before_other_rank(count, true);
}

static void pair_communicators(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Comm_idup(MPI_COMM_WORLD, &comms[i], &sends[i]);
    MPI_Waitall(count, sends, MPI_STATUSES_IGNORE);
    start_before_other_rank(count, false);
    for (int i = 0; i < count; i++)
        MPI_Comm_free(&comms[from_both_ends(i, count)]);
}

const struct growth_case message_cases[] = {
    CASE(posted_receives),      CASE(cancelled_receives),  CASE(unexpected_messages),
    CASE(matched_messages),     CASE(synchronous_sends),   CASE(cancelled_sends),
    CASE(buffered_sends),       CASE(long_buffered_sends), CASE(persistent_requests),
    CASE(partitioned_requests), CASE(partitions),          CASE(generalized_requests),
    CASE(pair_collectives),     CASE(pair_communicators),  {0},
};
