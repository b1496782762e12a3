#include "lib/comm/session.h"

#include "impl/session.h"
#include "lib/comm/comm.h"
#include "lib/construct/life.h"
#include "lib/errors/errhandler.h"
#include "lib/lifecycle/environment.h"
#include "lib/lifecycle/lifecycle.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/send.h"
#include "lib/p2p/send_buffer.h"

#include <stdlib.h>

/* Sessions belong to libraries that know nothing of each other, so the default is the safest. */
static int read_thread_level(const struct info *info, int *level)
{
    const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                          MPI_THREAD_MULTIPLE};
    const char *wish = info_get(info, "thread_level");
    *level = MPI_THREAD_MULTIPLE;
    if (!wish)
        return MPI_SUCCESS;
    for (size_t i = 0; i < ARRAY_LENGTH(levels); i++) {
        *level = levels[i];
        if (info_value_is(info, "thread_level", thread_level_name(*level)))
            return MPI_SUCCESS;
    }
    return fail(MPI_ERR_INFO_VALUE,
                "thread_level is \"%s\"\n"
                "  Give the name of a level, such as MPI_THREAD_MULTIPLE.",
                wish);
}

static void destroy_session(struct object *object)
{
    free(object);
}

int impl_session_init(struct info *info, struct errhandler *errhandler, struct session **session)
{
    int thread_level;
    int error = read_thread_level(info, &thread_level);
    if (!error)
        error = lifecycle_acquire(thread_level);
    if (error)
        return error;
    *session = allocate_zeroed(1, sizeof **session);
    object_init(&(*session)->object, OBJECT_SESSION, destroy_session);
    errhandler_attach(&(*session)->object, errhandler);
    (*session)->thread_level = thread_level;
    list_init(&(*session)->open_comms);
    return MPI_SUCCESS;
}

static int free_communicators(const struct session *session)
{
    int error = MPI_SUCCESS;
    while (!error && !list_is_empty(&session->open_comms))
        error = comm_free(CONTAINER_OF(session->open_comms.next, struct comm, session_link));
    return error;
}

/* The process may exit next, so a send whose request was freed must not need it any more. */
static bool has_no_pending_sends(void *session)
{
    return pending_send_count == 0 || ((const struct session *)session)->comm_count == 0;
}

int impl_session_finalize(struct session **session)
{
    struct object *object = &(*session)->object;
    call_blame(object);
    send_buffer_detach(&(*session)->send_buffer, NULL, NULL);
    int error = free_communicators(*session);
    if (error)
        return error;
    progress_until(has_no_pending_sends, *session, (struct wait_options){0});
    object_retire_handle(object);
    object_release(object);
    *session = NULL;
    lifecycle_release();
    return MPI_SUCCESS;
}

int impl_session_get_info(struct session *session, struct info **info_used)
{
    *info_used = info_create();
    info_set(*info_used, "thread_level", thread_level_name(session->thread_level));
    info_set(*info_used, "mpi_memory_alloc_kinds", INFO_MEMORY_KINDS);
    return MPI_SUCCESS;
}
