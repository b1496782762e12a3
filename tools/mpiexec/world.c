#include "tools/mpiexec/world.h"

#include "shm/directory.h"
#include "shm/settings.h"
#include "tools/mpiexec/child.h"
#include "tools/mpiexec/environment.h"
#include "tools/mpiexec/input.h"
#include "tools/mpiexec/output.h"
#include "tools/mpiexec/redirect.h"
#include "tools/mpiexec/refusal.h"
#include "tools/mpiexec/spawn_service.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct list worlds = LIST_INITIALIZER(worlds);

/* What the ranks of a world are started with. Spawned ones get no input, CPUs or debugger. */
struct launch {
    struct recipe *recipes;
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

static bool prepare_recipe(struct recipe *recipe, const struct plan *plan,
                           const struct lineup *lineup, int index, const struct origin *origin)
{
    if (!recipe_prepare(recipe, &lineup->programs[index], &lineup->common, origin) ||
        !redirect_libraries(recipe, plan->abi))
        return false;
    environment_describe_lineup(&recipe->environment, lineup, index);
    if (!recipe->image.is_plain_text)
        return true;
    struct recipe script = *recipe;
    bool found = recipe_wrap(recipe, &script, (char *[]){_PATH_BSHELL, NULL});
    recipe_free(&script);
    return found;
}

static void report_mistaken_setting(const struct recipe *recipes, int count)
{
    char **own_environment = environ;
    char *mistake = NULL;
    for (int i = 0; i < count && !mistake; i++) {
        environ = recipes[i].environment.items;
        mistake = settings_find_mistake();
    }
    environ = own_environment;
    if (mistake)
        fprintf(stderr, "ringmpi: %s\n", mistake);
    free(mistake);
}

static bool apply_flags(struct launch *launch, const struct plan *plan, int size)
{
    report_mistaken_setting(launch->recipes, plan->lineup.program_count);
    launch->bindings = plan->bindings;
    launch->debugged_rank = plan->debugged_rank;
    launch->input_rank = plan->debugged_rank == NO_RANK ? plan->input_rank : plan->debugged_rank;
    if (launch->input_rank == ALL_RANKS)
        launch->input_copies = input_copy_for_all(size);
    return launch->input_rank != ALL_RANKS || launch->input_copies;
}

static void describe(struct world *world, const struct lineup *lineup)
{
    for (int i = 0; i < lineup->program_count; i++) {
        if (i > 0)
            job_describe(world->job, (char *[]){":", NULL});
        job_describe(world->job, lineup->programs[i].command.items);
        words_add(&world->names, lineup->programs[i].command.items[0]);
    }
}

static struct world *create_world(const struct lineup *lineup, bool spawned)
{
    static int next_number;
    int size = (int)lineup_size(lineup);
    struct world *world = allocate_zeroed(1, sizeof *world + (size_t)size * sizeof(struct rank));
    world->job = job_create(&world->segment, size);
    if (!world->job) {
        refusal_set(EXIT_FAILURE, "cannot create shared memory: %s", strerror(errno));
        free(world);
        return NULL;
    }
    world->number = spawned ? ++next_number : 0;
    world->job->launcher_pid = getpid();
    world->job->mpiexec_pid = getppid();
    world->job->spawned = spawned;
    describe(world, lineup);
    list_append(&worlds, &world->link);
    diagnose_add_world(&world->segment);

    /* Where sockets are forbidden the job still runs, though it cannot be listed or spawn. */
    world->listener = (struct watch){directory_publish(&world->segment), spawn_service_accept};
    if (world->listener.fd >= 0)
        events_add(&world->listener);
    return world;
}

static pid_t start_debugger(const struct recipe *recipe, struct child_setup *setup)
{
    struct recipe gdb;
    setup->is_debugger = true;
    bool found = recipe_wrap(&gdb, recipe, (char *[]){"gdb", "-quiet", "--args", NULL});
    pid_t pid = found ? child_start(&gdb, setup) : -1;
    recipe_free(&gdb);
    return pid;
}

static pid_t start_relayed(const struct rank *rank, const struct recipe *recipe,
                           struct child_setup *setup)
{
    int *outputs = &setup->standard_fds[STDOUT_FILENO];
    if (!output_open(rank->world->number, rank->number, outputs))
        return -1;
    pid_t pid = child_start(recipe, setup);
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
        .cpus = launch->bindings ? &launch->bindings[number] : NULL,
    };
    struct recipe *recipe = &launch->recipes[appnum];
    environment_identify(&recipe->environment, world->job, number);
    rank_process(rank)->appnum = appnum;

    pid_t pid =
        rank->is_debugged ? start_debugger(recipe, &setup) : start_relayed(rank, recipe, &setup);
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

static struct world *start_ranks(const struct lineup *lineup, const struct launch *launch,
                                 bool spawned)
{
    struct world *world = create_world(lineup, spawned);
    if (world)
        world->shows_its_mpi = launch->recipes[0].shows_its_mpi;
    for (int appnum = 0; world && appnum < lineup->program_count; appnum++) {
        for (int i = 0; i < lineup->programs[appnum].count; i++) {
            if (!start_rank(world, launch, appnum)) {
                abandon(world);
                return NULL;
            }
        }
    }
    return world;
}

struct world *world_start(const struct plan *plan, const struct lineup *lineup,
                          const struct origin *origin)
{
    const struct origin caller = {.environment = environ};
    struct launch launch = {
        .recipes = allocate_zeroed((size_t)lineup->program_count, sizeof *launch.recipes),
        .input_rank = NO_RANK,
        .debugged_rank = NO_RANK,
    };
    bool ready = no_input() >= 0 || refuse("cannot open " _PATH_DEVNULL ": %s", strerror(errno));
    for (int i = 0; ready && i < lineup->program_count; i++)
        ready = prepare_recipe(&launch.recipes[i], plan, lineup, i, origin ? origin : &caller);
    if (ready && !origin)
        ready = apply_flags(&launch, plan, (int)lineup_size(lineup));
    struct world *world = ready ? start_ranks(lineup, &launch, origin != NULL) : NULL;

    for (int i = 0; i < lineup->program_count; i++)
        recipe_free(&launch.recipes[i]);
    free(launch.recipes);
    free(launch.input_copies);
    return world;
}

void world_close(struct world *world)
{
    diagnose_remove_world(&world->segment);
    if (world->listener.fd >= 0) {
        events_remove(&world->listener);
        close(world->listener.fd);
    }
    segment_close(&world->segment);
    list_remove(&world->link);
    words_free(&world->names);
    free(world);
}

struct rank *rank_after(const struct rank *rank)
{
    int number = rank ? rank->number + 1 : 0;
    for (struct list *link = rank ? &rank->world->link : worlds.next; link != &worlds;) {
        struct world *world = CONTAINER_OF(link, struct world, link);
        for (; number < world->job->size; number++)
            if (world->ranks[number].pid)
                return &world->ranks[number];
        number = 0;
        link = link->next;
    }
    return NULL;
}
