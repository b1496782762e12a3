#include "tools/mpiexec/start.h"

#include "shm/settings/settings.h"
#include "tools/mpiexec/child.h"
#include "tools/mpiexec/input.h"
#include "tools/mpiexec/output.h"
#include "tools/mpiexec/placement/domains.h"
#include "tools/mpiexec/plan/environment.h"
#include "tools/mpiexec/plan/nodes.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/redirect.h"
#include "tools/mpiexec/spawn_service.h"
#include "tools/settings/mistakes.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the ranks of a world are started with. Spawned ones get no input, CPUs or debugger. */
struct launch {
    const struct plan *plan;
    struct invocation *invocations;
    const cpu_set_t *bindings;
    int input_rank, debugged_rank;
    int *input_copies;
};

static int no_input(void)
{
    static int fd = -1;
    if (fd < 0)
        fd = open(_PATH_DEVNULL, O_RDONLY | O_CLOEXEC);
    return fd;
}

static bool prepare_invocation(struct invocation *invocation, const struct plan *plan,
                               const struct application *application, int index,
                               const struct origin *origin)
{
    if (!invocation_prepare(invocation, &application->programs[index], &application->common,
                            origin))
        return false;
    redirect_libraries(invocation, plan->abi);
    environment_describe_application(&invocation->environment, application, index);
    if (!invocation->image.is_plain_text)
        return true;
    struct invocation script = *invocation;
    bool found = invocation_wrap(invocation, &script, (char *[]){_PATH_BSHELL, NULL});
    invocation_free(&script);
    return found;
}

static void report_mistaken_setting(const struct invocation *invocations, int count)
{
    const char *mistake = NULL;
    for (int i = 0; i < count && !mistake; i++)
        mistake = settings_find_mistake(invocations[i].environment.items);
    if (mistake)
        setting_explain_mistake(mistake);
}

static bool apply_flags(struct launch *launch, const struct plan *plan, int size)
{
    report_mistaken_setting(launch->invocations, plan->application.program_count);
    launch->bindings = plan->bindings;
    launch->debugged_rank = plan->debugged_rank;
    launch->input_rank = plan->debugged_rank == NO_RANK ? plan->input_rank : plan->debugged_rank;
    if (launch->input_rank == ALL_RANKS)
        launch->input_copies = input_copy_for_all(size);
    return launch->input_rank != ALL_RANKS || launch->input_copies;
}

static pid_t start_debugger(const struct invocation *invocation, struct child_setup *setup)
{
    struct invocation gdb;
    setup->is_debugger = true;
    bool found = invocation_wrap(&gdb, invocation, (char *[]){"gdb", "-quiet", "--args", NULL});
    pid_t pid = found ? child_start(&gdb, setup) : -1;
    invocation_free(&gdb);
    return pid;
}

static pid_t start_relayed(const struct rank *rank, const struct invocation *invocation,
                           struct child_setup *setup)
{
    int *outputs = &setup->standard_fds[STDOUT_FILENO];
    if (!output_open(rank->world->number, rank->number, outputs))
        return -1;
    pid_t pid = child_start(invocation, setup);
    close(outputs[CHANNEL_OUT]);
    if (outputs[CHANNEL_ERROR] != outputs[CHANNEL_OUT])
        close(outputs[CHANNEL_ERROR]);
    return pid;
}

static int input_of(const struct launch *launch, int number)
{
    if (launch->input_copies)
        return launch->input_copies[number];
    return number == launch->input_rank ? STDIN_FILENO : no_input();
}

static bool start_rank(struct world *world, const struct launch *launch, int appnum)
{
    int number = world->running;
    struct rank *rank = &world->ranks[number];
    *rank = (struct rank){world, number, world->names.items[appnum],
                          .is_debugged = number == launch->debugged_rank};
    struct child_setup setup = {
        .standard_fds = {input_of(launch, number), STDOUT_FILENO, STDERR_FILENO},
        .segment_fd = world->segment.fd,
        .is_held = setting_number(SETTING_HOLD),
        .cpus = launch->bindings ? &launch->bindings[number] : NULL,
    };
    struct invocation *invocation = &launch->invocations[appnum];
    environment_identify(&invocation->environment, world->job, number);
    rank_process(rank)->appnum = appnum;

    pid_t pid = rank->is_debugged ? start_debugger(invocation, &setup)
                                  : start_relayed(rank, invocation, &setup);
    if (launch->input_copies)
        close(launch->input_copies[number]);
    if (pid < 0)
        return false;
    rank->pid = pid;
    atomic_store(&rank_process(rank)->started_pid, pid);
    world->running++;
    return true;
}

static void abandon(struct world *world)
{
    for (int i = 0; i < world->running; i++)
        kill(world->ranks[i].pid, SIGKILL);
    for (int i = 0; i < world->running; i++)
        waitpid(world->ranks[i].pid, NULL, 0);
    world_close(world);
}

static struct world *start_ranks(const struct application *application, const struct launch *launch,
                                 uint64_t parent_id)
{
    struct world *world = world_create(application, parent_id, spawn_service_accept);
    if (world) {
        domains_record(world->job, launch->bindings);
        world->job->node_count = nodes_assign(launch->plan, world->size, world->job->node_of_rank);
    }
    for (int appnum = 0; world && appnum < application->program_count; appnum++) {
        for (int i = 0; i < application->programs[appnum].count; i++) {
            if (!start_rank(world, launch, appnum)) {
                abandon(world);
                return NULL;
            }
        }
    }
    return world;
}

struct world *start_world(const struct plan *plan, const struct application *application,
                          const struct origin *origin, uint64_t parent_id)
{
    const struct origin caller = {.environment = environ};
    struct launch launch = {
        .plan = plan,
        .invocations =
            allocate_zeroed((size_t)application->program_count, sizeof *launch.invocations),
        .input_rank = NO_RANK,
        .debugged_rank = NO_RANK,
    };
    bool ready = no_input() >= 0 || refuse("cannot open " _PATH_DEVNULL ": %s", strerror(errno));
    for (int i = 0; ready && i < application->program_count; i++)
        ready = prepare_invocation(&launch.invocations[i], plan, application, i,
                                   origin ? origin : &caller);
    if (ready && !origin)
        ready = apply_flags(&launch, plan, (int)application_size(application));
    struct world *world = ready ? start_ranks(application, &launch, parent_id) : NULL;

    for (int i = 0; i < application->program_count; i++)
        invocation_free(&launch.invocations[i]);
    free(launch.invocations);
    free(launch.input_copies);
    return world;
}
