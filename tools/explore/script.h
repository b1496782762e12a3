/* The script of one run, and the token that stands for it.
 *
 * A token is its version, 1, and then "b" for the run that keeps the usual habits, or else "s" and
 * "-STEP.OPTION" for each departure. Options are written one higher, so that none is negative. */
#pragma once

#include "shm/job/exploration.h"

struct script {
    bool keeps_habits;
    uint32_t count;
    struct departure *departures; /* allocated, in the order of their steps */
};

/* Allocated. */
char *script_token(const struct script *script);

/* Returns false if it is no token. */
bool script_read(struct script *script, const char *token);
