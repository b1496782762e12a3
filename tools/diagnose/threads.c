#include "tools/diagnose/threads.h"

#include "shm/job/diagnosis.h"
#include "shm/os/kernel_file.h"
#include "shm/os/linux.h"
#include "tools/diagnose/proc.h"

#include <dirent.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

struct subject {
    int pid, number; /* see process_number() */
    uintptr_t bell;
    bool expects_signals;
};

/* One pass over a process's threads. */
struct roll {
    int listed;
    int bystanders; /* helpers, and a first thread that has exited */
    int on_bell, idle;
    bool is_restless;  /* a thread is stopped, or a helper is awake */
    uint64_t digest;   /* of who was listed, and as what */
    uint64_t switches; /* a digest of how often each idle thread has left a CPU */
};

/* Whether it has a handler for a signal that timers, children or I/O send. Those that a user sends
 * to end the job do not count, nor do a profiler's, which need CPU time to pass. */
static bool expects_signals(int number)
{
    char text[4 * KIB];
    kernel_text(text, sizeof text, "/proc/%d/status", number);
    const char *line = strstr(text, "\nSigCgt:");
    uint64_t caught = line ? strtoull(line + strlen("\nSigCgt:"), NULL, 16) : UINT64_MAX;
    for (int signal = 1; signal <= SIGRTMAX; signal++) {
        bool is_event = signal == SIGALRM || signal == SIGUSR1 || signal == SIGUSR2 ||
                        signal == SIGCHLD || signal == SIGIO || signal == SIGURG ||
                        (signal >= SIGRTMIN && signal != STACK_SIGNAL);
        if (is_event && caught >> (signal - 1) & 1)
            return true;
    }
    return false;
}

static bool is_in_private_memory(int number, uintptr_t address)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/maps", number);
    FILE *maps = fopen(path, "re");
    if (!maps)
        return false;
    uintptr_t start;
    uintptr_t end;
    char sharing;
    bool is_private = false;
    while (fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %*3c%c%*[^\n]", &start, &end, &sharing) == 3)
        is_private |= address >= start && address < end && sharing == 'p';
    fclose(maps);
    return is_private;
}

/* Posting a semaphore is the one way in which POSIX lets a signal handler wake a thread. The C
 * libraries count a semaphore's waiters in the word after its value. */
static bool may_be_semaphore(int pid, uintptr_t word)
{
    enum { MOST_WAITERS = 1 << 16 };
    uint32_t waiters;
    return !process_read(pid, &waiters, word + sizeof waiters, sizeof waiters) ||
           (waiters > 0 && waiters < MOST_WAITERS);
}

struct futex_wait {
    uintptr_t word; /* 0 unless the thread is blocked on a futex with no time limit */
    bool is_private;
};

static struct futex_wait endless_wait_of(int number, int thread)
{
    char text[256];
    kernel_text(text, sizeof text, "/proc/%d/task/%d/syscall", number, thread);
    long call;
    uintptr_t word;
    uintptr_t operation;
    uintptr_t time_limit;
    if (sscanf(text, "%ld %" SCNxPTR " %" SCNxPTR " %*s %" SCNxPTR, &call, &word, &operation,
               &time_limit) != 4 ||
        call != SYS_futex || time_limit)
        return (struct futex_wait){0};
    int command = (int)operation & FUTEX_CMD_MASK;
    bool waits = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET;
    return (struct futex_wait){waits ? word : 0, operation & FUTEX_PRIVATE_FLAG};
}

static bool is_idle(const struct subject *subject, struct futex_wait wait)
{
    return wait.word && (wait.is_private || is_in_private_memory(subject->number, wait.word)) &&
           !(subject->expects_signals && may_be_semaphore(subject->pid, wait.word));
}

static uint64_t switches_of(int number, int thread)
{
    return (uint64_t)(kernel_number("voluntary_ctxt_switches:", "/proc/%d/task/%d/status", number,
                                    thread) +
                      kernel_number("nonvoluntary_ctxt_switches:", "/proc/%d/task/%d/status",
                                    number, thread));
}

/* A thread that is blocked on both rolls, and has not left a CPU between them, did not run. */
static void note_idleness(struct roll *roll, const struct subject *subject, int thread)
{
    struct futex_wait wait = endless_wait_of(subject->number, thread);
    if (wait.word && wait.word == subject->bell) {
        roll->on_bell++;
    } else if (is_idle(subject, wait)) {
        roll->idle++;
        roll->switches += mix64(mix64((uint64_t)thread) + switches_of(subject->number, thread));
    }
}

static void add_to_roll(struct roll *roll, const struct subject *subject, int thread)
{
    struct thread_status status = process_thread_status(subject->number, thread);
    if (!status.state)
        return;
    bool is_bystander = status.is_helper || (thread == subject->number && status.state == 'Z');
    roll->listed++;
    roll->bystanders += is_bystander;
    roll->is_restless |= thread_is_stopped(status) || (status.is_helper && status.state != 'S');
    roll->digest += mix64(mix64(status.started_at) + 2 * (uint64_t)thread + is_bystander);
    if (!is_bystander)
        note_idleness(roll, subject, thread);
}

static struct roll call_roll(const struct subject *subject)
{
    struct roll roll = {0};
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", subject->number);
    DIR *threads = opendir(path);
    if (!threads)
        return roll;
    for (const struct dirent *entry; (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            add_to_roll(&roll, subject, (int)strtol(entry->d_name, NULL, 10));
    closedir(threads);
    return roll;
}

static bool shows_all_idle(const struct roll *roll)
{
    return roll->on_bell == 1 && roll->bystanders + roll->idle + 1 == roll->listed;
}

/* A listing is no snapshot: it can miss every member of a relay of threads. The kernel's count is
 * one. Threads that are on both rolls were alive when it was taken, so if they are as many, there
 * was no other. test/models/threads.pml checks this. */
struct census threads_census(int pid, uintptr_t bell)
{
    int number = process_number(pid);
    struct subject subject = {pid, number, bell, expects_signals(number)};
    struct roll before = call_roll(&subject);
    int count = process_thread_status(number, number).thread_count;
    struct roll after = call_roll(&subject);
    if (before.digest != after.digest || after.listed != count || before.is_restless ||
        after.is_restless)
        return (struct census){0};
    bool stayed_idle =
        shows_all_idle(&before) && shows_all_idle(&after) && before.switches == after.switches;
    return (struct census){count - after.bystanders, stayed_idle};
}
