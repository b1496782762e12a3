/* Asks this process's launcher to start another world, as a job with its own segment. */
#pragma once

#include "shm/job/job.h"

struct spawn_command {
    const char *program;
    char *const *arguments; /* after the program's name; ends with NULL, or is NULL */
    int count;
    const char *directory; /* to run in; NULL for the caller's */
    const char *path;      /* folders to search first, joined by ':'; or NULL */
    char *variables;       /* a NAME=VALUE on each line */
};

struct spawn_reply {
    uint64_t job_id;
    char failure[512]; /* empty on success */
};

/* Starts the commands as one world, in which command i has the application number i. Its ranks
 * get the caller's environment plus `variables` ("NAME=VALUE", ending with NULL). `own` is the
 * caller's segment. A process that mpiexec did not start first starts an mpiexec to serve it.
 *
 * Returns once every process is executing its program, or false with none left running. */
bool spawn_world(struct segment *own, const struct spawn_command *commands, int command_count,
                 char *const *variables, struct spawn_reply *reply);

/* A request is a series of strings, each with its NUL: a tag from this list, then a value. The
 * launcher answers with a struct spawn_reply. */
enum spawn_tag {
    SPAWN_CALLER_DIRECTORY = 'c',
    SPAWN_CALLER_JOB = 'j', /* its id, in hex */
    SPAWN_INHERITED = 'i',  /* a variable of the caller's */
    SPAWN_VARIABLE = 'v',
    SPAWN_PROGRAM = 'p', /* starts a command, which the next five describe */
    SPAWN_ARGUMENT = 'a',
    SPAWN_COUNT = 'n',
    SPAWN_DIRECTORY = 'd',
    SPAWN_PATH = 's',
    SPAWN_OWN_VARIABLE = 'o',
    SPAWN_END = 'e',
};
