#include "lib/check/buffering.h"

#include "lib/inspect/finding.h"
#include "lib/p2p/send.h"

void buffering_withhold(struct proxy *send)
{
    struct buffer data = send->transfer.buffer;
    if (send->transfer.synchronous || (send->site && send->site->may_buffer))
        return;
    send->transfer.synchronous = true;
    if (findings_may_pass() && buffer_bytes(data) <= setting_number(SETTING_EAGER_LIMIT))
        proxy_copy_data(send);
}

void buffering_report(const struct site *site)
{
    finding_report("needs-buffering", site,
                   "this call only works because of buffering\n"
                   "  It must return before another rank can make the call that matches it.\n"
                   "  Change the order, or use a nonblocking call or MPI_Sendrecv.");
}

static void release_marked_sends(uint32_t armed, int thread_count)
{
    (void)armed;
    (void)thread_count;
    LIST_FOR_EACH (link, &offered_sends) {
        struct proxy *send = proxy_of(CONTAINER_OF(link, struct transfer, link));
        if (send && send->copy && send->original && send->site && send->site->may_buffer) {
            buffering_report(send->site);
            proxy_complete_original(send);
            doorbell_wake(&runtime.process->bell);
        }
    }
}

void buffering_start(void)
{
    if (findings_may_pass())
        OBSERVE(sleep_starting, release_marked_sends);
}
