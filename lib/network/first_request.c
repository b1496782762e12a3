#include "lib/network/first_request.h"

#include "lib/inspect/arguments.h"
#include "lib/network/timeline.h"
#include "lib/p2p/transfer_request.h"
#include "lib/steer/steer.h"

#include <stdlib.h>

/* A transfer that has a proxy makes no other use of its serial. */
static void note_order(const struct proxy *proxy)
{
    if (proxy->original)
        proxy->original->serial = proxy->ready_order ? proxy->ready_order : timeline_next_order();
}

static bool is_one_of(const struct request *request, const struct request_class classes[2])
{
    return request->class == &classes[0] || request->class == &classes[1];
}

/* Whatever is no plain message comes first. */
static uint64_t order_of(const struct request *request)
{
    const struct transfer *transfer = (const struct transfer *)request;
    bool had_proxy =
        is_one_of(request, send_classes)
            ? transfer->peer != NULL
            : is_one_of(request, receive_classes) && transfer->node.key.source != MPI_PROC_NULL;
    return had_proxy ? transfer->serial : 0;
}

void first_request_show(const struct call *call)
{
    struct request_array requests = call_requests(call);
    int first = 0;
    int complete_count = 0;
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < requests.count; i++) {
        const struct request *request = steer_active_request(requests.handles[i]);
        if (!request || !request->complete)
            continue;
        complete_count++;
        first = order_of(request) < least ? i : first;
        least = first == i ? order_of(request) : least;
    }
    if (complete_count < 2)
        return;
    bool *is_shown = allocate_zeroed((size_t)requests.count, sizeof *is_shown);
    is_shown[first] = true;
    steer_show_requests(call, is_shown);
    free(is_shown);
}

void first_request_listen(void)
{
    steer_start_requests();
    OBSERVE(proxy_completed, note_order);
}
