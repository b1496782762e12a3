/* The predefined attributes of communicators. */
#include "impl/attribute.h"
#include "lib/comm/comm.h"
#include "lib/errors/codes.h"
#include "lib/process/runtime.h"
#include "shm/settings/settings.h"

/* Every communicator has these. Returns NULL for any other key. */
static int *predefined_value(int keyval)
{
    static int tag_ub = INT_MAX;
    static int host = MPI_PROC_NULL;
    static int io = MPI_ANY_SOURCE;
    static int wtime_is_global = true;
    static int appnum;
    static int universe_size;
    switch (keyval) {
    case MPI_TAG_UB:
        return &tag_ub;
    case MPI_HOST:
        return &host;
    case MPI_IO:
        return &io;
    case MPI_WTIME_IS_GLOBAL:
        return &wtime_is_global;
    case MPI_LASTUSEDCODE:
        return &error_last_used_class;
    case MPI_APPNUM:
        appnum = runtime.process->appnum;
        return &appnum;
    case MPI_UNIVERSE_SIZE:
        universe_size = setting_universe_size(runtime.size, runtime.job->cpu_count);
        return &universe_size;
    default:
        return NULL;
    }
}

int impl_comm_get_attr(struct comm *comm, int comm_keyval, void *attribute_val, int *flag)
{
    int *value = predefined_value(comm_keyval);
    if (value)
        return attribute_give(value, *value, attribute_val, flag);
    return attribute_get(&comm->object, comm_keyval, attribute_val, flag);
}
