#include "lib/explore/withholding.h"

#include "lib/explore/log.h"
#include "lib/inspect/sides.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/send.h"
#include "lib/steer/steer.h"

/* A run with no departure never releases a send, and so needs no copy. */
static void withhold(struct proxy *send)
{
    if (send->original->synchronous || (send->site && send->site->may_buffer))
        return;
    send->transfer.synchronous = true;
    if (exploration->departure_count > 0)
        proxy_copy_data(send);
}

static struct proxy *withheld_at(const struct list *link)
{
    struct proxy *send = proxy_of(CONTAINER_OF(link, struct transfer, link));
    return send && send->copy && send->original ? send : NULL;
}

static void release_send(struct proxy *send)
{
    const struct peer *peer = send->transfer.peer;
    log_deed(ENTRY_BUFFERED, send->site, peer_is_foreign(peer) ? -1 : peer->rank);
    proxy_complete_original(send);
}

static struct proxy *withheld_send_of(const struct request *request)
{
    LIST_FOR_EACH (link, &offered_sends) {
        struct proxy *send = withheld_at(link);
        if (send &&
            (&send->original->request == request || send->original->request.owner == request))
            return send;
    }
    return NULL;
}

static bool may_leave_early(const struct attendance *attendance)
{
    return !meeting_is_over(attendance) && attendance->dependence != DEPENDS_ON_ALL;
}

bool withholding_request_is_ready(MPI_Request handle)
{
    return steer_active_request(handle)->complete &&
           meeting_is_over(&operation_of(handle)->attendance);
}

bool withholding_can_release_request(MPI_Request handle)
{
    const struct request *request = steer_active_request(handle);
    const struct operation *operation = request ? operation_of(handle) : NULL;
    if (!operation || operation->receive)
        return false;
    return request->complete ? may_leave_early(&operation->attendance)
                             : withheld_send_of(request) != NULL;
}

void withholding_release_request(MPI_Request handle)
{
    if (!withholding_can_release_request(handle))
        return;
    struct operation *operation = operation_of(handle);
    if (operation->attendance.meeting) {
        operation->attendance.is_released = true;
        log_deed(ENTRY_LEFT_EARLY, operation->site, -1);
    } else {
        release_send(withheld_send_of(steer_active_request(handle)));
    }
}

static bool is_blocking_collective(const struct call *call)
{
    return !call_has(call, "request") && meeting_is_needed(call);
}

/* --check may hold the call before it has a stay. */
static bool is_held_at_meeting(const struct call *call)
{
    bool has_stay = current_stay && current_stay->call == call;
    return is_blocking_collective(call) && !(has_stay && current_stay->is_past_meeting);
}

/* The call that was released while it was held there, or NULL. */
static THREAD_LOCAL const struct call *released_call;

static struct proxy *withheld_send_of_call(const struct call *call)
{
    bool awaits_all = call_is(call, "Buffer_* Comm_detach_buffer Comm_flush_buffer "
                                    "Session_detach_buffer Session_flush_buffer");
    if (!awaits_all && !call_has(call, "dest"))
        return NULL;
    LIST_FOR_EACH (link, &offered_sends) {
        struct proxy *send = withheld_at(link);
        if (send &&
            (awaits_all ? send->original->request.notify != NULL : send->site == site_of(call)))
            return send;
    }
    return NULL;
}

static struct request_array awaited_requests(const struct call *call)
{
    if (current_stay && current_stay->call == call)
        return current_stay->requests;
    return call_is(call, "Wait Waitall") ? call_requests(call) : (struct request_array){0};
}

bool withholding_can_release(void)
{
    const struct call *call = current_call;
    if (!call)
        return false;
    if (is_held_at_meeting(call))
        return released_call != call && meeting_dependence(call) != DEPENDS_ON_ALL;
    struct request_array requests = awaited_requests(call);
    for (int i = 0; i < requests.count; i++)
        if (withholding_can_release_request(requests.handles[i]))
            return true;
    return withheld_send_of_call(call) != NULL;
}

void withholding_release(void)
{
    const struct call *call = current_call;
    if (!withholding_can_release())
        return;
    released_call = call;
    if (is_held_at_meeting(call))
        log_deed(ENTRY_LEFT_EARLY, site_of(call), -1);
    struct request_array requests = awaited_requests(call);
    for (int i = 0; i < requests.count; i++)
        withholding_release_request(requests.handles[i]);
    for (struct proxy *send; (send = withheld_send_of_call(call));)
        release_send(send);
}

static bool is_released(void)
{
    return released_call && released_call == current_call;
}

static bool may_leave_meeting(void *attendance)
{
    return meeting_is_over(attendance) || is_released();
}

static bool is_over(void *attendance)
{
    return meeting_is_over(attendance);
}

static struct attendance *attend(const struct call *call)
{
    struct attendance *attendance = &operation_starting(NULL)->attendance;
    *attendance = meeting_attend(call);
    return attendance;
}

void withholding_enter(const struct call *call)
{
    if (is_blocking_collective(call)) {
        progress_until(may_leave_meeting, attend(call), (struct wait_options){0});
        current_stay->is_past_meeting = true;
    }
    struct request_array requests = current_stay->requests;
    for (int i = 0; i < requests.count && call_is(call, "Wait Waitall"); i++)
        if (steer_active_request(requests.handles[i]))
            progress_until(is_over, &operation_of(requests.handles[i])->attendance,
                           (struct wait_options){0});
}

void withholding_leave(const struct call *call, bool has_succeeded)
{
    if (released_call == call)
        released_call = NULL;
    if (has_succeeded && call_has(call, "request") && meeting_is_needed(call) &&
        steer_active_request(*call_requests(call).handles))
        attend(call);
}

/* The meeting has done the waiting. */
static bool skip_wait_for_members(const struct comm *parent, uint64_t turn)
{
    (void)turn;
    return !comm_spans_jobs(parent);
}

void withholding_start(void)
{
    if (exploration->keeps_habits)
        return;
    OBSERVE(proxy_sending, withhold);
    OBSERVE(constructor_synchronizing, skip_wait_for_members);
    OBSERVE(collective_leaving_early, is_released);
}
