/* This process's place in its job, and whether MPI is running. */
#pragma once

#include "lib/api/impl.h"
#include "shm/job.h"

/* Set by the first runtime_acquire(), and kept until the process ends. */
extern struct runtime {
    struct segment segment;
    struct job *job;
    struct process *process;
    int rank, size;
    bool is_forked; /* this process is not the rank, but a child of it; see forked.c */
} runtime;

enum world_stage { WORLD_NOT_STARTED, WORLD_RUNNING, WORLD_FINALIZED };

enum world_stage runtime_world_stage(void);

/* MPI runs while the world or any session holds a reference. */
int runtime_acquire(int thread_level);
void runtime_release(void);

enum runtime_event {
    RUNTIME_ATTACHED,   /* once, when the process can first communicate */
    RUNTIME_WORLD_UP,   /* at the end of MPI_Init */
    RUNTIME_FINALIZING, /* first in MPI_Finalize, while all of MPI still works */
    RUNTIME_FINALIZED,  /* in MPI_Finalize, when every rank has got there */
    RUNTIME_IDLE,       /* whenever the last reference goes */
    RUNTIME_ABORTING,
    RUNTIME_FORKED, /* in a forked child, which should close the rank's sockets */
};

/* Hooks run in the order of their registration, which is typically in an AT_LOAD function.
 * A failure at RUNTIME_ATTACHED ends the process. */
void runtime_on(enum runtime_event event, int (*hook)(void));

/* Runs every hook of the event, and returns the first failure. */
int runtime_announce(enum runtime_event event);

/* Flushes output, and ends this rank and all that are connected to it. */
_Noreturn void runtime_abort_job(int code);

/* For a fatal error. The same, except that a forked child ends only itself. */
_Noreturn void runtime_abort(int code);

/* Finds or makes this process's job, claims its slot and fills in `runtime`. */
int runtime_attach(void);

/* How many ranks mpiexec started with this one's command. Needs no slot, so works at any time. */
int runtime_ranks_of_program(void);
