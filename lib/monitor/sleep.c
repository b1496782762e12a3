/* A rank's side of deadlock detection, which shm/job/diagnosis.h describes. */
#include "lib/inspect/finding.h"
#include "lib/monitor/monitor.h"
#include "lib/monitor/needs.h"
#include "lib/monitor/tickets.h"
#include "lib/object/observer.h"
#include "lib/steer/steer.h"
#include "shm/os/self.h"
#include "shm/os/thread.h"
#include "shm/settings/settings.h"

static void count_outside_help(int change)
{
    atomic_fetch_add(&own_diagnosis()->outside_help, change);
}

static uint64_t bell_part(uint32_t word)
{
    return word & ~(uint32_t)DOORBELL_WANTS_ROOM;
}

/* With no mpiexec to notice, a world of one has to. */
static void end_if_alone(const struct rank_diagnosis *own)
{
    if (runtime.job->launcher_id || own->threaded || own->outside_help || own->bid ||
        !diagnosis_stillness(own_view()) || !setting_number(SETTING_DEADLOCK))
        return;
    finding_report_once("deadlock", current_call,
                        "deadlock: the only rank waits for itself\n"
                        "  If the program needs several ranks, start it with mpiexec -n.");
    runtime_abort(1);
}

/* Whether any code but MPI's own names MPI_Session_init, in C or Fortran. */
static bool program_may_start_sessions(void)
{
    static uint64_t searched_version;
    static bool was_found;
    uint64_t version = modules_version();
    if (version != searched_version)
        was_found = modules_mention("MPI_Session_init", "libmpi") ||
                    modules_mention("mpi_session_init", "libmpi");
    searched_version = version;
    return was_found;
}

/* Whatever the world's thread level, another thread may start a session of its own. */
static bool other_threads_may_communicate(void)
{
    return calls_are(CALLS_THREADED) || (threads_may_exist() && program_may_start_sessions());
}

/* After a signal, the same sleep is recorded again. */
static bool owes_tickets(struct rank_diagnosis *own, uint32_t armed)
{
    static uint64_t owing_sleep = UINT64_MAX;
    if (own->owes_tickets && atomic_exchange(&own->owes_tickets, false))
        owing_sleep = bell_part(armed);
    return owing_sleep == bell_part(armed);
}

static void record_needs(struct rank_diagnosis *own, uint32_t armed, const struct call *call)
{
    own->needs = call ? needs_of(call) : (struct needs){0};
    own->has_tickets = owes_tickets(own, armed);
    if (own->has_tickets)
        own->tickets = call ? tickets_of(call) : (struct tickets){0};
}

static void sleep_begin(uint32_t armed, int thread_count)
{
    struct rank_diagnosis *own = own_diagnosis();
    if (bell_part(atomic_load(&runtime.process->bell.word)) != bell_part(armed))
        return;
    own->threaded = other_threads_may_communicate();
    record_needs(own, armed, thread_count == 1 ? current_call : NULL);
    steer_publish_bid();
    atomic_store(&own->sleep, bell_part(armed) << 32 | (uint32_t)thread_count);
    steer_end_round_if_last();
    end_if_alone(own);
}

static void sleep_end(void)
{
    atomic_store(&own_diagnosis()->sleep, 0);
    steer_choose_if_called();
}

void sleep_records_start(void)
{
    if (!setting_number(SETTING_DEADLOCK))
        job_diagnosis()->allows_deadlock = true;
    own_diagnosis()->bell = (uintptr_t)&runtime.process->bell.word;
    OBSERVE(sleep_starting, sleep_begin);
    OBSERVE(sleep_ended, sleep_end);
    OBSERVE(outside_help, count_outside_help);
}
