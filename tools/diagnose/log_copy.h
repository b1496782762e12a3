/* One rank's trace log, copied out of the segment and checked.
 *
 * A program with a stray pointer can write anything there. So no offset is followed but by a read
 * that may fail, and a record that no rank could have written is left out. */
#pragma once

#include "shm/job/trace_log.h"

/* No count or sum of nanoseconds in a copy is larger, so two can be added. */
#define LARGEST_TOTAL ((int64_t)1 << 61)

/* What the launcher knows for itself. */
struct log_bounds {
    int world_size;
    int64_t started_at, ended_at;
};

struct log_copy {
    bool is_damaged;
    struct site *sites; /* in the order of their offsets */
    int64_t site_count;
    struct trace_call *calls; /* each at one of those sites */
    int64_t call_count, calls_made;
    struct trace_message *messages;
    int64_t message_count, messages_received;
    struct trace_comm *comms;
    int64_t comm_count, comms_made;
    struct trace_traffic *sent; /* to each rank of the world */
};

void log_copy_read(struct log_copy *copy, const struct segment *segment, shm_offset offset,
                   shm_offset sites, struct log_bounds bounds);
void log_copy_free(struct log_copy *copy);

/* The index of the site that lay at `offset`, or -1. */
int64_t log_copy_find_site(const struct log_copy *copy, shm_offset offset);
