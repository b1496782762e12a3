/* The ranks' trace logs, copied out of their segments and put together for the whole job.
 * Times count nanoseconds from the job's start. */
#pragma once

#include "shm/job/trace_log.h"
#include "tools/diagnose/world.h"

enum { NO_SITE = -1 };

/* A place that calls MPI, with its totals over all ranks. */
struct recorded_site {
    char call[NAME_BYTES];
    const struct stack *stack;
    int index;
    int64_t calls, nanoseconds, waiting, bytes;
};

enum lateness { LATE_SENDER, LATE_RECEIVER, LATE_ARRIVAL };

/* Another rank's call that a call waited for. */
struct cause {
    enum lateness kind;
    int track, site;
    int64_t at; /* 0 if there is none */
};

struct recorded_call {
    int64_t start, duration, waiting;
    int site;
    uint32_t thread, repeats;
    bool is_unfinished;
    uint64_t collective;
    struct cause cause;
};

struct recorded_comm {
    struct trace_comm comm;
    int site; /* or NO_SITE */
};

/* What one rank did. */
struct track {
    char name[48];
    uint64_t job;
    int rank, world_size;
    uint32_t thread_count;
    bool is_damaged;
    int64_t complete_until; /* calls are missing after this time */
    int64_t call_count, message_count, comm_count;
    struct recorded_call *calls;
    struct trace_message *messages;
    struct recorded_comm *comms;
    struct trace_traffic *sent; /* to each rank of its world, or NULL if it never started MPI */
};

struct recording {
    const char *command;
    const char *failure; /* NULL if the job succeeded */
    int64_t started_at, duration;
    bool is_virtual;      /* its time, under --network */
    int shared_cpu_count; /* 0 unless the ranks outnumbered their CPUs */
    struct track *tracks; /* the ranks of a world follow each other */
    int track_count;
    struct recorded_site **sites;
    int site_count;
    void *site_tree;
    int64_t kept_calls, kept_messages;
    int64_t dropped_calls, dropped_messages, dropped_comms;
};

/* Call when the world's ranks are gone. */
void recording_add_world(struct recording *recording, const struct world *world);

/* Call after the last world. Drops the messages whose calls were dropped. */
void recording_finish(struct recording *recording);

/* The index of the track that sent the message, or -1. */
int recording_sender_of(const struct recording *recording, const struct trace_message *message);

/* A sentence on what was dropped, or NULL. It lives until the next call. */
const char *recording_losses(const struct recording *recording);
