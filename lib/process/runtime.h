/* This process's place in its job, and whether MPI is running. */
#pragma once

#include "shm/job/job.h"
#include "shm/swap.h"

enum world_stage { WORLD_NOT_STARTED, WORLD_RUNNING, WORLD_FINALIZED };

/* Set when MPI first starts, and kept until the process ends. */
extern struct runtime {
    struct segment segment;
    struct swap swap;
    struct job *job;
    struct process *process;
    int rank, size;
    _Atomic enum world_stage world_stage;
    bool is_forked; /* this process is not the rank, but a child of it */
} runtime;

/* Flushes output, and ends this rank and all that are connected to it. */
_Noreturn void runtime_abort_job(int code);

/* For a fatal error. The same, except that a forked child ends only itself. */
_Noreturn void runtime_abort(int code);
