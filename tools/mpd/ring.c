#include "tools/mpd/ring.h"

#include "tools/diagnose/proc.h"
#include "tools/mpiexec/reading/refusal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_VARIABLE "MPD_CON_EXT"

enum { PATIENCE_MILLISECONDS = 5000 };

static const char *ring_name(void)
{
    const char *name = getenv(NAME_VARIABLE);
    return name ? name : "";
}

static const char *mark_path(void)
{
    static char path[PATH_MAX];
    const char *folder = getenv("MPD_TMPDIR");
    snprintf(path, sizeof path, "%s/ringmpi-mpd-%u%s%s", folder && *folder ? folder : "/tmp",
             geteuid(), *ring_name() ? "-" : "", ring_name());
    return path;
}

bool ring_is_up(void)
{
    struct stat mark;
    return lstat(mark_path(), &mark) == 0 && S_ISREG(mark.st_mode) && mark.st_uid == geteuid();
}

bool ring_mark(bool up)
{
    if (up == ring_is_up())
        return true;
    int result = up ? mknod(mark_path(), S_IFREG | S_IRUSR, 0) : unlink(mark_path());
    return result == 0 ||
           refuse_with(EXIT_FAILURE, "cannot change %s: %s. Set MPD_TMPDIR to a folder of yours.",
                       mark_path(), strerror(errno));
}

static bool is_in_ring(pid_t pid)
{
    /* The kernel starts no program with a larger environment. */
    static char variables[6 * MIB];
    const char *end = variables + process_environment(pid, variables, sizeof variables);
    size_t prefix_length = strlen(NAME_VARIABLE "=");
    const char *name = "";
    for (const char *entry = variables; entry < end; entry += strlen(entry) + 1)
        if (strncmp(entry, NAME_VARIABLE "=", prefix_length) == 0)
            name = entry + prefix_length;
    return strcmp(name, ring_name()) == 0;
}

bool ring_visit(void (*visit)(const struct listing *world, void *context), void *context)
{
    struct job_address *worlds;
    int count = directory_list(&worlds);
    if (count < 0)
        return refuse_with(EXIT_FAILURE, "cannot list jobs: %s", strerror(errno));
    for (int i = 0; i < count; i++) {
        struct listing world;
        if (!is_in_ring(worlds[i].pid) || !listing_open(&world, &worlds[i]))
            continue;
        visit(&world, context);
        segment_close(&world.segment);
    }
    free(worlds);
    return true;
}

void ring_end_job(const struct listing *world)
{
    /* The launcher holds this connection until it exits, which is after its ranks. */
    struct pollfd launcher = {.fd = directory_connect(world->job), .events = POLLIN};
    if (launcher.fd < 0)
        return;
    /* A job stopped with Ctrl-Z must run in order to end. */
    kill(world->launcher, SIGTERM);
    kill(world->launcher, SIGCONT);
    kill(world->number, SIGCONT);
    if (poll(&launcher, 1, PATIENCE_MILLISECONDS) == 0)
        kill(world->launcher, SIGKILL);
    close(launcher.fd);
}
