/* What this rank writes down about the run. */
#pragma once

#include "lib/inspect/sites.h"
#include "shm/job/exploration.h"

extern struct exploration *exploration;

#define NO_STEP UINT32_MAX

static inline struct explored_rank *own_exploration(void)
{
    return &exploration->ranks[runtime.rank];
}

/* Fills in the rank. Returns false if the log is full. */
bool log_add(struct entry entry);

/* That the step, which may be NO_STEP, could take this option too. */
void log_option(uint32_t step, int option);

/* Something for the user's eyes that is no step. */
void log_deed(enum entry_kind kind, const struct site *site, int peer);

void log_doubt(enum doubt doubt);

/* For each thing that this rank does to others. `deed` must be the same in every run. */
void log_act(uint64_t deed);

/* The same for a send, which MPI_Sendrecv may start before or after its receive. */
void log_send(uint64_t deed);

/* A hash of all that every rank has done. */
uint64_t log_history(void);

/* So that they bid anew. */
void wake_all_ranks(void);
