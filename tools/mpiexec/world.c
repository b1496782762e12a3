#include "tools/mpiexec/world.h"

#include "shm/job/directory.h"
#include "shm/job/lending.h"
#include "shm/os/socket.h"
#include "shm/settings/settings.h"
#include "tools/mpiexec/child.h"
#include "tools/mpiexec/environment.h"
#include "tools/mpiexec/input.h"
#include "tools/mpiexec/output.h"
#include "tools/mpiexec/placement/domains.h"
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

uint64_t root_job_id;

static struct list worlds = LIST_INITIALIZER(worlds);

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
    if (!recipe_prepare(recipe, &lineup->programs[index], &lineup->common, origin))
        return false;
    redirect_libraries(recipe, plan->abi);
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

static void lend_segment(struct watch *lender)
{
    int client = spawn_service_take_client(lender);
    if (client < 0)
        return;
    socket_send_descriptor(client, CONTAINER_OF(lender, struct world, lender)->segment.fd);
    close(client);
}

/* Where sockets are forbidden the job still runs, though it cannot be listed or spawn. */
static void start_listening(struct watch *watch, int listener, void (*ready)(struct watch *watch))
{
    *watch = (struct watch){listener, ready};
    if (listener >= 0)
        events_add(watch);
}

static void stop_listening(struct watch *watch)
{
    if (watch->fd < 0)
        return;
    events_remove(watch);
    close(watch->fd);
}

static void identify(struct world *world, uint64_t parent_id)
{
    static int next_number;
    struct job *job = world->job;
    if (!root_job_id)
        root_job_id = parent_id ? parent_id : job->id;
    world->number = parent_id ? ++next_number : 0;
    world->size = job->size;
    world->id = job->id;
    job->launcher_id = root_job_id;
    job->launcher_pid = getpid();
    job->parent_id = parent_id;
    job->spawned = parent_id != 0;
    FOR_EACH_WORLD (other)
        if (other->id == parent_id)
            world->fate.kill_at = other->fate.kill_at;
}

static struct world *create_world(const struct lineup *lineup, uint64_t parent_id)
{
    int size = (int)lineup_size(lineup);
    struct world *world = allocate_zeroed(1, sizeof *world + (size_t)size * sizeof(struct rank));
    world->job = job_create(&world->segment, size);
    if (!world->job) {
        refusal_set(EXIT_FAILURE, "cannot create shared memory: %s", strerror(errno));
        free(world);
        return NULL;
    }
    identify(world, parent_id);
    describe(world, lineup);
    list_append(&worlds, &world->link);
    diagnose_add_world(&world->segment);
    start_listening(&world->listener, directory_publish(&world->segment), spawn_service_accept);
    start_listening(&world->lender, lending_listen(world->id), lend_segment);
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
                                 uint64_t parent_id)
{
    struct world *world = create_world(lineup, parent_id);
    if (world)
        domains_record(world->job);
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
                          const struct origin *origin, uint64_t parent_id)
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
    struct world *world = ready ? start_ranks(lineup, &launch, parent_id) : NULL;

    for (int i = 0; i < lineup->program_count; i++)
        recipe_free(&launch.recipes[i]);
    free(launch.recipes);
    free(launch.input_copies);
    return world;
}

/* Children that never disconnected from the world stay connected to its own parent. */
static void hand_on_children(const struct world *world)
{
    FOR_EACH_WORLD (child)
        if (atomic_load(&child->job->parent_id) == world->id && atomic_load(&world->job->parent_id))
            atomic_store(&child->job->parent_id, atomic_load(&world->job->parent_id));
}

void world_close(struct world *world)
{
    hand_on_children(world);
    diagnose_remove_world(&world->segment);
    stop_listening(&world->listener);
    stop_listening(&world->lender);
    segment_close(&world->segment);
    list_remove(&world->link);
    words_free(&world->names);
    free(world);
}

struct world *world_after(const struct world *world)
{
    struct list *link = world ? world->link.next : worlds.next;
    return link == &worlds ? NULL : CONTAINER_OF(link, struct world, link);
}

struct rank *rank_after(const struct rank *rank)
{
    int number = rank ? rank->number + 1 : 0;
    for (struct list *link = rank ? &rank->world->link : worlds.next; link != &worlds;) {
        struct world *world = CONTAINER_OF(link, struct world, link);
        for (; number < world->size; number++)
            if (world->ranks[number].pid)
                return &world->ranks[number];
        number = 0;
        link = link->next;
    }
    return NULL;
}
