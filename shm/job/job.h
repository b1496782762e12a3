/* The job table, at the start of a segment: one world, with a slot for each of its processes. */
#pragma once

#include "shm/doorbell.h"
#include "shm/entrance.h"
#include "shm/heap.h"
#include "shm/settings/settings.h"
#include "shm/turns.h"

#include <stdalign.h>

/* mpiexec tells a rank "LAUNCHER_PID:FD:JOB_ID:RANK" in this variable, with the id in hex. It
 * passes on no inherited variable whose name starts the same way. */
#define JOB_VARIABLE "RINGMPI_JOB"

/* The name of a pretend node, from its number. */
#define JOB_NODE_NAME "node%d"

enum {
    JOB_MAX_RANKS = 1024,
    /* A lane leads from one sender to a process. Lane r is rank r's, and those from
     * JOB_MAX_RANKS on are for processes of other jobs. */
    JOB_MAX_LANES = 2 * JOB_MAX_RANKS,
    JOB_MAX_CPUS = 1024,
    JOB_COMMAND_BYTES = 256,
};

enum process_state {
    PROCESS_UNCLAIMED, /* has not started MPI */
    PROCESS_RUNNING,
    PROCESS_FINALIZED,
    PROCESS_ABORTED, /* with `abort_code` */
};

struct process {
    alignas(LINE_PAIR) struct doorbell bell;

    struct entrance entrance;
    alignas(LINE_PAIR) _Atomic int64_t backlog_in; /* see lib/p2p/backlog.h */
    _Atomic int64_t backlog_out;

    alignas(LINE_PAIR) _Atomic int32_t state;
    _Atomic bool was_claimed;   /* shm/job/slot.h tells by whom */
    _Atomic bool has_successor; /* in a world of one, another MPI program came after it */
    _Atomic bool is_finalizing;
    int32_t abort_code;
    int32_t appnum;
    _Atomic int32_t started_pid; /* what mpiexec started, perhaps a script; 0 once it has ended */
    _Atomic shm_offset connections; /* see shm/job/connections.h */
    _Atomic shm_offset guests;      /* who owns the lanes of other jobs */
    _Atomic shm_offset diagnosis;   /* what the process tells mpiexec and mpips about itself */
};

enum { BOARD_BUCKETS = 1024 };

struct job {
    struct heap heap;
    uint64_t format;            /* changes with the layout of anything shared */
    uint64_t id;                /* random */
    uint64_t launcher_id;       /* the same in all worlds of one mpiexec; 0 without one */
    _Atomic uint64_t parent_id; /* of the job that spawned this one, until they disconnect */
    int32_t size;
    int32_t cpu_count;    /* that the job may use */
    int32_t launcher_pid; /* like `started_pid`, it holds only in the launcher's PID namespace */
    uint32_t creator_uid;
    int32_t creator_fd; /* the segment, in the process that created it */
    bool spawned;
    bool is_rationed;   /* a quota, and not the CPUs themselves, sets `cpu_count` */
    int64_t started_at; /* on clock_nanoseconds() */
    char command[JOB_COMMAND_BYTES];
    _Atomic uint16_t ranks_started_on[JOB_MAX_CPUS];
    /* Cache domains, which the launcher numbers from 0 before any rank starts. */
    uint16_t domain_of_rank[JOB_MAX_RANKS], domain_of_cpu[JOB_MAX_CPUS];
    /* The pretend nodes of `mpiexec --nodes`, set as early. Without any, all ranks are on node 0.
     */
    int32_t node_count;
    uint16_t node_of_rank[JOB_MAX_RANKS];
    _Atomic int32_t finalizing_count;
    _Atomic int32_t swap_chunks;  /* see shm/swap.h */
    _Atomic shm_offset diagnosis; /* what mpiexec tells the processes about debugging */
    _Atomic shm_offset cluster;   /* see lib/network/cluster.h */
    _Atomic shm_offset agreements[SETTING_COUNT]; /* see lib/process/agreement.h */
    struct turns turns[TURNS_CPUS];               /* further CPUs share these */
    struct board_bucket {
        struct futex_lock lock;
        shm_offset first;
    } boards[BOARD_BUCKETS];    /* see lib/collective/board.c */
    struct process processes[]; /* and then their lanes */
};

/* Each lane's first ring, in its sender's segment. They lie apart from their processes, so that
 * looking at many bells touches few pages. */
static inline _Atomic shm_offset *job_lanes(struct job *job, int rank)
{
    return (_Atomic shm_offset *)&job->processes[job->size] + (size_t)rank * JOB_MAX_LANES;
}

/* Creates a segment with a table for `size` ranks. Returns NULL with errno set. */
struct job *job_create(struct segment *segment, int size);

/* Appends words to the command that listings show, as far as they fit. */
void job_describe(struct job *job, char *const *words);

/* Whether `fd` is the segment of job `id`, in the format of this build. */
bool job_is_behind(int fd, uint64_t id);

/* Maps job `id` and keeps `fd`, or closes it and returns NULL with errno set. */
struct job *job_take(struct segment *segment, int fd, uint64_t id);

/* Maps job `id` if process_open_file() leads to it. Returns NULL with errno set. */
struct job *job_open(struct segment *segment, int number, int fd, uint64_t id);

/* Counts one of `size` ranks, at most once, as having reached MPI_Finalize. The last wakes all. */
void job_note_finalizing(struct job *job, int size, int rank);

static inline struct job *job_of(struct segment *segment)
{
    return segment_at(segment, 0);
}

/* Whether they started on CPUs that share a cache. The kernel may have moved them since. */
static inline bool job_ranks_are_near(const struct job *job, int one, int other)
{
    return job->domain_of_rank[one] == job->domain_of_rank[other];
}
