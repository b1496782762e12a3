#include "shm/thread.h"

#include "shm/base.h"

#include <signal.h>
#include <string.h>

pthread_t thread_start(const char *name, void *(*run)(void *argument), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        die("cannot start a thread: %s\n  Raise `ulimit -u` and `ulimit -v`.", strerror(error));
    pthread_setname_np(thread, name);
    return thread;
}
