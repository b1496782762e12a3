/* What the kernel says about a rank's threads. */
#pragma once

#include "shm/base/base.h"

/* Both held at one instant during the call. The library's and the kernel's own threads are left
 * out, and were asleep. */
struct census {
    /* 0 if that cannot be said: a thread is stopped, a helper is awake, or threads come and go. */
    int thread_count;
    /* One thread slept on the bell. Each other was blocked with no time limit, in a way that only a
     * thread of the same process can end. */
    bool others_are_idle;
};

/* `bell` is the address of the process's bell in its own memory. */
struct census threads_census(int pid, uintptr_t bell);
