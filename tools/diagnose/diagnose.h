/* What mpiexec calls to get deadlock detection, the time limit, traces and reports.
 *
 * --check and --shuffle reach the ranks as the settings RINGMPI_CHECK and RINGMPI_SHUFFLE. */
#pragma once

#include "shm/job/finding.h"
#include "shm/job/job.h"

enum { EXIT_DEADLOCK = 1, EXIT_TIMEOUT = 124 };

struct job_diagnosis;
struct recording;

typedef void world_hook(struct segment *segment, struct job_diagnosis *diagnosis);

struct diagnose_options {
    double timeout_seconds;  /* 0 for none */
    const char *trace_file;  /* or NULL */
    const char *report_file; /* or NULL */
    bool under_debugger;     /* a deadlock is then reported, and the job left for inspection */
    /* Or NULL. It gets what the ranks did, when they are gone. */
    void (*read_recording)(const struct recording *recording);
    /* Or NULL. They get each world before its ranks start, and when those are gone. */
    world_hook *prepare_world, *read_world;
};

/* A rank of the world with that id, which is 0 for none. */
struct culprit {
    uint64_t world_id;
    int rank;
};

struct verdict {
    struct culprit culprit;
    char *report;    /* NULL, or allocated lines to print on standard error */
    int exit_status; /* if not 0, end the job with it */
};

/* Call once, first. Ends the process with a message if a file cannot be written. */
void diagnose_start(const struct diagnose_options *options);

/* Call before starting the world's ranks. `segment` must stay put until the world is removed. */
void diagnose_add_world(struct segment *segment);

/* Call when a rank's process has ended and the job goes on. */
void diagnose_rank_ended(struct segment *segment, int rank);

/* Whether the rank sleeps in MPI with no wake-up on its way. */
bool diagnose_rank_sleeps(const struct segment *segment, int rank);

/* Call before closing the segment of a world that ended ahead of the job. */
void diagnose_remove_world(struct segment *segment);

/* Takes what a rank sent. Returns the reply, and sets *report to allocated lines to print. */
int32_t diagnose_finding(struct finding_message *message, char **report);

/* How long the event loop may sleep, in the form that poll() takes. */
int diagnose_patience_milliseconds(void);

/* Call on every turn of the event loop while the job has not failed. It does nothing until its
 * time has come, and blocks only to gather a report. */
struct verdict diagnose_look(void);

/* Call last, when the ranks are gone, however the job ended. `failure` is NULL or says why it
 * failed, unless a verdict did. Writes what the user asked for. Returns false after a message
 * if it cannot, or if the job went on past an error. */
bool diagnose_finish(const char *failure);
