/* Nonblocking access by one rank on its own: each run goes to the kernel in turn. Whatever
 * that cannot move is left to plain calls, which also find out why. */
#include "lib/io/access.h"

#include "shm/memcheck.h"
#include "shm/os/async_io.h"
#include "shm/settings/settings.h"

enum {
    /* A shorter run is copied in less time than it takes to hand it to a kernel thread. */
    BACKGROUND_RUN_BYTES = 64 * KIB,
    POLLS_BEFORE_NAP = 64,
    NAP_NANOSECONDS = 100 * 1000,
};

static bool collect_results(struct task *task);

static struct task collector = {.run = collect_results};
static int unfinished_count;

/* Valgrind cannot see the kernel fill a buffer, and would call what was read uninitialised. */
static bool is_allowed(void)
{
    return setting_number(SETTING_IO_URING) && !memcheck_is_running &&
           unfinished_count < ASYNC_IO_MOST_UNFINISHED;
}

static bool submit_run(struct access *access)
{
    if (!access_has_more(access) || access->walk.length < BACKGROUND_RUN_BYTES || !is_allowed() ||
        !async_io_submit(access->file->fd, access->direction == DIRECTION_WRITE,
                         buffer_start(access->data) + access->moved, access->walk.length,
                         access->walk.offset, access))
        return false;
    unfinished_count++;
    task_schedule(&collector);
    return true;
}

static void finish_plainly(struct access *access)
{
    independent_run(access);
    access_complete(access);
}

/* The kernel rings no doorbell, so this claims progress, and does the process's napping itself. */
static bool collect_results(struct task *task)
{
    static unsigned fruitless_polls;
    int64_t nap = ++fruitless_polls % POLLS_BEFORE_NAP == 0 ? NAP_NANOSECONDS : 0;
    int64_t moved;
    for (struct access *access; (access = async_io_take_finished(&moved, nap)); nap = 0) {
        unfinished_count--;
        fruitless_polls = 0;
        access_advance(access, moved);
        if (moved == 0 || !submit_run(access))
            finish_plainly(access);
    }
    if (unfinished_count > 0)
        task_schedule(task);
    return true;
}

void background_start(struct access *access)
{
    if (!independent_is_direct(access) || !submit_run(access))
        finish_plainly(access);
}
