#include "lib/rma/helper.h"

#include "lib/object/impl.h"
#include "lib/process/runtime.h"
#include "shm/os/thread.h"
#include "shm/wait.h"

#include <string.h>

/* How long to poll for the next order where there is a CPU for every helper. */
enum { LINGER_STEPS = 2048 };

static struct {
    pthread_t thread;
    bool is_running;
    _Atomic bool must_stop;
    struct mailbox *mailbox;
    bool (*serve)(void);
} helper;

/* ThreadSanitizer defines these. What orders this thread's accesses against the program's is the
 * origin's synchronisation, in another process, where the sanitizer cannot see it. */
void AnnotateIgnoreWritesBegin(const char *file, int line) __attribute__((weak));
void AnnotateIgnoreWritesEnd(const char *file, int line) __attribute__((weak));

static bool owner_is_away(void)
{
    return atomic_load_explicit(&helper.mailbox->owner_is_away, memory_order_relaxed);
}

static void serve_until_quiet(void)
{
    int linger_steps = runtime.job->cpu_count >= 2 * runtime.size ? LINGER_STEPS : 0;
    for (int idle_steps = 0;; idle_steps++) {
        if (helper.serve())
            idle_steps = -1;
        else if (idle_steps >= linger_steps || !owner_is_away())
            return;
        else
            cpu_relax();
    }
}

static void *run_helper(void *unused)
{
    struct doorbell *bell = &helper.mailbox->helper_bell;
    if (AnnotateIgnoreWritesBegin)
        AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    for (;;) {
        uint32_t armed = doorbell_arm(bell, DOORBELL_ARMED);
        /* Pairs with the store in helper_stop(): either we see it, or it sees the armed bell. */
        if (atomic_load(&helper.must_stop))
            break;
        if (!helper.serve())
            futex_wait(&bell->word, armed, FUTEX_FOREVER);
        doorbell_disarm(bell);
        serve_until_quiet();
    }
    if (AnnotateIgnoreWritesEnd)
        AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    return unused;
}

int helper_start(struct mailbox *mailbox, bool (*serve)(void))
{
    if (helper.is_running)
        return MPI_SUCCESS;
    helper.mailbox = mailbox;
    helper.serve = serve;
    atomic_store(&helper.must_stop, false);
    int cause = thread_try_start(&helper.thread, "rma", run_helper, NULL);
    if (cause)
        return fail(MPI_ERR_OTHER,
                    "cannot start the thread that serves a window on private memory: %s\n"
                    "  Raise `ulimit -u` and `ulimit -v`, or use MPI_Win_allocate.",
                    strerror(cause));
    helper.is_running = true;
    return MPI_SUCCESS;
}

void helper_stop(void)
{
    if (!helper.is_running)
        return;
    /* Pairs with the load in run_helper(). */
    atomic_store(&helper.must_stop, true);
    doorbell_wake(&helper.mailbox->helper_bell);
    pthread_join(helper.thread, NULL);
    helper.is_running = false;
}
