#include "shm/fork_copy.h"

#include "shm/heap.h"
#include "shm/os/socket.h"
#include "shm/os/thread.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Up to here a copy takes no longer than an exec, and the child stays single-threaded. */
    LONGEST_FOREGROUND_COPY = 4 * MIB,
    NAP_MICROSECONDS = 200,
    READ_END = 0,
    WRITE_END = 1,
};

/* ThreadSanitizer defines this. It ends a forked child that starts a thread. */
void __tsan_init(void) __attribute__((weak));

/* Held from before a fork until the copy is over, in both processes. */
static struct futex_lock lock;
static struct list ranges = LIST_INITIALIZER(ranges);
static bool is_copy; /* all ranges are this process's own already */

/* The child closes its end when the copy is over, or names the thread that is making it. */
static int report[2];
static bool has_report;

struct copier {
    pid_t process, thread;
};

void fork_copy_add(struct copied_range *range, struct segment *segment, void *start, size_t bytes)
{
    if (range->segment)
        return;
    *range = (struct copied_range){.segment = segment, .start = start, .bytes = bytes};
    futex_lock(&lock);
    list_append(&ranges, &range->link);
    futex_unlock(&lock);
}

void fork_copy_remove(struct copied_range *range)
{
    if (!range->segment)
        return;
    futex_lock(&lock);
    list_remove(&range->link);
    futex_unlock(&lock);
    range->segment = NULL;
}

static struct copied_range *range_at(struct list *link)
{
    return CONTAINER_OF(link, struct copied_range, link);
}

static bool needs_copy(void)
{
    return !is_copy && !list_is_empty(&ranges);
}

/* The writes are atomic and change nothing, because the child may be using the same bytes. */
static void copy_ranges(void)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    LIST_FOR_EACH (link, &ranges) {
        uintptr_t start = (uintptr_t)range_at(link)->start;
        uintptr_t end = start + range_at(link)->bytes;
        for (uintptr_t byte = start; byte < end; byte = (byte | (page - 1)) + 1)
            atomic_fetch_or_explicit((volatile _Atomic char *)byte, 0, memory_order_relaxed);
    }
}

static void *copy_in_background(void *thread)
{
    /* Pairs with the load in start_copier(). */
    atomic_store((_Atomic uint32_t *)thread, (uint32_t)thread_id());
    futex_wake_all(thread);
    copy_ranges();
    futex_unlock(&lock);
    return NULL;
}

static bool start_copier(void)
{
    static _Atomic uint32_t id;
    pthread_t thread;
    /* In a new PID namespace our ids would mean nothing to the parent. */
    if (!has_report || __tsan_init || getppid() == 0 ||
        thread_try_start(&thread, "fork", copy_in_background, &id) != 0)
        return false;
    pthread_detach(thread);
    while (!atomic_load(&id))
        futex_wait(&id, 0, FUTEX_FOREVER);
    struct copier copier = {getpid(), (pid_t)atomic_load(&id)};
    if (write(report[WRITE_END], &copier, sizeof copier) != sizeof copier)
        die("a forked child cannot tell its parent to wait: %s", strerror(errno));
    return true;
}

/* Returns about how many bytes of pages the ranges touch. */
static size_t make_ranges_private(void)
{
    size_t bytes = 0;
    LIST_FOR_EACH (link, &ranges) {
        struct segment *segment = range_at(link)->segment;
        if (!segment->is_private && !segment_make_private(segment, heap_of(segment)->start)) {
            fprintf(stderr, "ringmpi: a forked child cannot copy its shared memory: %s\n",
                    strerror(errno));
            _exit(1);
        }
        bytes += range_at(link)->bytes + PREFETCH_PAGE;
    }
    return bytes;
}

static void before_fork(void)
{
    futex_lock(&lock);
    has_report = needs_copy() && socket_pair(report);
    if (needs_copy() && !has_report)
        fprintf(stderr,
                "ringmpi: a forked child may see later writes to MPI's memory: %s\n"
                "  Raise `ulimit -n`.\n",
                strerror(errno));
}

static void in_child(void)
{
    bool was_reported = has_report;
    bool must_copy = needs_copy();
    is_copy |= must_copy;
    bool is_copying =
        must_copy && make_ranges_private() > LONGEST_FOREGROUND_COPY && start_copier();
    if (must_copy && !is_copying)
        copy_ranges();
    if (was_reported) {
        close(report[WRITE_END]);
        close(report[READ_END]);
    }
    if (!is_copying)
        futex_unlock(&lock);
}

/* A child that has stopped itself may be waiting for its parent to continue it. */
static bool is_at_work(struct copier copier)
{
    siginfo_t stop = {0};
    waitid(P_PID, (id_t)copier.process, &stop, WSTOPPED | WNOHANG | WNOWAIT);
    return !stop.si_pid && thread_exists(copier.process, copier.thread);
}

static void await_copy(void)
{
    struct copier copier;
    close(report[WRITE_END]);
    ssize_t got = UNINTERRUPTED(read(report[READ_END], &copier, sizeof copier));
    close(report[READ_END]);
    while (got == sizeof copier && is_at_work(copier))
        sleep_microseconds(NAP_MICROSECONDS);
}

/* Also runs when fork() has failed. */
static void in_parent(void)
{
    int fork_error = errno;
    if (has_report)
        await_copy();
    futex_unlock(&lock);
    errno = fork_error;
}

void fork_copy_watch_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}
