#include "tools/mpiexec/world.h"

#include "shm/job/directory.h"
#include "shm/os/socket.h"
#include "tools/mpiexec/reading/refusal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

uint64_t root_job_id;

static struct list worlds = LIST_INITIALIZER(worlds);

static void describe(struct world *world, const struct application *application)
{
    for (int i = 0; i < application->program_count; i++) {
        if (i > 0)
            job_describe(world->job, (char *[]){":", NULL});
        job_describe(world->job, application->programs[i].command.items);
        words_add(&world->names, application->programs[i].command.items[0]);
    }
}

int world_take_client(const struct watch *listener)
{
    int connection = socket_accept(listener->fd);
    if (connection < 0 && errno == EMFILE)
        die("mpiexec has too many open files. Raise `ulimit -Hn`, or use fewer ranks.");
    return connection;
}

static void send_segment(struct watch *segment_server)
{
    int client = world_take_client(segment_server);
    if (client < 0)
        return;
    socket_send_descriptor(client,
                           CONTAINER_OF(segment_server, struct world, segment_server)->segment.fd);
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
            world->ending.kill_at = other->ending.kill_at;
}

struct world *world_create(const struct application *application, uint64_t parent_id,
                           void (*on_client)(struct watch *listener))
{
    int size = (int)application_size(application);
    struct world *world = allocate_zeroed(1, sizeof *world + (size_t)size * sizeof(struct rank));
    world->job = job_create(&world->segment, size);
    if (!world->job) {
        refusal_set(EXIT_FAILURE, "cannot create shared memory: %s", strerror(errno));
        free(world);
        return NULL;
    }
    identify(world, parent_id);
    describe(world, application);
    list_append(&worlds, &world->link);
    diagnose_add_world(&world->segment);
    start_listening(&world->listener, directory_publish(&world->segment), on_client);
    start_listening(&world->segment_server, directory_offer_segment(world->id), send_segment);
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
    stop_listening(&world->segment_server);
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
