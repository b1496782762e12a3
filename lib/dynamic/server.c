#include "lib/dynamic/server.h"

#include "lib/process/runtime.h"
#include "shm/job/directory.h"
#include "shm/os/socket.h"
#include "shm/os/thread.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

static void *answer_clients(void *argument)
{
    const struct server *server = argument;
    struct pollfd polled = {server->listener, POLLIN, 0};
    while (poll(&polled, 1, -1) < 0 || !(polled.revents & (POLLHUP | POLLNVAL))) {
        int client = socket_accept(server->listener);
        if (client >= 0) {
            server->answer(server, client);
            close(client);
        }
    }
    return NULL;
}

void server_start(struct server *server)
{
    server->thread = thread_start("server", answer_clients, server);
}

void server_close(struct server *server)
{
    if (server->listener >= 0)
        close(server->listener);
    server->listener = -1;
}

void server_stop(struct server *server)
{
    if (server->listener < 0)
        return;
    shutdown(server->listener, SHUT_RDWR);
    pthread_join(server->thread, NULL);
    server_close(server);
}

static void send_segment(const struct server *server, int client)
{
    (void)server;
    socket_send_descriptor(client, runtime.segment.fd);
}

struct server segment_server = {.listener = -1, .answer = send_segment};

void segment_server_start(void)
{
    if (runtime.job->launcher_id || segment_server.listener >= 0)
        return;
    segment_server.listener = directory_offer_segment(runtime.job->id);
    if (segment_server.listener >= 0)
        server_start(&segment_server);
}
