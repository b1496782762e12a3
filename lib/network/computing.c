#include "lib/network/computing.h"

#include "lib/network/cluster.h"
#include "lib/network/messages.h"
#include "lib/network/timeline.h"
#include "shm/os/thread.h"

#include <time.h>

/* Reading a thread's CPU time is a system call, which would itself look like computing. For this
 * long after one, the thread is taken to have kept its CPU. */
enum { UNBROKEN_NANOSECONDS = 10 * 1000 };

static THREAD_LOCAL struct {
    int64_t cpu_time, real_time; /* read together */
    int64_t counted;             /* the CPU time up to which the clock has moved */
    int id;
    bool is_in_mpi;
} thread;

static int64_t cpu_time(void)
{
    if (!network_model.counts_computing)
        return 0;
    int64_t since = clock_nanoseconds() - thread.real_time;
    if (since < UNBROKEN_NANOSECONDS)
        return thread.cpu_time + since;
    thread.cpu_time = nanoseconds_of_clock(CLOCK_THREAD_CPUTIME_ID);
    thread.real_time = clock_nanoseconds();
    return thread.cpu_time;
}

int64_t computing_worth(int64_t used)
{
    return network_model.counts_computing ? (int64_t)((double)used / network_model.cpu_speed) : 0;
}

static int64_t count_computing(void)
{
    int64_t used = thread.is_in_mpi ? 0 : max64(cpu_time() - thread.counted, 0);
    thread.counted += used;
    timeline_add(computing_worth(used));
    return used;
}

static void withdraw_absence(void)
{
    struct absence *absence = &cluster_self()->absence;
    uint32_t count = absence->count;
    if (count % 2 == 1)
        absence->count = count + 1;
}

int64_t computing_stop(void)
{
    int64_t used = count_computing();
    thread.is_in_mpi = true;
    withdraw_absence();
    return used;
}

void computing_skip(void)
{
    thread.is_in_mpi = true;
}

void computing_start(void)
{
    struct absence *absence = &cluster_self()->absence;
    if (!thread.id)
        thread.id = thread_id();
    withdraw_absence();
    absence->thread = thread.id;
    absence->clock = timeline_goal();
    absence->has_open_transfers = messages_are_open();
    absence->cpu_time = cpu_time();
    absence->count++;
    thread.is_in_mpi = false;
    thread.counted = cpu_time();
}

int64_t computing_read_clock(void)
{
    count_computing();
    return timeline_goal();
}
