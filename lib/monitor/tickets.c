#include "lib/monitor/tickets.h"

#include "lib/monitor/queues.h"
#include "lib/rma/window.h"

struct tickets tickets_of(const struct call *call)
{
    struct tickets tickets = {0};
    tickets_await_collective(&tickets, call);
    const struct win *win;
    for (uint32_t position = 0; (win = (void *)object_next(OBJECT_WIN, &position));) {
        tickets_note_locks(&tickets, win);
        tickets_hold(&tickets, collective_ticket(win->comm));
    }
    const struct comm *comm;
    for (uint32_t position = 0; (comm = (void *)object_next(OBJECT_COMM, &position));)
        if (comm->size > 1)
            tickets_hold(&tickets, collective_ticket(comm));
    return tickets;
}
