#include "tools/diagnose/listing.h"

#include "shm/job/slot.h"
#include "shm/os/socket.h"
#include "tools/diagnose/proc.h"
#include "tools/diagnose/untrusted.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Accepted connections show their listener's name too. */
static bool is_listed(const struct job_address *worlds, int count, uint64_t id)
{
    for (int i = 0; i < count; i++)
        if (worlds[i].id == id)
            return true;
    return false;
}

static int compare_pids(const void *left, const void *right)
{
    return ((const struct job_address *)left)->pid - ((const struct job_address *)right)->pid;
}

static bool parse_name(const char *name, struct job_address *world)
{
    return sscanf(name, "%d/%" SCNx64, &world->fd, &world->id) == 2;
}

static bool ask_for_pid(struct job_address *world)
{
    char name[64];
    snprintf(name, sizeof name, DIRECTORY_FOLDER "%d/%" PRIx64, geteuid(), world->fd, world->id);
    int connection = socket_connect(name, &world->pid);
    if (connection >= 0)
        close(connection);
    return connection >= 0 && world->pid != 0;
}

int directory_list(struct job_address **worlds)
{
    *worlds = NULL;
    FILE *sockets = fopen("/proc/net/unix", "re");
    if (!sockets)
        return -1;
    char folder[64];
    int length = snprintf(folder, sizeof folder, " @" SOCKET_PREFIX DIRECTORY_FOLDER, geteuid());
    int count = 0;
    for (char line[512]; fgets(line, sizeof line, sockets);) {
        const char *name = strstr(line, folder);
        struct job_address world;
        if (!name || !parse_name(name + length, &world) || is_listed(*worlds, count, world.id))
            continue;
        *worlds = reallocate(*worlds, (size_t)(count + 1) * sizeof world);
        (*worlds)[count++] = world;
    }
    fclose(sockets);

    /* Connecting adds to the kernel's list, so it waits until that has been read. */
    int reached = 0;
    for (int i = 0; i < count; i++)
        if (ask_for_pid(&(*worlds)[i]))
            (*worlds)[reached++] = (*worlds)[i];
    if (reached > 0)
        qsort(*worlds, (size_t)reached, sizeof **worlds, compare_pids);
    return reached;
}

void listing_read(struct listing *listing)
{
    listing->job = job_of(&listing->segment);
    listing->size = untrusted_job_size(&listing->segment);
    listing->is_spawned = untrusted_bool(&listing->job->spawned);
    int64_t now = clock_nanoseconds();
    listing->seconds = (now - min64(max64(listing->job->started_at, 0), now)) / 1000000000;
    untrusted_text(listing->command, listing->job->command, sizeof listing->command);
}

bool listing_open(struct listing *listing, const struct job_address *address)
{
    int parent = process_parent(address->pid);
    listing->launcher = address->pid;
    listing->number = parent ? parent : address->pid;
    if (!job_open(&listing->segment, process_number(address->pid), address->fd, address->id))
        return false;
    listing_read(listing);
    return true;
}

int listing_rank_pid(const struct listing *listing, int rank)
{
    return (int)max64(0, slot_holder(&listing->segment, rank));
}

/* The launcher wrote the number down, so it counts only if it names the launcher's child here. */
int listing_started_pid(const struct listing *listing, int rank)
{
    int pid = listing->job->processes[rank].started_pid;
    return process_parent(pid) == listing->launcher ? pid : 0;
}
