#include "shm/os/thread.h"

#include "shm/base/base.h"
#include "shm/os/kernel_file.h"
#include "shm/os/linux.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int thread_try_start(pthread_t *thread, const char *name, void *(*run)(void *argument),
                     void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        return error;
    char full_name[16];
    snprintf(full_name, sizeof full_name, HELPER_THREAD_PREFIX "%s", name);
    pthread_setname_np(*thread, full_name);
    return 0;
}

pthread_t thread_start(const char *name, void *(*run)(void *argument), void *argument)
{
    pthread_t thread;
    int error = thread_try_start(&thread, name, run, argument);
    if (error)
        die("cannot start a thread: %s\n  Raise `ulimit -u` and `ulimit -v`.", strerror(error));
    return thread;
}

void thread_join_within(pthread_t thread, int seconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    pthread_timedjoin_np(thread, NULL, &deadline);
}

int thread_id(void)
{
    return (int)syscall(SYS_gettid);
}

bool thread_exists(int pid, int id)
{
    return syscall(SYS_tgkill, pid, id, 0) == 0 || errno == EPERM;
}

struct thread_usage thread_usage(int pid, int id)
{
    enum { FIELDS_BEFORE_TIMES = 11 }; /* from the state on; see proc_pid_stat(5) */
    char text[512];
    kernel_text(text, sizeof text, "/proc/%d/task/%d/stat", pid, id);
    char *rest = strrchr(text, ')');
    bool is_runnable = rest && strncmp(rest, ") R", strlen(") R")) == 0;
    for (int i = 0; i <= FIELDS_BEFORE_TIMES; i++)
        strsep(&rest, " ");
    if (!rest)
        return (struct thread_usage){0};
    int64_t ticks = strtoll(rest, &rest, 10);
    ticks += strtoll(rest, NULL, 10);
    return (struct thread_usage){ticks * (1000000000 / sysconf(_SC_CLK_TCK)), is_runnable};
}

bool threads_may_exist(void)
{
    extern char __libc_single_threaded __attribute__((weak)); /* from glibc 2.32 on */
    return !&__libc_single_threaded || !__libc_single_threaded;
}

bool threads_can_be_fenced(void)
{
    long commands = syscall(CALL_MEMBARRIER, MEMBARRIER_CMD_QUERY, 0, 0);
    return commands > 0 && commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED;
}

void threads_fence(void)
{
    if (syscall(CALL_MEMBARRIER, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) != 0 ||
        syscall(CALL_MEMBARRIER, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0)
        die("a second thread cannot call MPI, because membarrier() fails: %s", strerror(errno));
}

bool process_accept_fences(void)
{
    return syscall(CALL_MEMBARRIER, MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED, 0, 0) == 0;
}

void processes_fence(void)
{
    syscall(CALL_MEMBARRIER, MEMBARRIER_CMD_GLOBAL_EXPEDITED, 0, 0);
}
