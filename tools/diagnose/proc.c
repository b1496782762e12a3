#include "tools/diagnose/proc.h"

#include "shm/os/kernel_file.h"
#include "shm/os/linux.h"
#include "shm/os/thread.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Among a task's flags, this marks the threads that the kernel starts for io_uring. */
enum { TASK_IS_IO_WORKER = 0x10 };

int process_number(int pid)
{
    int process = pid > 0 ? (int)syscall(CALL_PIDFD_OPEN, pid, 0) : -1;
    /* Old kernels and strict sandboxes lack the call. */
    if (process < 0)
        return pid > 0 && errno != ESRCH ? pid : 0;
    int64_t number = kernel_number("Pid:", "/proc/self/fdinfo/%d", process);
    close(process);
    return (int)max64(0, number);
}

size_t process_environment(int pid, char *text, size_t capacity)
{
    return kernel_text(text, capacity, "/proc/%d/environ", process_number(pid));
}

struct thread_status process_thread_status(int process, int thread)
{
    char text[512];
    kernel_text(text, sizeof text, "/proc/%d/task/%d/stat", process, thread);
    const char *name = strchr(text, '(');
    const char *name_end = strrchr(text, ')');
    struct thread_status status;
    unsigned flags;
    /* These are fields 3, 4, 9, 20 and 22 of proc(5). */
    if (!name || !name_end ||
        sscanf(name_end,
               ") %c %d %*s %*s %*s %*s %u %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %d %*s %" SCNu64,
               &status.state, &status.parent, &flags, &status.thread_count,
               &status.started_at) != 5)
        return (struct thread_status){0};
    status.is_helper = flags & TASK_IS_IO_WORKER ||
                       strncmp(name + 1, HELPER_THREAD_PREFIX, strlen(HELPER_THREAD_PREFIX)) == 0;
    return status;
}

int process_parent(int pid)
{
    int process = process_number(pid);
    int parent = process_thread_status(process, process).parent;
    return process_number(parent) == parent ? parent : 0;
}

bool process_is_stopped(int pid)
{
    int process = process_number(pid);
    return thread_is_stopped(process_thread_status(process, process));
}
