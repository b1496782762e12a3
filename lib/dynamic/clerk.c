#include "lib/dynamic/clerk.h"

#include "lib/dynamic/stream.h"
#include "shm/os/socket.h"
#include "shm/os/thread.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

static void *answer_clients(void *argument)
{
    const struct clerk *clerk = argument;
    struct pollfd wish = {clerk->listener, POLLIN, 0};
    while (poll(&wish, 1, NO_TIME_LIMIT) < 0 || !(wish.revents & (POLLHUP | POLLNVAL))) {
        int client = socket_accept(clerk->listener);
        if (client >= 0) {
            clerk->answer(clerk, client);
            close(client);
        }
    }
    return NULL;
}

void clerk_start(struct clerk *clerk)
{
    clerk->thread = thread_start("clerk", answer_clients, clerk);
}

void clerk_stop(struct clerk *clerk)
{
    shutdown(clerk->listener, SHUT_RDWR);
    pthread_join(clerk->thread, NULL);
    close(clerk->listener);
    clerk->listener = -1;
}
