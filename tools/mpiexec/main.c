/* mpiexec, also called mpirun: runs an MPI job on this machine. */
#include "shm/job/singleton.h"
#include "shm/os/self.h"
#include "tools/findings/findings.h"
#include "tools/mpiexec/display.h"
#include "tools/mpiexec/explore_runs.h"
#include "tools/mpiexec/flags/command_line.h"
#include "tools/mpiexec/help.h"
#include "tools/mpiexec/job_settings.h"
#include "tools/mpiexec/launcher.h"
#include "tools/mpiexec/plan/nodes.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"
#include "tools/mpiexec/scale_runs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* If the caller closed one, the segment or a pipe would take its number. */
static void fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open(_PATH_DEVNULL, O_RDWR) < 0)
            die("cannot open " _PATH_DEVNULL ": %s", strerror(errno));
}

static int run(struct plan *plan)
{
    job_settings_adopt(plan);
    if (!nodes_check_network() || !display_plan(plan))
        return refusal_report();
    if (plan->launches_nothing)
        return EXIT_SUCCESS;
    placement_confine(&plan->placement);
    if (explore_is_wanted())
        return explore_run(plan);
    return plan->scaling.size_count > 0 ? scale_run(plan) : launcher_run(plan);
}

int main(int argc, char **argv)
{
    static struct plan plan;
    int listener;
    int singleton;
    plan_init(&plan);
    fill_standard_descriptors();
    if (argc == 3 && strcmp(argv[1], FINDING_FLAG) == 0 &&
        text_to_number(argv[2], 0, INT_MAX, &singleton))
        return findings_serve_one(singleton);
    if (argc == 4 && strcmp(argv[1], SINGLETON_FLAG) == 0 &&
        text_to_number(argv[2], 0, INT_MAX, &listener) &&
        text_to_number(argv[3], 0, INT_MAX, &singleton)) {
        plan.timeout_seconds = 0;
        job_settings_adopt(&plan);
        return launcher_serve(&plan, listener, singleton);
    }

    if (!command_line_read(&plan, argv + 1))
        return refusal_report();
    if (plan.action == ACTION_RUN)
        return run(&plan);
    if (plan.action == ACTION_HELP)
        help_print(&plan);
    else
        printf("%s (RingMPI) " RINGMPI_VERSION "\n", program_name());
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write output: %s", strerror(errno));
    return EXIT_SUCCESS;
}
