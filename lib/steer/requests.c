/* Keeps requests from a wait or test, by putting a decoy that never completes in their places. */
#include "lib/steer/steer.h"

#include <stdlib.h>

/* The call from which this thread hides requests, and its handles as they were passed. */
static THREAD_LOCAL struct {
    const struct call *call;
    MPI_Request *handles;
} hidden;

static MPI_Request decoy(void)
{
    static const struct request_class class = {0};
    static struct request request;
    if (!request.class)
        request_init(&request, &class, NULL);
    return request_to_handle(&request);
}

void steer_show_requests(const struct call *call, const bool *is_shown)
{
    struct request_array requests = call_requests(call);
    if (hidden.call || requests.count == 0)
        return;
    hidden.call = call;
    hidden.handles = request_array_copy(requests).handles;
    for (int i = 0; i < requests.count; i++)
        if (!is_shown[i] && steer_active_request(requests.handles[i]))
            requests.handles[i] = decoy();
}

static void restore_requests(struct call *call, int *outcome)
{
    (void)outcome;
    if (hidden.call != call)
        return;
    struct request_array requests = call_requests(call);
    for (int i = 0; i < requests.count; i++)
        if (requests.handles[i] == decoy())
            requests.handles[i] = hidden.handles[i];
    free(hidden.handles);
    hidden.call = NULL;
}

void steer_start_requests(void)
{
    OBSERVE(call_ending, restore_requests);
}
