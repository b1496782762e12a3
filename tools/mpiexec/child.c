#include "tools/mpiexec/child.h"

#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static struct rlimit original_file_limit;

/* Written by the child, which shares our memory until it executes the program. */
static volatile int child_error;

void child_raise_file_limit(void)
{
    getrlimit(RLIMIT_NOFILE, &original_file_limit);
    rlim_t hard = original_file_limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){hard, hard});
}

/* Runs on our stack and in our memory, so it makes nothing but system calls. */
static _Noreturn __attribute__((noinline)) void execute(const struct invocation *invocation,
                                                        const struct child_setup *setup)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Under Yama, this lets the launcher's other descendants copy messages from this one. */
    prctl(PR_SET_PTRACER, getppid());
    for (int fd = 0; fd < 3; fd++)
        if (setup->standard_fds[fd] != fd)
            dup2(setup->standard_fds[fd], fd);
    fcntl(setup->segment_fd, F_SETFD, 0);
    setrlimit(RLIMIT_NOFILE, &original_file_limit);
    if (setup->cpus)
        sched_setaffinity(0, sizeof *setup->cpus, setup->cpus);
    if (setup->is_held)
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* which Yama needs, for an IDE to attach */
    if (setup->is_debugger)
        signal(SIGINT, SIG_DFL);
    sigprocmask(SIG_SETMASK, supervisor_original_mask(), NULL);
    if (!invocation->directory || chdir(invocation->directory) == 0)
        execve(invocation->path, invocation->arguments.items, invocation->environment.items);
    child_error = errno;
    _exit(EXIT_CANNOT_EXECUTE);
}

static void refuse_execution(const char *name, int error)
{
    if (error == ENOENT)
        refusal_set(EXIT_NOT_FOUND,
                    "cannot run %s: its interpreter is missing. If it is a script, check its "
                    "first line, and that its lines do not end in CRLF.",
                    name);
    else
        refusal_set(EXIT_CANNOT_EXECUTE, "cannot run %s: %s", name, strerror(error));
}

pid_t child_start(const struct invocation *invocation, const struct child_setup *setup)
{
    child_error = 0;
    /* posix_spawn() can set neither limits, nor CPUs, nor the signal for a parent's death. */
    pid_t pid = vfork();
    if (pid == 0)
        execute(invocation, setup); // NOLINT(clang-analyzer-unix.Vfork)
    if (pid < 0) {
        refusal_set(EXIT_FAILURE, "cannot start another process: %s. Check `ulimit -u`.",
                    strerror(errno));
    } else if (child_error) {
        refuse_execution(invocation->arguments.items[0], child_error);
        waitpid(pid, NULL, 0);
        return -1;
    }
    return pid;
}
