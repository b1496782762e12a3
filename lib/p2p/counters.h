/* What this process has sent, by protocol. */
#pragma once

#include <stdint.h>

enum protocol {
    PROTOCOL_SHORT,
    PROTOCOL_EAGER,
    PROTOCOL_PIPELINE,
    PROTOCOL_DIRECT,
    PROTOCOL_COUNT
};

extern struct protocol_counter {
    uint64_t messages, bytes;
} protocol_counters[PROTOCOL_COUNT];

/* Packets whose ring the receiver was not watching. */
extern uint64_t unwatched_packet_count;

static inline void count_message(enum protocol protocol, int64_t bytes)
{
    protocol_counters[protocol].messages++;
    protocol_counters[protocol].bytes += (uint64_t)bytes;
}
