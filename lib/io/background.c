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

/* Valgrind cannot see the kernel fill a buffer, and would call what was read uninitialised. */
static bool is_allowed(void)
{
    return setting_number(SETTING_IO_URING) && !memcheck_is_running;
}

static bool submit_run(struct access *access)
{
    if (!access_has_more(access) || access->walk.length < BACKGROUND_RUN_BYTES || !is_allowed() ||
        !async_io_submit(access->file->fd, access->direction == DIRECTION_WRITE,
                         buffer_start(access->data) + access->moved, access->walk.length,
                         access->walk.offset, access))
        return false;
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
    if (++fruitless_polls % POLLS_BEFORE_NAP == 0)
        async_io_wait(NAP_NANOSECONDS);

    int64_t moved;
    struct access *access;
    while ((access = async_io_take_finished(&moved))) {
        fruitless_polls = 0;
        access_advance(access, moved);
        if (moved == 0 || !submit_run(access))
            finish_plainly(access);
    }
    if (async_io_unfinished_count() > 0)
        task_schedule(task);
    return true;
}

void background_start(struct access *access)
{
    if (!independent_is_direct(access) || !submit_run(access))
        finish_plainly(access);
}
