#include "lib/network/network.h"

#include "lib/inspect/own.h"
#include "lib/network/calls.h"
#include "lib/network/computing.h"
#include "lib/network/first_request.h"
#include "lib/network/messages.h"
#include "lib/network/simulator.h"
#include "lib/network/stragglers.h"
#include "lib/network/timeline.h"
#include "lib/network/windows.h"
#include "lib/steer/steer.h"

/* All in nanoseconds. */
enum {
    /* A loop that only polls gets slower by 1 ns in each round, so that long waits end soon. */
    QUICKEST_POLL = 100,
    SLOWEST_POLL = 10 * 1000,
    /* Such a loop computes less than this plus its delay, whose waits leave the caches cold. */
    LONGEST_IDLE_GAP = 300,
    /* Between two readings of MPI_Wtime, so that a loop on it ends even with computing off. */
    CLOCK_TICK = 50,
};

static int64_t vain_polls;

static void stop_computing(struct call *call, int *outcome)
{
    (void)outcome;
    if (!call->outer && computing_stop() > LONGEST_IDLE_GAP + min64(vain_polls, SLOWEST_POLL))
        vain_polls /= 2;
    int traits = call_traits(call);
    if (traits & CALL_IS_BLIND)
        timeline_catch_up_loosely(messages_are_open());
    else if (!(traits & CALL_IS_LOCAL))
        timeline_catch_up();
}

static void prepare_call(struct call *call, int *outcome)
{
    (void)outcome;
    int traits = call_traits(call);
    if (traits & CALL_IS_ON_WINDOW)
        windows_before(call);
    if (traits & CALL_TAKES_ANY)
        first_request_show(call);
    if (traits & CALL_MOVES_SHARED_POINTER)
        timeline_take_turn();
}

static void account_for_call(struct call *call, int *outcome)
{
    int traits = call_traits(call);
    if (traits & CALL_IS_LOCAL || *outcome != MPI_SUCCESS)
        return;
    if (traits & CALL_IS_ON_WINDOW)
        windows_after(call);
    if (traits & CALL_POLLS && (traits & CALL_IS_ON_WINDOW || call_has_polled_in_vain(call)))
        timeline_add(min64(QUICKEST_POLL + vain_polls++, SLOWEST_POLL));
    else
        vain_polls = 0;
}

static void resume_computing(struct call *call, int *outcome)
{
    (void)outcome;
    if (!calls_are(CALLS_NOT_READY))
        timeline_resume();
    if (call->outer)
        return;
    /* Another thread that waits must block the rank again. */
    if (!list_is_empty(&lock_waiters))
        doorbell_wake(&runtime.process->bell);
    computing_start();
}

static int64_t read_clock(bool is_for_program)
{
    static int64_t previous = -1;
    lock_acquire();
    if (computing_read_clock() == previous && is_for_program)
        timeline_add(CLOCK_TICK);
    int64_t time = timeline_goal();
    previous = is_for_program ? time : previous;
    own_diagnosis()->virtual_time = time;
    lock_release();
    return time;
}

/* A rank that expects news only naps, so that it watches the stragglers and is in no deadlock. */
static void keep_vigil(uint32_t armed, int thread_count)
{
    (void)armed;
    (void)thread_count;
    bool may_have_missed_ring = atomic_exchange(&cluster_self()->unrung_allowance, 0) > 0;
    if (expected_news > 0)
        stragglers_look();
    if (expected_news > 0 || may_have_missed_ring)
        doorbell_wake(&runtime.process->bell);
}

static void note_finalize(void)
{
    int64_t latest = cluster->last_finalize;
    while (latest < timeline_now() &&
           !atomic_compare_exchange_weak(&cluster->last_finalize, &latest, timeline_now()))
        continue;
}

static void end_with_last_rank(void)
{
    messages_await_all();
    timeline_idle_until(cluster->last_finalize);
}

static void leave_cluster(void)
{
    simulator_lock();
    simulator_excuse(runtime.rank);
    simulator_unlock();
}

void network_start_first(void)
{
    if (!setting_has_network())
        return;
    const char *mistake = network_model_parse(&network_model, setting_text(SETTING_NETWORK));
    if (mistake)
        die("%s: %s", settings[SETTING_NETWORK].name, mistake);
    simulator_start();
    computing_skip();
    job_diagnosis()->has_virtual_time = true;
    OBSERVE(call_starting, stop_computing);
    OBSERVE(call_ending, account_for_call);
    OBSERVE(clock_reading, read_clock);
    OBSERVE(sleep_starting, keep_vigil);
    OBSERVE(world_ended, end_with_last_rank);
    OBSERVE(library_stopping, leave_cluster);
}

void network_start_last(void)
{
    if (!setting_has_network())
        return;
    if (steer_has_policy())
        die("--network decides which messages match, so nothing else can\n"
            "  Leave out --network, or else --shuffle and --explore.");
    messages_listen();
    windows_listen();
    first_request_listen();
    OBSERVE(call_starting, prepare_call);
    OBSERVE(call_ending, resume_computing);
    OBSERVE(wait_stalled, timeline_advance);
    OBSERVE(world_ending, note_finalize);
}
