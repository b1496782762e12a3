#include "tools/diagnose/proc.h"

#include "shm/base/base.h"
#include "shm/os/thread.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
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

static void read_start_of(const char *path, char *text, size_t capacity)
{
    FILE *file = fopen(path, "re");
    text[file ? fread(text, 1, capacity - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

int proc_number(int pid)
{
    int process = pid > 0 ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
    /* Old kernels and strict sandboxes lack the call. */
    if (process < 0)
        return pid > 0 && errno != ESRCH ? pid : 0;
    char path[64];
    char text[256];
    snprintf(path, sizeof path, "/proc/self/fdinfo/%d", process);
    read_start_of(path, text, sizeof text);
    close(process);
    const char *field = strstr(text, "\nPid:");
    return field ? (int)max64(0, strtol(field + strlen("\nPid:"), NULL, 10)) : 0;
}

static struct thread_status read_status(int process, int thread)
{
    char path[64];
    char text[512];
    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", process, thread);
    read_start_of(path, text, sizeof text);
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

int proc_parent(int pid)
{
    int process = proc_number(pid);
    int parent = read_status(process, process).parent;
    return proc_number(parent) == parent ? parent : 0;
}

static bool is_stopped(char state)
{
    return state == 'T' || state == 't';
}

bool proc_is_stopped(int pid)
{
    int process = proc_number(pid);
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
int proc_count_program_threads(int pid)
{
    int process = proc_number(pid);
    struct roll before = call_roll(process);
    int count = read_status(process, process).thread_count;
    struct roll after = call_roll(process);
    bool is_complete = before.digest == after.digest && after.listed == count;
    return is_complete && !before.is_restless && !after.is_restless ? count - after.bystanders : 0;
}
