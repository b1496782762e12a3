#include "tools/mpiexec/events.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/epoll.h>

enum { BATCH = 64 };

static struct epoll_event batch[BATCH];
static int batch_count;

static int poller(void)
{
    static int fd = -1;
    if (fd < 0)
        fd = epoll_create1(EPOLL_CLOEXEC);
    return fd;
}

void events_add(struct watch *watch)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = watch};
    int fd = poller();
    if (fd < 0 || epoll_ctl(fd, EPOLL_CTL_ADD, watch->fd, &event) != 0)
        die("cannot watch the ranks: %s", strerror(errno));
}

void events_remove(struct watch *watch)
{
    epoll_ctl(poller(), EPOLL_CTL_DEL, watch->fd, NULL);
    for (int i = 0; i < batch_count; i++)
        if (batch[i].data.ptr == watch)
            batch[i].data.ptr = NULL;
}

void events_serve(int64_t deadline)
{
    int64_t left = max64(0, deadline - clock_nanoseconds());
    int milliseconds = (int)min64(left / MILLISECOND + (left > 0), INT_MAX);
    batch_count = epoll_wait(poller(), batch, BATCH, milliseconds);
    for (int i = 0; i < batch_count; i++) {
        struct watch *watch = batch[i].data.ptr;
        if (watch)
            watch->ready(watch);
    }
    batch_count = 0;
}
