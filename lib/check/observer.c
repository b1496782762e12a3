/* Turns on --check, --shuffle and --trace, and passes each call to them. */
#include "lib/check/observer.h"
#include "lib/check/collectives.h"
#include "lib/check/handles.h"
#include "lib/check/messages.h"
#include "lib/check/own.h"
#include "lib/check/races.h"
#include "lib/check/shuffle.h"
#include "lib/check/trace.h"
#include "lib/check/windows.h"
#include "shm/settings/settings.h"

#include <stdlib.h>
#include <string.h>

/* Calls from callbacks that nest deeper than this are not looked at. */
enum { MAX_NESTING = 3 };

struct debugging debugging;

static THREAD_LOCAL struct visit visits[MAX_NESTING];

static struct visit *visit_for(const struct call *call)
{
    int depth = 0;
    for (const struct call *outer = call->outer; outer; outer = outer->outer)
        depth++;
    return depth < MAX_NESTING ? &visits[depth] : NULL;
}

static void copy_requests(struct visit *visit)
{
    struct request_array passed = call_requests(visit->call);
    size_t bytes = (size_t)passed.count * sizeof *passed.handles;
    if (bytes > 0)
        visit->requests =
            (struct request_array){memcpy(allocate(bytes), passed.handles, bytes), passed.count};
}

static void begin_visit(struct visit *visit, struct call *call)
{
    *visit = (struct visit){.call = call, .site = site_of(call)};
    if (debugging.traces && !call->outer)
        trace_enter(visit);
    if (calls_are(CALLS_NOT_READY))
        return;
    if ((debugging.checks || debugging.shuffles) && call_is(call, "Wait* Test* Request_*"))
        copy_requests(visit);
    if (debugging.checks) {
        collectives_enter(visit);
        windows_enter(visit);
        handles_enter(visit);
    }
    if (debugging.shuffles)
        shuffle_enter(visit);
}

static int enter(struct call *call)
{
    struct visit *visit = visit_for(call);
    if (visit)
        begin_visit(visit, call);
    return MPI_SUCCESS;
}

static int leave(struct call *call, int outcome)
{
    struct visit *visit = visit_for(call);
    if (!visit)
        return outcome;
    if (visit->call != call)
        *visit = (struct visit){.call = call, .site = site_of(call)};
    if (debugging.shuffles && !calls_are(CALLS_NOT_READY))
        shuffle_leave(visit);
    if (debugging.checks && !calls_are(CALLS_NOT_READY)) {
        if (outcome == MPI_SUCCESS) {
            collectives_leave(visit);
            windows_leave(visit);
        }
        handles_leave(visit, outcome == MPI_SUCCESS);
        races_leave(visit);
    }
    if (debugging.traces)
        trace_leave(visit, outcome == MPI_SUCCESS);
    free(visit->requests.handles);
    *visit = (struct visit){0};
    return outcome;
}

void observers_start(void)
{
    static const struct call_observer observer = {enter, leave};
    debugging.checks = setting_number(SETTING_CHECK);
    debugging.shuffles = setting_number(SETTING_SHUFFLE) >= 0;
    debugging.traces = job_diagnosis()->wants_trace;
    if (!setting_number(SETTING_DEADLOCK))
        job_diagnosis()->allows_deadlock = true;
    if (!debugging.checks && !debugging.shuffles && !debugging.traces)
        return;

    call_observe(&observer);
    messages_start();
    if (debugging.checks)
        job_diagnosis()->checking = true;
    if (debugging.shuffles)
        shuffle_start((uint64_t)setting_number(SETTING_SHUFFLE));
    if (debugging.traces)
        trace_start();
}

void observers_note_finalizing(void)
{
    if (!debugging.checks)
        return;
    handles_check_requests();
    collectives_check_finalize();
}

void observers_note_finalized(void)
{
    if (!debugging.checks)
        return;
    handles_check_messages();
    collectives_check_no_round_is_left();
}

void observers_stop(void)
{
    if (debugging.checks)
        handles_check_leftovers();
}
