/* The error handlers of communicators. */
#include "impl/errors.h"
#include "lib/comm/comm.h"
#include "lib/errors/errhandler.h"

static bool user_set_handler_on_self;

/* Before MPI 4, such errors went to MPI_COMM_WORLD, and most programs still set a handler only
 * there. */
struct object *comm_default_subject(void)
{
    return user_set_handler_on_self ? &comm_self.object : &comm_world.object;
}

int impl_comm_set_errhandler(struct comm *comm, struct errhandler *errhandler)
{
    int error = errhandler_set(&comm->object, errhandler);
    user_set_handler_on_self |= !error && comm == &comm_self;
    return error;
}
