#include "shm/socket.h"

#include "shm/base.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { FLAGS = SOCK_CLOEXEC | SOCK_NONBLOCK };

static socklen_t name_socket(struct sockaddr_un *address, const char *name)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    char *text = address->sun_path + 1;
    snprintf(text, sizeof address->sun_path - 1, "ringmpi/%u/%s", geteuid(), name);
    return (socklen_t)(text + strlen(text) - (char *)address);
}

static int close_and_fail(int fd)
{
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static bool peer_is_this_user(int connection, int *pid)
{
    struct ucred peer;
    socklen_t bytes = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) != 0)
        return false;
    if (pid)
        *pid = peer.pid;
    errno = EACCES;
    return peer.uid == geteuid();
}

int socket_listen(const char *name)
{
    struct sockaddr_un address;
    socklen_t bytes = name_socket(&address, name);
    int listener = socket(AF_UNIX, SOCK_STREAM | FLAGS, 0);
    if (listener < 0)
        return -1;
    if (bind(listener, (struct sockaddr *)&address, bytes) != 0 || listen(listener, SOMAXCONN) != 0)
        return close_and_fail(listener);
    return listener;
}

int socket_connect(const char *name, int *pid)
{
    struct sockaddr_un address;
    socklen_t bytes = name_socket(&address, name);
    int connection = socket(AF_UNIX, SOCK_STREAM | FLAGS, 0);
    if (connection < 0)
        return -1;
    if (connect(connection, (struct sockaddr *)&address, bytes) != 0 ||
        !peer_is_this_user(connection, pid))
        return close_and_fail(connection);
    return connection;
}

int socket_accept(int listener)
{
    for (;;) {
        int connection = accept4(listener, NULL, NULL, FLAGS);
        if (connection < 0 || peer_is_this_user(connection, NULL))
            return connection;
        close(connection);
    }
}
