#include "shm/thread.h"

#include "shm/base.h"

#include <signal.h>
#include <string.h>

int thread_try_start(pthread_t *thread, const char *name, void *(*run)(void *argument),
                     void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        pthread_setname_np(*thread, name);
    return error;
}

pthread_t thread_start(const char *name, void *(*run)(void *argument), void *argument)
{
    pthread_t thread;
    int error = thread_try_start(&thread, name, run, argument);
    if (error)
        die("cannot start a thread: %s\n  Raise `ulimit -u` and `ulimit -v`.", strerror(error));
    return thread;
}
