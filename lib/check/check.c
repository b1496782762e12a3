#include "lib/check/check.h"

#include "lib/check/abandoned.h"
#include "lib/check/collectives.h"
#include "lib/check/fit.h"
#include "lib/check/handles.h"
#include "lib/check/lent.h"
#include "lib/check/messages.h"
#include "lib/check/races.h"
#include "lib/check/rma_buffers.h"
#include "lib/check/windows.h"
#include "shm/settings/settings.h"

#include <stdlib.h>

/* Calls from callbacks that nest deeper than this are not looked at. */
enum { MAX_NESTING = 3 };

static THREAD_LOCAL struct visit visits[MAX_NESTING];

static struct visit *visit_for(const struct call *call)
{
    int depth = 0;
    for (const struct call *outer = call->outer; outer; outer = outer->outer)
        depth++;
    return depth < MAX_NESTING ? &visits[depth] : NULL;
}

static void enter(struct call *call, int *outcome)
{
    (void)outcome;
    struct visit *visit = visit_for(call);
    if (!visit || calls_are(CALLS_NOT_READY))
        return;
    *visit = (struct visit){.call = call, .site = site_of(call)};
    if (call_is(call, "Wait* Test* Request_*"))
        visit->requests = request_array_copy(call_requests(call));
    const void *message = call_is(call, "Mrecv Imrecv") ? call_pointer(call, "message") : NULL;
    visit->has_no_message = message && handle_at(message) == HANDLE_BITS(MPI_MESSAGE_NO_PROC);
    fit_enter(visit);
    collectives_enter(visit);
    rma_buffers_enter(visit);
    handles_enter(visit);
    lent_enter(visit);
}

static void leave(struct call *call, int *outcome)
{
    struct visit *visit = visit_for(call);
    if (!visit)
        return;
    if (visit->call != call)
        *visit = (struct visit){.call = call, .site = site_of(call)};
    if (!calls_are(CALLS_NOT_READY)) {
        if (*outcome == MPI_SUCCESS) {
            collectives_leave(visit);
            windows_leave(visit);
            rma_buffers_leave(visit);
            lent_leave(visit);
            abandoned_leave(visit);
        }
        handles_leave(visit, *outcome == MPI_SUCCESS);
        races_leave(visit);
    }
    free(visit->requests.handles);
    *visit = (struct visit){0};
}

void check_start(void)
{
    if (!setting_number(SETTING_CHECK))
        return;
    job_diagnosis()->checking = true;
    sites_follow_scripts();
    OBSERVE(call_starting, enter);
    OBSERVE(call_ending, leave);
    calls_set(CALLS_STRICT, true);
    messages_start();
    handles_start();
    abandoned_start();
    collectives_start();
}
