#include "lib/dynamic/lender.h"

#include "lib/dynamic/clerk.h"
#include "lib/runtime/runtime.h"
#include "shm/lending.h"
#include "shm/socket.h"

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

static int stop_lending(void)
{
    if (lender.listener >= 0)
        clerk_stop(&lender);
    return MPI_SUCCESS;
}

static int leave_lending_to_parent(void)
{
    if (lender.listener >= 0)
        close(lender.listener);
    lender.listener = -1;
    return MPI_SUCCESS;
}

AT_LOAD static void register_hooks(void)
{
    runtime_on(RUNTIME_IDLE, stop_lending);
    runtime_on(RUNTIME_FORKED, leave_lending_to_parent);
}
