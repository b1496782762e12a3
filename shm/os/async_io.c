#include "shm/os/async_io.h"

#if __has_include(<liburing.h>)

#include <dlfcn.h>
#include <liburing.h>
#include <poll.h>

enum { QUEUE_DEPTH = 64, LONGEST_TRANSFER = 1024 * MIB };

static enum { URING_UNTRIED, URING_READY, URING_UNAVAILABLE } state;
static struct io_uring queue;
static int unfinished_count;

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
           liburing.queue_init(QUEUE_DEPTH, &queue, 0) == 0;
}

static bool has_room(void)
{
    if (state == URING_UNTRIED)
        state = set_up() ? URING_READY : URING_UNAVAILABLE;
    return state == URING_READY && unfinished_count < QUEUE_DEPTH;
}

bool async_io_submit(int fd, bool is_write, char *data, int64_t bytes, int64_t offset, void *owner)
{
    if (!has_room())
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
    unfinished_count++;
    return true;
}

void *async_io_take_finished(int64_t *moved)
{
    /* The acquire in io_uring_cq_ready() and the release in io_uring_cq_advance() pair with the
     * kernel's. */
    if (unfinished_count == 0 || io_uring_cq_ready(&queue) == 0)
        return NULL;
    const struct io_uring_cqe *result = &queue.cq.cqes[*queue.cq.khead & *queue.cq.kring_mask];
    void *owner = io_uring_cqe_get_data(result);
    *moved = max64(result->res, 0);
    io_uring_cq_advance(&queue, 1);
    unfinished_count--;
    return owner;
}

void async_io_wait(int64_t nanoseconds)
{
    struct pollfd results = {.fd = queue.ring_fd, .events = POLLIN};
    ppoll(&results, 1, &(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

int async_io_unfinished_count(void)
{
    return unfinished_count;
}

#else

bool async_io_submit(int fd, bool is_write, char *data, int64_t bytes, int64_t offset, void *owner)
{
    (void)fd, (void)is_write, (void)data, (void)bytes, (void)offset, (void)owner;
    return false;
}

void *async_io_take_finished(int64_t *moved)
{
    (void)moved;
    return NULL;
}

void async_io_wait(int64_t nanoseconds)
{
    (void)nanoseconds;
}

int async_io_unfinished_count(void)
{
    return 0;
}

#endif
