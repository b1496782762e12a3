#include "lib/explore/explore.h"

#include "lib/explore/choice.h"
#include "lib/explore/messages.h"
#include "lib/explore/requests.h"
#include "lib/explore/turns.h"
#include "lib/explore/withholding.h"
#include "lib/inspect/sides.h"
#include "lib/steer/steer.h"

/* A loop that gets the same thing again and again is waiting for it to change. */
static void note_access(const struct call *call)
{
    static uint64_t previous_get;
    uint64_t access = mix64((uint64_t)call_number(call, "target_disp")) +
                      (uint64_t)call_number(call, "target_rank");
    bool is_get = call_is(call, "Get Rget");
    if (!is_get || access != previous_get)
        log_act((uint64_t)call_number(call, "target_rank"));
    previous_get = is_get ? access : 0;
}

static void enter(struct call *call, int *outcome)
{
    if (calls_are(CALLS_NOT_READY) || *outcome != MPI_SUCCESS)
        return;
    stay_begin(call);
    const struct comm *comm = call_comm(call);
    if (comm && comm_spans_jobs(comm))
        log_doubt(DOUBT_OTHER_JOBS);
    if (collective_form_of(call))
        log_act((uint64_t)procedure_name_length(call->procedure));
    withholding_enter(call);
    if (call_is(call, "Probe Iprobe Mprobe Improbe"))
        messages_enter_probe(call);
    else if (call_is(call, "Waitany Waitsome Test Testall Testany Testsome Request_get_status*"))
        requests_enter(call);
    else if (call_is(call,
                     "Win_lock* Fetch_and_op Compare_and_swap Get_accumulate Rget_accumulate"))
        turns_enter(call);
    else if (call_is(call, "Win_sync Win_flush* Win_test Parrived Cancel"))
        choice_yield();
    else if (call_is(call, "Put Rput Get Rget Accumulate Raccumulate"))
        note_access(call);
}

static void leave(struct call *call, int *outcome)
{
    if (!current_stay || current_stay->call != call)
        return;
    bool has_succeeded = *outcome == MPI_SUCCESS;
    if (has_succeeded)
        requests_leave(call);
    withholding_leave(call, has_succeeded);
    stay_end(has_succeeded);
}

void explore_start(void)
{
    static const struct steering policy = {choices_bid, choices_make_one};
    if (!job_diagnosis()->exploration)
        return;
    exploration = segment_at(&runtime.segment, job_diagnosis()->exploration);
    own_causes = allocate_zeroed(1, causes_bytes());
    sites_follow_scripts();
    steer_start(&policy);
    OBSERVE(call_starting, enter);
    OBSERVE(call_ending, leave);
    messages_start_exploring();
    withholding_start();
}
