/* What the rest of the library tells the deadlock detector and mpips. Everything else that
 * lib/check knows comes from the arguments of calls, through call_observe(). */
#pragma once

#include <stdbool.h>

struct comm;

/* Call with 1 while something other than a rank of this mpiexec may end a wait, such as a port, a
 * process of another job or a file operation in flight, and with -1 afterwards. The process does
 * not count as stuck while the sum is above zero. Any thread may call it, with no lock. */
void watch_outside_help(int change);

/* For the user's own communicators. Call the first once the context, rank and size are set. */
void watch_comm_created(const struct comm *comm);
void watch_comm_renamed(const struct comm *comm);
void watch_comm_freed(const struct comm *comm);

/* Says whom a wait is for, when no message shows it. */
struct awaited {
    const struct comm *comm;
    /* Whether the wait is for this rank of `comm`. Called only for a report. */
    bool (*includes)(const struct awaited *awaited, int rank);
    const char *deed; /* that those ranks have yet to do, such as "release the lock" */
};

/* Call before this thread's PROGRESS_UNTIL, and with NULL after it. */
void watch_await(const struct awaited *awaited);
