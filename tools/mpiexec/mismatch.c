#include "tools/mpiexec/mismatch.h"

#include "shm/os/socket.h"
#include "tools/diagnose/proc.h"
#include "tools/mpiexec/outcome.h"
#include "tools/mpiexec/plan/environment.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/sonames.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_LOOK = 5 * MILLISECOND, LONGEST_PAUSE = 250 * MILLISECOND, MOST_PROCESSES = 16 };

/* Above the descriptors that shell scripts use by number. */
enum { LOWEST_PMI_FD = 64 };

/* Where MPICH and its relatives call their launcher from MPI_Init, however they were linked. */
static struct watch pmi_line;
static int pmi_fd = -1;

static bool is_expected;

static void fail_job(char *cause)
{
    outcome_fail(EXIT_CANNOT_EXECUTE, cause);
    outcome_terminate(0);
}

static void answer_pmi(struct watch *watch)
{
    events_remove(watch);
    fail_job(copy_string("a rank started MPICH or a relative of it, and not RingMPI\n"
                         "  " OTHER_MPI_CONSEQUENCE
                         " Link the program to its MPI's shared library,\n"
                         "  and let no script unset LD_AUDIT."));
}

static void open_pmi_line(void)
{
    int ends[2];
    if (!socket_pair(ends))
        return;
    /* The copy stays open in the ranks. A low limit on open files leaves only low numbers. */
    pmi_fd = fcntl(ends[1], F_DUPFD, LOWEST_PMI_FD);
    if (pmi_fd < 0)
        pmi_fd = dup(ends[1]);
    close(ends[1]);
    if (pmi_fd < 0) {
        close(ends[0]);
        return;
    }
    pmi_line = (struct watch){ends[0], answer_pmi};
    events_add(&pmi_line);
}

void mismatch_expect(struct words *environment)
{
    is_expected = true;
    if (pmi_fd < 0)
        open_pmi_line();
    if (pmi_fd >= 0)
        environment_set(environment, format_string("PMI_FD=%d", pmi_fd));
}

/* True for the libraries of any copy of RingMPI, which lie at or below its lib/. */
static bool is_ringmpi(const char *path)
{
    int length = (int)(file_name_of(path) - path);
    char *beside = format_string("%.*sringmpi/audit.so", length, path);
    char *above = format_string("%.*s../audit.so", length, path);
    bool found = access(beside, F_OK) == 0 || access(above, F_OK) == 0;
    free(beside);
    free(above);
    return found;
}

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
        if (path && strstr(line, " r-xp ") && names_an_mpi(file_name_of(path)) && !is_ringmpi(path))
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

/* Takes turns among the ranks that have not started RingMPI. */
static struct rank *next_suspect(void)
{
    static unsigned turn;
    unsigned count = 0;
    FOR_EACH_RANK (rank)
        count += atomic_load(&rank_process(rank)->state) == PROCESS_UNCLAIMED;
    unsigned skipped = count ? turn++ % count : 0;
    FOR_EACH_RANK (rank)
        if (atomic_load(&rank_process(rank)->state) == PROCESS_UNCLAIMED && skipped-- == 0)
            return rank;
    return NULL;
}

static void look_at(const struct rank *rank)
{
    char *library = foreign_library_below(process_number(rank->pid));
    if (library)
        fail_job(format_string("rank %d (%s) loaded %s, which is not RingMPI\n"
                               "  " OTHER_MPI_CONSEQUENCE
                               " mpiexec needs LD_AUDIT to reach the program,\n"
                               "  so let no script or `env -i` clear the environment.",
                               rank->number, rank->name, library));
    free(library);
}

int64_t mismatch_look(void)
{
    static int64_t started_at, next_look;
    if (!is_expected || outcome.terminating)
        return NEVER;
    int64_t now = clock_nanoseconds();
    if (now < next_look)
        return next_look;
    const struct rank *suspect = started_at ? next_suspect() : NULL;
    if (suspect)
        look_at(suspect);
    started_at = started_at ? started_at : now;
    /* Ever longer pauses keep the cost down for programs that never use MPI. */
    next_look = now + min64(FIRST_LOOK + (now - started_at) / 8, LONGEST_PAUSE);
    return next_look;
}
