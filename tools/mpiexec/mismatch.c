#include "tools/mpiexec/mismatch.h"

#include "tools/mpiexec/output.h"
#include "tools/mpiexec/redirect.h"
#include "tools/mpiexec/sonames.h"
#include "tools/mpiexec/world.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_LOOK = 10 * MILLISECOND, MOST_PROCESSES = 16 };

static FILE *open_about(pid_t pid, const char *topic)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, pid, topic);
    return fopen(path, "re");
}

/* The allocated path of another MPI's library in the process, or NULL. */
static char *foreign_library_in(pid_t pid)
{
    FILE *maps = open_about(pid, "maps");
    if (!maps)
        return NULL;
    char *found = NULL;
    char line[PATH_MAX + 128];
    while (!found && fgets(line, sizeof line, maps)) {
        line[strcspn(line, "\n")] = '\0';
        const char *path = strchr(line, '/');
        if (path && library_kind_of(strrchr(path, '/') + 1) != LIBRARY_OTHER &&
            !redirect_is_ringmpi(path))
            found = copy_string(path);
    }
    fclose(maps);
    return found;
}

static char *foreign_library_below(pid_t root)
{
    pid_t family[MOST_PROCESSES] = {root};
    int count = 1;
    char *found = NULL;
    for (int i = 0; i < count && !found; i++) {
        found = foreign_library_in(family[i]);
        FILE *children = open_about(family[i], "children");
        while (children && count < MOST_PROCESSES && fscanf(children, "%d", &family[count]) == 1)
            count++;
        if (children)
            fclose(children);
    }
    return found;
}

static void warn(const struct rank *rank, const char *library)
{
    bool is_open_mpi = library_kind_of(strrchr(library, '/') + 1) == LIBRARY_OPEN_MPI;
    char *lines = format_string(
        "%s: warning: rank %d (%s) loaded %s, %s\n", program_invocation_short_name, rank->number,
        rank->name, library,
        is_open_mpi ? OPEN_MPI_ADVICE
                    : "which is not RingMPI.\n  Each rank will run alone as rank 0. Add "
                      "`--abi mpich` or `--abi standard` before the program.");
    output_say(lines);
    free(lines);
}

static bool may_run_alone(const struct rank *rank)
{
    const struct world *world = rank->world;
    return world->job->size > 1 && !world->shows_its_mpi &&
           atomic_load(&rank_process(rank)->state) == PROCESS_UNCLAIMED;
}

int64_t mismatch_look(void)
{
    static int64_t next_look;
    struct rank *rank = rank_after(NULL);
    if (!rank || !may_run_alone(rank))
        return NEVER;
    int64_t now = clock_nanoseconds();
    if (now < next_look)
        return next_look;
    int64_t age = now - rank->world->job->started_at;
    char *library = age >= FIRST_LOOK ? foreign_library_below(rank->pid) : NULL;
    /* Ever longer pauses keep the cost down for programs that never use MPI. */
    next_look = library ? NEVER : now + FIRST_LOOK + age / 8;
    if (library)
        warn(rank, library);
    free(library);
    return next_look;
}
