/* Tells mpiexec for how long this rank has done nothing but poll in vain. */
#include "lib/inspect/arguments.h"
#include "lib/inspect/own.h"
#include "lib/monitor/monitor.h"
#include "lib/object/observer.h"

#include <time.h>

/* A loop that needs more CPU time than this for each poll is computing. */
enum { BUSIEST_POLL_NANOSECONDS = 200 * 1000 };

static const _Atomic uint32_t *look;
static bool was_active;
static int64_t polls; /* since mpiexec's last look */

static bool has_only_polled(void)
{
    static int64_t previous;
    int64_t before = previous;
    previous = nanoseconds_of_clock(CLOCK_PROCESS_CPUTIME_ID);
    return !was_active && previous - before < polls * BUSIEST_POLL_NANOSECONDS && current_call &&
           call_is(current_call, "Test* Iprobe Improbe Request_get_status* Parrived Win_test");
}

static void note_poll(bool has_moved)
{
    static uint32_t answered;
    was_active |= has_moved;
    polls++;
    uint32_t latest = atomic_load_explicit(look, memory_order_relaxed);
    if (likely(latest == answered))
        return;
    struct rank_diagnosis *own = own_diagnosis();
    if (!has_only_polled())
        own->first_vain_poll = latest;
    own->last_vain_poll = answered = latest;
    was_active = false;
    polls = 0;
}

/* A rank that polls after a wait has got what it waited for. */
static void note_wait(const struct awaited *awaited)
{
    (void)awaited;
    was_active = true;
}

void polling_records_start(void)
{
    look = &job_diagnosis()->look;
    OBSERVE(polled, note_poll);
    OBSERVE(idle, note_wait);
}
