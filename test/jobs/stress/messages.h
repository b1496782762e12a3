/* A phase of messages between random ranks, in every mode, taken with and without wildcards. */
#pragma once

#include "test/jobs/stress/payload.h"

enum { MOST_MESSAGES = 96, TAGS = 3 };

/* How every rank receives in this phase. */
enum reception {
    POSTED_FIRST,
    POSTED_LAST,
    BLOCKING,
    PROBED_FROM_ANY,
    PACKED_FROM_ANY,
    RECEPTIONS
};

struct message {
    int source, dest, tag, seed;
    bool is_taken;
    struct payload sent, received;
};

struct traffic {
    struct stage *stage;
    enum reception reception;
    int most_bytes;
    int message_count, request_count;
    struct message messages[MOST_MESSAGES];
    MPI_Request requests[2 * MOST_MESSAGES];
};

#define FOR_MY_MESSAGES(message, traffic, role)                                                    \
    for (struct message *message = (traffic)->messages;                                            \
         message < (traffic)->messages + (traffic)->message_count; message++)                      \
        if (message->role == (traffic)->stage->rank)

static inline MPI_Request *next_request(struct traffic *traffic)
{
    return &traffic->requests[traffic->request_count++];
}

static inline void send_somehow(struct traffic *traffic, struct message *message)
{
    struct stage *stage = traffic->stage;
    message->sent = payload_create(message->seed, traffic->most_bytes, &stage->whim);
    payload_fill(&message->sent);
#define ARGUMENTS TYPED(&message->sent), message->dest, message->tag, stage->comm
    /* The later modes need their receive to be posted. */
    switch (random_below(&stage->whim, traffic->reception == POSTED_FIRST ? 9 : 5)) {
    case 0:
        MPI_Isend(ARGUMENTS, next_request(traffic));
        break;
    case 1:
        MPI_Issend(ARGUMENTS, next_request(traffic));
        break;
    case 2:
        MPI_Ibsend(ARGUMENTS, next_request(traffic));
        break;
    case 3:
        MPI_Bsend(ARGUMENTS);
        break;
    case 4:
        MPI_Send_init(ARGUMENTS, &traffic->requests[traffic->request_count]);
        MPI_Start(next_request(traffic));
        break;
    case 5:
        MPI_Send(ARGUMENTS);
        break;
    case 6:
        MPI_Ssend(ARGUMENTS);
        break;
    case 7:
        MPI_Rsend(ARGUMENTS);
        break;
    default:
        MPI_Irsend(ARGUMENTS, next_request(traffic));
    }
#undef ARGUMENTS
}

/* In the order of sending, MPI_ANY_TAG must find the same message as its own tag. */
static inline void receive_in_order(struct traffic *traffic)
{
    struct stage *stage = traffic->stage;
    FOR_MY_MESSAGES(message, traffic, dest)
    {
        int tag = random_below(&stage->whim, 2) ? message->tag : MPI_ANY_TAG;
        if (traffic->reception == BLOCKING)
            MPI_Recv(TYPED(&message->received), message->source, tag, stage->comm,
                     MPI_STATUS_IGNORE);
        else
            MPI_Irecv(TYPED(&message->received), message->source, tag, stage->comm,
                      next_request(traffic));
    }
}

static inline void receive_by_falling_tags(struct traffic *traffic)
{
    for (int tag = TAGS - 1; tag >= 0; tag--) {
        FOR_MY_MESSAGES(message, traffic, dest)
        {
            if (message->tag == tag)
                MPI_Irecv(TYPED(&message->received), message->source, tag, traffic->stage->comm,
                          next_request(traffic));
        }
    }
}

/* A wildcard must have matched the oldest message of its source. */
static inline struct payload *identify(struct traffic *traffic, const MPI_Status *status)
{
    int bytes;
    MPI_Get_count(status, MPI_BYTE, &bytes);
    FOR_MY_MESSAGES(message, traffic, dest)
    {
        if (message->source == status->MPI_SOURCE && !message->is_taken) {
            message->is_taken = true;
            EXPECT_EQUAL(status->MPI_TAG, message->tag);
            EXPECT_EQUAL(bytes, message->received.image.bytes);
            return &message->received;
        }
    }
    abort();
}

