#include "lib/dynamic/stream.h"

#include "lib/dynamic/server.h"
#include "lib/object/lock.h"
#include "lib/object/observer.h"
#include "lib/p2p/progress.h"
#include "lib/process/runtime.h"
#include "shm/os/thread.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

/* Most answers come within this time, which saves starting a thread. */
enum { FIRST_POLL_MILLISECONDS = 2 };

struct socket_watch {
    struct pollfd polled;
    int milliseconds;
    atomic_bool is_over;
};

/* A futex and a socket cannot be waited on together, so a thread turns one into the other. */
static void *watch_socket(void *argument)
{
    struct socket_watch *watch = argument;
    while (poll(&watch->polled, 1, watch->milliseconds) < 0 && errno == EINTR)
        continue;
    /* Pairs with the load in is_set(). */
    atomic_store(&watch->is_over, true);
    doorbell_ring(&runtime.process->bell);
    return NULL;
}

static bool is_set(void *flag)
{
    return atomic_load((atomic_bool *)flag);
}

bool stream_await(int fd, short events, int milliseconds)
{
    struct socket_watch watch = {{fd, events, 0}, milliseconds, false};
    int depth = lock_suspend();
    bool is_ready = poll(&watch.polled, 1, FIRST_POLL_MILLISECONDS) > 0;
    lock_resume(depth);
    if (is_ready)
        return true;

    ANNOUNCE(outside_help, 1);
    pthread_t thread = thread_start("socket", watch_socket, &watch);
    progress_until(is_set, &watch.is_over, (struct wait_options){0});
    pthread_join(thread, NULL);
    ANNOUNCE(outside_help, -1);
    return watch.polled.revents != 0;
}

bool stream_write(int fd, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t moved =
            send(fd, (const char *)data + done, bytes - done, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved >= 0)
            done += (size_t)moved;
        else if (errno == EAGAIN)
            stream_await(fd, POLLOUT, NO_TIME_LIMIT);
        else
            return false;
    }
    return true;
}

bool stream_read(int fd, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        errno = ECONNRESET;
        ssize_t moved = recv(fd, (char *)data + done, bytes - done, MSG_DONTWAIT);
        if (moved > 0)
            done += (size_t)moved;
        else if (errno == EAGAIN)
            stream_await(fd, POLLIN, NO_TIME_LIMIT);
        else
            return false;
    }
    return true;
}

struct stream_bridge {
    struct bridge bridge;
    int fd;
    bool is_intact;
};

/* Even the largest roster fits a socket's buffer, so both sides can write first. */
static int swap_through_socket(struct bridge *bridge, const void *mine, size_t my_bytes,
                               void *theirs, size_t their_bytes)
{
    struct stream_bridge *stream = (struct stream_bridge *)bridge;
    stream->is_intact =
        stream_write(stream->fd, mine, my_bytes) && stream_read(stream->fd, theirs, their_bytes);
    if (!stream->is_intact)
        return fail(bridge->error_class, "cannot talk to the other side: %s", strerror(errno));
    return MPI_SUCCESS;
}

int stream_bridge_groups(struct comm *local, int leader, int fd, int error_class,
                         struct comm **intercomm, bool *is_intact)
{
    struct stream_bridge stream = {{swap_through_socket, error_class}, fd, true};
    segment_server_start();
    int error = comm_bridge(local, leader, &stream.bridge, intercomm);
    if (is_intact)
        *is_intact = stream.is_intact;
    return error;
}
