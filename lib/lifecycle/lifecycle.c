#include "lib/lifecycle/lifecycle.h"

#include "lib/check/check.h"
#include "lib/collective/selection.h"
#include "lib/construct/life.h"
#include "lib/datatype/op.h"
#include "lib/dynamic/names.h"
#include "lib/dynamic/port.h"
#include "lib/dynamic/server.h"
#include "lib/dynamic/spawn.h"
#include "lib/errors/errhandler.h"
#include "lib/explore/explore.h"
#include "lib/inspect/finding.h"
#include "lib/lifecycle/attach.h"
#include "lib/lifecycle/environment.h"
#include "lib/lifecycle/forked.h"
#include "lib/lifecycle/wtime.h"
#include "lib/monitor/monitor.h"
#include "lib/network/network.h"
#include "lib/object/observer.h"
#include "lib/p2p/guest.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/receive.h"
#include "lib/p2p/send_buffer.h"
#include "lib/process/agreement.h"
#include "lib/race/race.h"
#include "lib/rma/mailbox.h"
#include "lib/shuffle/shuffle.h"
#include "lib/trace/trace.h"
#include "shm/copy.h"
#include "shm/fork_copy.h"
#include "shm/memcheck.h"

#include <pthread.h>
#include <stdlib.h>

static int references;

/* A rank writes to a pipe, where the C library would hold back lines that a crash then loses. */
static void keep_lines_flowing(void)
{
    if (!getenv(JOB_VARIABLE))
        return;
    setvbuf(stdout, NULL, _IOLBF, 0);
    fflush(stdout);
}

/* What must work before MPI_Init. */
__attribute__((constructor)) static void load(void)
{
    keep_lines_flowing();
    memcheck_detect();
    copy_show_to_checkers();
    /* A fork takes their locks in the reverse order, and the library's must come first. */
    fork_copy_watch_forks();
    lock_prepare();
    handles_prepare();
    errhandlers_predefine();
    info_env_predefine();
    datatypes_predefine();
    ops_predefine();
    groups_predefine();
    messages_predefine();
    findings_start();
}

static void stop_being_a_rank(void)
{
    runtime.is_forked = true;
    forked_restrict_calls();
    server_close(&segment_server);
    names_leave_to_parent();
    ports_leave_to_parent();
}

static void configure_waiting(void)
{
    enum cpu_supply shortage = runtime.job->is_rationed ? CPUS_RATIONED : CPUS_TOO_FEW;
    wait_configure(runtime.job->turns,
                   runtime.size > runtime.job->cpu_count ? shortage : CPUS_ENOUGH,
                   1000 * setting_number(SETTING_SPIN_MICROSECONDS));
    doorbell_leave_fences_to_sleepers();
}

/* A trace comes first, so that it shows a call that another observer holds up. */
static void start_observers(void)
{
    findings_start_collector();
    network_start_first();
    trace_start();
    race_start();
    check_start();
    explore_start();
    shuffle_start();
    network_start_last();
    if (IS_OBSERVED(clock_reading))
        wtime_forget_origin();
    calls_set(CALLS_OBSERVED, IS_OBSERVED(call_starting));
    sleep_records_start();
    polling_records_start();
    activity_start();
    roster_start();
    crash_handlers_install();
}

/* Happens once, however often MPI starts and stops. */
static int join_job(void)
{
    int error = runtime_attach();
    if (error)
        return error;
    configure_waiting();
    agree_on_settings();
    peers_init();
    start_observers();
    selection_read_policy();
    if (pthread_atfork(NULL, NULL, stop_being_a_rank) != 0)
        die("out of memory");
    return MPI_SUCCESS;
}

/* An abort stands, since it may come from a forked child while the rank runs on. */
static void publish_state(enum process_state state)
{
    int32_t old = atomic_load(&runtime.process->state);
    if (old != PROCESS_ABORTED)
        atomic_compare_exchange_strong(&runtime.process->state, &old, state);
}

int lifecycle_acquire(int thread_level)
{
    int error = runtime.job ? MPI_SUCCESS : join_job();
    if (error)
        return error;
    /* The world and each session keep only their own calls apart, whatever their levels. */
    if (thread_level == MPI_THREAD_MULTIPLE || references > 0)
        calls_set(CALLS_THREADED, true);
    references++;
    publish_state(PROCESS_RUNNING);
    calls_set(CALLS_NOT_READY, false);
    return MPI_SUCCESS;
}

int lifecycle_start_world(int thread_level)
{
    comm_create_predefined();
    runtime.world_stage = WORLD_RUNNING;
    int error = spawn_connect_to_parents();
    info_env_fill(thread_level);
    ANNOUNCE(world_started);
    return error;
}

static bool all_are_finalizing(void *subject)
{
    struct job *job = subject;
    /* Pairs with the additions in job_note_finalizing(), so all that ranks sent before shows. */
    return atomic_load(&job->finalizing_count) == job->size;
}

/* Waiting here also pushes out buffered sends and those whose requests were freed. */
static void wait_for_all_ranks(void)
{
    struct job *job = runtime.job;
    job_note_finalizing(job, job->size, runtime.rank);
    progress_until(all_are_finalizing, job, (struct wait_options){0});
    while (progress_poll())
        continue;
}

int lifecycle_end_world(void)
{
    /* The standard has MPI_COMM_SELF's delete callbacks run first, while all of MPI still works. */
    int error = comm_free_predefined();
    ANNOUNCE(world_ending);
    wait_for_all_ranks();
    comm_free_predefined_caches();
    guests_finish_sends();
    ANNOUNCE(world_ended);
    runtime.world_stage = WORLD_FINALIZED;
    return error;
}

void lifecycle_release(void)
{
    if (--references > 0)
        return;
    server_stop(&segment_server);
    names_withdraw_all();
    send_buffer_detach_from_process();
    guests_leave_all();
    mailbox_stop_serving();
    ANNOUNCE(library_stopping);
    calls_set(CALLS_NOT_READY, true);
    publish_state(PROCESS_FINALIZED);
}