static inline void receive_probed(struct traffic *traffic, int count)
{
    for (int i = 0; i < count; i++) {
        MPI_Message handle;
        MPI_Status status;
        MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, traffic->stage->comm, &handle, &status);
        struct payload *payload = identify(traffic, &status);
        MPI_Imrecv(TYPED(payload), &handle, next_request(traffic));
    }
}

static inline void receive_packed(struct traffic *traffic, int count)
{
    MPI_Comm comm = traffic->stage->comm;
    int room = traffic->most_bytes;
    char *packed = job_allocate((size_t)count * (size_t)room);
    MPI_Request requests[MOST_MESSAGES];
    for (int i = 0; i < count; i++)
        MPI_Irecv(packed + i * room, room, MPI_PACKED, MPI_ANY_SOURCE, MPI_ANY_TAG, comm,
                  &requests[i]);
    for (int i = 0; i < count; i++) {
        MPI_Status status;
        int position = 0;
        MPI_Wait(&requests[i], &status);
        struct payload *payload = identify(traffic, &status);
        MPI_Unpack(packed + i * room, room, &position, TYPED(payload), comm);
    }
    free(packed);
}

/* Returns how many of the messages are for this rank. Some phases aim all at a few ranks. */
static inline int plan_traffic(struct traffic *traffic)
{
    struct stage *stage = traffic->stage;
    traffic->reception = random_below(&stage->plan, RECEPTIONS);
    traffic->message_count = random_size(&stage->plan, MOST_MESSAGES);
    traffic->most_bytes = (4 << 20) / (traffic->message_count + 1) >> random_below(&stage->plan, 6);
    int targets = random_between(&stage->plan, 1, stage->size);
    int incoming = 0;
    for (int i = 0; i < traffic->message_count; i++) {
        struct message *message = &traffic->messages[i];
        message->source = random_below(&stage->plan, stage->size);
        message->dest = random_below(&stage->plan, targets);
        message->tag = random_below(&stage->plan, TAGS);
        message->seed = random_seed(&stage->plan);
        if (message->dest == stage->rank) {
            message->received = payload_create(message->seed, traffic->most_bytes, &stage->whim);
            incoming++;
        }
    }
    return incoming;
}

static inline void exchange_messages(struct stage *stage)
{
    struct traffic traffic = {.stage = stage};
    int incoming = plan_traffic(&traffic);
    if (traffic.reception == POSTED_FIRST) {
        receive_in_order(&traffic);
        MPI_Barrier(stage->comm);
    }
    FOR_MY_MESSAGES(message, &traffic, source)
    {
        send_somehow(&traffic, message);
    }
    if (traffic.reception == POSTED_LAST)
        receive_by_falling_tags(&traffic);
    else if (traffic.reception == BLOCKING)
        receive_in_order(&traffic);
    else if (traffic.reception == PROBED_FROM_ANY)
        receive_probed(&traffic, incoming);
    else if (traffic.reception == PACKED_FROM_ANY)
        receive_packed(&traffic, incoming);

    complete_somehow(traffic.request_count, traffic.requests, &stage->whim);
    for (int i = 0; i < traffic.request_count; i++)
        if (traffic.requests[i] != MPI_REQUEST_NULL)
            MPI_Request_free(&traffic.requests[i]);
    FOR_MY_MESSAGES(message, &traffic, dest)
    {
        EXPECT(payload_arrived(&message->received));
        payload_free(&message->received);
    }
    FOR_MY_MESSAGES(message, &traffic, source)
    {
        payload_free(&message->sent);
    }
    /* Keeps the next phase's messages away from this one's wildcards. */
    if (traffic.reception >= PROBED_FROM_ANY)
        MPI_Barrier(stage->comm);
}
