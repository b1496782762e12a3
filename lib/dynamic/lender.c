#include "lib/dynamic/lender.h"

#include "lib/dynamic/clerk.h"
#include "lib/process/runtime.h"
#include "shm/job/lending.h"
#include "shm/os/socket.h"

#include <unistd.h>

static void lend(const struct clerk *clerk, int client)
{
    (void)clerk;
    socket_send_descriptor(client, runtime.segment.fd);
}

static struct clerk lender = {.listener = -1, .answer = lend};

void lender_start(void)
{
    if (runtime.job->launcher_id || lender.listener >= 0)
        return;
    lender.listener = lending_listen(runtime.job->id);
    if (lender.listener >= 0)
        clerk_start(&lender);
}

void lender_stop(void)
{
    if (lender.listener >= 0)
        clerk_stop(&lender);
}

void lender_leave_to_parent(void)
{
    if (lender.listener >= 0)
        close(lender.listener);
    lender.listener = -1;
}
