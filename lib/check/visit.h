/* The debugging options see each call on its way in and out. This is what they keep meanwhile. */
#pragma once

#include "lib/check/arguments.h"
#include "shm/trace_log.h"

/* For call_is(): what a program calls in a loop in order to wait. */
#define POLLING_CALLS                                                                              \
    "Test Testall Testany Testsome Iprobe Improbe Request_get_status* Parrived Win_test Win_sync"

struct visit {
    struct call *call;
    struct trace_site *site;
    struct request_array requests; /* in a call that completes some: a copy of them, as passed */
    struct round *round;           /* of a nonblocking collective */
    uint32_t freed_window;         /* the handle that MPI_Win_free was passed */
    bool hides_requests;
};

extern struct debugging {
    bool checks, shuffles, traces;
} debugging;

/* The one record of the place that made the call. It lives for good, in the segment. */
struct trace_site *site_of(const struct call *call);

/* The first of all those records. */
shm_offset sites_first(void);

/* A copy of a constant string that other processes can read. */
shm_offset share_name(const char *name);
