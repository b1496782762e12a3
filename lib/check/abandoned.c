#include "lib/check/abandoned.h"

#include "lib/inspect/arguments.h"
#include "lib/inspect/finding.h"
#include "lib/object/observer.h"

#define CALLS_THAT_BRING_NO_NEWS "Irecv Isend Send Bsend Request_free Comm_rank Comm_size Type_*"

/* Both are of the time since the last call that may have brought news. */
static struct {
    uint32_t handle;
    const struct site *site;
} latest_receive;
static const struct site *abandoned;

void abandoned_leave(const struct visit *visit)
{
    const struct call *call = visit->call;
    if (!call_is(call, CALLS_THAT_BRING_NO_NEWS)) {
        latest_receive.site = abandoned = NULL;
    } else if (call_is(call, "Irecv") && call_number(call, "source") != MPI_PROC_NULL) {
        latest_receive.handle = handle_at(call_pointer(call, "request"));
        latest_receive.site = visit->site;
    } else if (latest_receive.site && visit->requests.count > 0 &&
               HANDLE_BITS(visit->requests.handles[0]) == latest_receive.handle) {
        abandoned = latest_receive.site;
    }
}

static void check_none_is_left(void)
{
    if (abandoned)
        finding_report("unfinished-request", abandoned,
                       "the receive was freed, and never completed\n"
                       "  Nothing before MPI_Finalize tells this rank that the message has come.\n"
                       "  Call MPI_Wait in place of MPI_Request_free, or MPI_Cancel before it.");
}

void abandoned_start(void)
{
    OBSERVE(world_ending, check_none_is_left);
}
