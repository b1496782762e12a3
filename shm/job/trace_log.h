/* What a rank records for --trace, --report and --summary. It lies in the segment, so it survives a
 * crash. */
#pragma once

#include "shm/job/diagnosis.h"

enum {
    /* The ranks of a world share this many calls, and as many messages. */
    TRACE_WORLD_CAPACITY = 400 * 1000,
    TRACE_SMALLEST_CAPACITY = 500,
    TRACE_COMMS = 128,
    TRACE_DIMENSIONS = 8,
    TRACE_NAME_BYTES = 128,
};

static inline int64_t trace_capacity(int world_size)
{
    return max64(TRACE_WORLD_CAPACITY / world_size, TRACE_SMALLEST_CAPACITY);
}

/* One call, or a run of polls from one place. Times are on clock_nanoseconds(), or virtual. */
struct trace_call {
    int64_t start, end; /* `end` is 0 until it returns */
    int64_t waiting;
    shm_offset site;
    uint64_t collective; /* the identity of its communicator, if it is a blocking one */
    uint32_t thread;
    uint32_t repeats;
    int64_t idle_since; /* if it is waiting now, the time that `waiting` counts up to */
};

/* A message that this rank received. */
struct trace_message {
    int64_t sent_at, received_at;
    int64_t bytes;
    uint64_t sender_job;
    int32_t sender, tag;
    uint32_t sender_thread, thread;
};

struct trace_comm {
    uint64_t identity, parent; /* hashes that all members agree on; `parent` may be 0 */
    uint64_t context;
    shm_offset site; /* 0 for a predefined one */
    int32_t rank, size, remote_size;
    int32_t ndims; /* -1 unless it is Cartesian */
    int32_t dims[TRACE_DIMENSIONS];
    uint8_t periods[TRACE_DIMENSIONS];
    char name[TRACE_NAME_BYTES];
};

enum { TRAFFIC_P2P, TRAFFIC_COLLECTIVE, TRAFFIC_RMA, TRAFFIC_KINDS };

struct trace_traffic {
    int64_t messages[TRAFFIC_KINDS], bytes[TRAFFIC_KINDS];
};

struct trace_log {
    int64_t capacity;
    /* These count on past the capacity. The last slot for calls then holds the latest one. */
    int64_t call_count, message_count, comm_count;
    shm_offset calls, messages;
    struct trace_comm comms[TRACE_COMMS];
    struct trace_traffic sent[]; /* to each rank of the world */
};
