#include "shm/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Followed by "FD/ID". */
#define NAME_PREFIX "ringmpi/%u/job/"

static socklen_t name_socket(struct sockaddr_un *address, int fd, uint64_t id)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1,
                          NAME_PREFIX "%d/%" PRIx64, geteuid(), fd, id);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

static int close_and_fail(int fd)
{
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

/* Anyone may bind or connect to an abstract name, so both sides ask the kernel. */
static bool peer_is_this_user(int connection, int *pid)
{
    struct ucred peer;
    socklen_t bytes = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) != 0)
        return false;
    *pid = peer.pid;
    errno = EACCES;
    return peer.uid == geteuid();
}

int directory_publish(struct segment *segment)
{
    struct sockaddr_un address;
    socklen_t bytes = name_socket(&address, segment->fd, job_of(segment)->id);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return -1;
    if (bind(listener, (struct sockaddr *)&address, bytes) != 0 || listen(listener, SOMAXCONN) != 0)
        return close_and_fail(listener);
    return listener;
}

int directory_accept(int listener)
{
    for (;;) {
        int pid;
        int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (connection < 0 || peer_is_this_user(connection, &pid))
            return connection;
        close(connection);
    }
}

/* Never waits, so a stopped job cannot hold up a listing. Fills in the publisher's pid. */
static int connect_to(struct job_address *world)
{
    struct sockaddr_un address;
    socklen_t bytes = name_socket(&address, world->fd, world->id);
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (connection < 0)
        return -1;
    if (connect(connection, (struct sockaddr *)&address, bytes) != 0 ||
        !peer_is_this_user(connection, &world->pid))
        return close_and_fail(connection);
    return connection;
}

int directory_connect(int fd, uint64_t id)
{
    int connection = connect_to(&(struct job_address){.fd = fd, .id = id});
    if (connection >= 0)
        fcntl(connection, F_SETFL, 0);
    return connection;
}

/* Reads a line of /proc/net/unix, which shows the first byte of an abstract name as '@'. */
static bool parse_socket_line(const char *line, const char *prefix, struct job_address *world)
{
    const char *name = strstr(line, prefix);
    return name && sscanf(name + strlen(prefix), "%d/%" SCNx64, &world->fd, &world->id) == 2;
}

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

int directory_list(struct job_address **worlds)
{
    *worlds = NULL;
    FILE *sockets = fopen("/proc/net/unix", "re");
    if (!sockets)
        return -1;
    char prefix[64];
    snprintf(prefix, sizeof prefix, " @" NAME_PREFIX, geteuid());

    int count = 0;
    char line[512];
    while (fgets(line, sizeof line, sockets)) {
        struct job_address world;
        if (!parse_socket_line(line, prefix, &world) || is_listed(*worlds, count, world.id))
            continue;
        int connection = connect_to(&world);
        if (connection < 0)
            continue;
        close(connection);
        *worlds = reallocate(*worlds, (size_t)(count + 1) * sizeof world);
        (*worlds)[count++] = world;
    }
    fclose(sockets);
    if (count > 0)
        qsort(*worlds, (size_t)count, sizeof **worlds, compare_pids);
    return count;
}
