/* Starts the process of one rank. */
#pragma once

#include "tools/mpiexec/invocation.h"

#include <sys/types.h>

struct child_setup {
    int standard_fds[3]; /* what become its descriptors 0, 1 and 2 */
    int segment_fd;
    const cpu_set_t *cpus; /* or NULL */
    bool is_held;
    bool is_debugger;
};

/* Lifts our limit on open files. Children get the original one back. */
void child_raise_file_limit(void);

/* Returns once the program is executing, or -1 with a refusal. */
pid_t child_start(const struct invocation *invocation, const struct child_setup *setup);
