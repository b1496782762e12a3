#include "lib/runtime/lock.h"

#include "lib/api/call.h"
#include "lib/runtime/runtime.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL int held_depth;

void lock_acquire(void)
{
    if (held_depth++ == 0)
        pthread_mutex_lock(&mutex);
}

void lock_wake_other_threads(void)
{
    if (calls_are(CALLS_THREADED))
        doorbell_wake(&runtime.process->bell);
}

void lock_release(void)
{
    if (--held_depth > 0)
        return;
    lock_wake_other_threads();
    pthread_mutex_unlock(&mutex);
}

int lock_suspend(void)
{
    int depth = held_depth;
    if (depth > 0) {
        held_depth = 0;
        pthread_mutex_unlock(&mutex);
    }
    return depth;
}

void lock_resume(int depth)
{
    if (depth > 0) {
        pthread_mutex_lock(&mutex);
        held_depth = depth;
    }
}
