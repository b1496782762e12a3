/* The variables that ranks are started with, as lists of NAME=VALUE. */
#pragma once

#include "shm/job/job.h"
#include "tools/mpiexec/plan/plan.h"

/* NULL if the variable is not set. */
const char *environment_get(const struct words *environment, const char *name);

/* Takes over the allocated NAME=VALUE, which replaces any earlier value. */
void environment_set(struct words *environment, char *assignment);

/* A NAME with no value removes that variable. */
void environment_set_all(struct words *environment, const struct words *assignments);

/* Puts `entry` first in a list such as PATH, unless it is there already. */
void environment_prepend(struct words *environment, const char *name, const char *entry);

/* Whether NAME=VALUE ties a process to a job that mpiexec itself runs in. */
bool environment_is_of_enclosing_job(const char *entry);

/* Copies all of `inherited` but that. */
void environment_inherit(struct words *environment, char *const *inherited);

/* Keeps the runtimes of other languages from holding back output that a crash would lose. */
void environment_unbuffer(struct words *environment);

/* Sets the variables that tell of all programs of the world, and that this one is `appnum`. */
void environment_describe_application(struct words *environment,
                                      const struct application *application, int appnum);

/* Sets the variables that tell a rank, and scripts around it, who it is. */
void environment_identify(struct words *environment, const struct job *job, int rank);
