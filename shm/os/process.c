#include "shm/os/process.h"

#include "shm/os/kernel_file.h"
#include "shm/os/thread.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* Among a task's flags, this marks the threads that the kernel starts for io_uring. */
enum { TASK_IS_IO_WORKER = 0x10 };

struct thread_status {
    char state; /* as ps shows it, or 0 if the thread is gone */
    bool is_helper;
    int parent, thread_count; /* of its process */
    uint64_t started_at;
};

/* One pass over a process's threads. */
struct roll {
    int listed;
    int bystanders;   /* helpers, and a first thread that has exited */
    bool is_restless; /* a thread is stopped, or a helper is awake */
    uint64_t digest;  /* of who was listed, and as what */
};

int process_number(int pid)
{
    int process = pid > 0 ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
    /* Old kernels and strict sandboxes lack the call. */
    if (process < 0)
        return pid > 0 && errno != ESRCH ? pid : 0;
    int64_t number = kernel_number("Pid:", "/proc/self/fdinfo/%d", process);
    close(process);
    return (int)max64(0, number);
}

/* Opening a stranger's pipe or device would disturb it. */
int process_open_file(int number, int fd)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", number, fd);
    struct stat file;
    errno = ESRCH;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_nlink > 0)
        return -1;
    return open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

bool process_read(int pid, void *copy, uintptr_t address, size_t bytes)
{
    struct iovec here = {copy, bytes};
    struct iovec there = {(void *)address, bytes};
    return process_vm_readv(pid, &here, 1, &there, 1, 0) == (ssize_t)bytes;
}

size_t process_environment(int pid, char *text, size_t capacity)
{
    return kernel_text(text, capacity, "/proc/%d/environ", process_number(pid));
}

static struct thread_status read_status(int process, int thread)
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
    int parent = read_status(process, process).parent;
    return process_number(parent) == parent ? parent : 0;
}

static bool is_stopped(char state)
{
    return state == 'T' || state == 't';
}

bool process_is_stopped(int pid)
{
    int process = process_number(pid);
    return is_stopped(read_status(process, process).state);
}

static void add_to_roll(struct roll *roll, int process, int thread)
{
    struct thread_status status = read_status(process, thread);
    if (!status.state)
        return;
    bool is_bystander = status.is_helper || (thread == process && status.state == 'Z');
    roll->listed++;
    roll->bystanders += is_bystander;
    roll->is_restless |= is_stopped(status.state) || (status.is_helper && status.state != 'S');
    roll->digest += mix64(mix64(status.started_at) + 2 * (uint64_t)thread + is_bystander);
}

static struct roll call_roll(int process)
{
    struct roll roll = {0};
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    DIR *threads = opendir(path);
    if (!threads)
        return roll;
    for (const struct dirent *entry; (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            add_to_roll(&roll, process, (int)strtol(entry->d_name, NULL, 10));
    closedir(threads);
    return roll;
}

/* A listing is no snapshot: it can miss every member of a relay of threads. The kernel's count is
 * one. Threads that are on both rolls were alive when it was taken, so if they are as many, there
 * was no other. test/models/threads.pml checks this. */
int process_count_program_threads(int pid)
{
    int process = process_number(pid);
    struct roll before = call_roll(process);
    int count = read_status(process, process).thread_count;
    struct roll after = call_roll(process);
    bool is_complete = before.digest == after.digest && after.listed == count;
    return is_complete && !before.is_restless && !after.is_restless ? count - after.bystanders : 0;
}
