#include "shm/os/async_io.h"

#if __has_include(<liburing.h>)

#include <dlfcn.h>
#include <liburing.h>
#include <poll.h>

enum { LONGEST_TRANSFER = 1024 * MIB };

static enum { URING_UNTRIED, URING_READY, URING_UNAVAILABLE } state;
static struct io_uring queue;

/* What liburing.h does not inline. */
static struct {
    int (*queue_init)(unsigned entries, struct io_uring *ring, unsigned flags);
    struct io_uring_sqe *(*get_sqe)(struct io_uring *ring);
    int (*submit)(struct io_uring *ring);
} liburing;

static bool set_up(void)
{
    void *library = dlopen("liburing.so.2", RTLD_NOW);
    if (!library)
        return false;
    liburing.queue_init = dlsym(library, "io_uring_queue_init");
    liburing.get_sqe = dlsym(library, "io_uring_get_sqe");
    liburing.submit = dlsym(library, "io_uring_submit");
    return liburing.queue_init && liburing.get_sqe && liburing.submit &&
           liburing.queue_init(ASYNC_IO_MOST_UNFINISHED, &queue, 0) == 0;
}

bool async_io_submit(int fd, bool is_write, char *data, int64_t bytes, int64_t offset, void *owner)
{
    if (state == URING_UNTRIED)
        state = set_up() ? URING_READY : URING_UNAVAILABLE;
    if (state != URING_READY)
        return false;
    struct io_uring_sqe *entry = liburing.get_sqe(&queue);
    io_uring_prep_rw(is_write ? IORING_OP_WRITE : IORING_OP_READ, entry, fd, data,
                     (unsigned)min64(bytes, LONGEST_TRANSFER), (uint64_t)offset);
    io_uring_sqe_set_data(entry, owner);
    /* Otherwise the kernel copies cached pages before it returns, and nothing overlaps. */
    io_uring_sqe_set_flags(entry, IOSQE_ASYNC);
    if (liburing.submit(&queue) != 1) {
        /* The entry is still queued, and a later submission would take it along. */
        state = URING_UNAVAILABLE;
        return false;
    }
    return true;
}

void *async_io_take_finished(int64_t *moved, int64_t nanoseconds)
{
    if (nanoseconds)
        ppoll(&(struct pollfd){queue.ring_fd, POLLIN, 0}, 1, &(struct timespec){0, nanoseconds},
              NULL);
    /* The acquire in io_uring_cq_ready() and the release in io_uring_cq_advance() pair with the
     * kernel's. */
    if (io_uring_cq_ready(&queue) == 0)
        return NULL;
    const struct io_uring_cqe *result = &queue.cq.cqes[*queue.cq.khead & *queue.cq.kring_mask];
    void *owner = io_uring_cqe_get_data(result);
    *moved = max64(result->res, 0);
    io_uring_cq_advance(&queue, 1);
    return owner;
}

#else

bool async_io_submit(int fd, bool is_write, char *data, int64_t bytes, int64_t offset, void *owner)
{
    (void)fd, (void)is_write, (void)data, (void)bytes, (void)offset, (void)owner;
    return false;
}

void *async_io_take_finished(int64_t *moved, int64_t nanoseconds)
{
    (void)moved, (void)nanoseconds;
    return NULL;
}

#endif
