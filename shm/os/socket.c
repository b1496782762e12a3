#include "shm/os/socket.h"

#include "shm/base/base.h"

#include <errno.h>
#include <fcntl.h>
#include <stdalign.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { FLAGS = SOCK_CLOEXEC | SOCK_NONBLOCK };

static socklen_t name_socket(struct sockaddr_un *address, const char *name)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    char *text = address->sun_path + 1;
    snprintf(text, sizeof address->sun_path - 1, SOCKET_PREFIX "%s", name);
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

bool socket_pair(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
}

void socket_signal_on_close(int connection, int signal)
{
    fcntl(connection, F_SETOWN, getpid());
    fcntl(connection, F_SETSIG, signal);
    fcntl(connection, F_SETFL, O_ASYNC);
}

/* A descriptor can travel only along with some data. */
struct carrier {
    struct msghdr message;
    struct iovec data;
    char byte;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void carrier_init(struct carrier *carrier)
{
    *carrier = (struct carrier){
        .message = {.msg_iov = &carrier->data,
                    .msg_iovlen = 1,
                    .msg_control = carrier->control,
                    .msg_controllen = sizeof carrier->control},
        .data = {&carrier->byte, 1},
    };
}

void socket_send_descriptor(int connection, int fd)
{
    struct carrier carrier;
    carrier_init(&carrier);
    struct cmsghdr *header = CMSG_FIRSTHDR(&carrier.message);
    header->cmsg_len = CMSG_LEN(sizeof fd);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(header), &fd, sizeof fd);
    sendmsg(connection, &carrier.message, MSG_NOSIGNAL);
}

int socket_receive_descriptor(int connection)
{
    struct carrier carrier;
    carrier_init(&carrier);
    fcntl(connection, F_SETFL, 0);
    if (UNINTERRUPTED(recvmsg(connection, &carrier.message, MSG_CMSG_CLOEXEC)) < 0)
        return -1;
    int fd = -1;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&carrier.message);
    if (header && header->cmsg_type == SCM_RIGHTS)
        memcpy(&fd, CMSG_DATA(header), sizeof fd);
    else
        errno = carrier.message.msg_flags & MSG_CTRUNC ? EMFILE : ECONNRESET;
    return fd;
}
