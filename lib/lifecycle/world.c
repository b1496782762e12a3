/* The world model: MPI_Init, MPI_Finalize and MPI_Abort. */
#include "impl/runtime.h"

#include "lib/inspect/finding.h"
#include "lib/lifecycle/lifecycle.h"
#include "lib/process/runtime.h"

#include <pthread.h>

static int thread_level = MPI_THREAD_SINGLE;
static pthread_t main_thread;

static bool is_thread_level(int level)
{
    return level == MPI_THREAD_SINGLE || level == MPI_THREAD_FUNNELED ||
           level == MPI_THREAD_SERIALIZED || level == MPI_THREAD_MULTIPLE;
}

int impl_init_thread(int *argc, char ***argv, int required, int *provided)
{
    (void)argc;
    (void)argv;
    if (runtime.world_stage != WORLD_NOT_STARTED)
        return fail(MPI_ERR_OTHER, "MPI was already initialised\n"
                                   "  Call MPI_Init once; MPI_Initialized tells whether it was.");
    if (!is_thread_level(required))
        return fail(MPI_ERR_ARG, "required is %d, which is not an MPI_THREAD_ level", required);
    int error = lifecycle_acquire(required);
    if (error)
        return error;
    main_thread = pthread_self();
    thread_level = required;
    *provided = required;
    return lifecycle_start_world(required);
}

int impl_init(int *argc, char ***argv)
{
    int provided;
    return impl_init_thread(argc, argv, MPI_THREAD_SINGLE, &provided);
}

int impl_finalize(void)
{
    if (runtime.world_stage != WORLD_RUNNING)
        return fail(MPI_ERR_OTHER, "MPI_Init was not called, or MPI_Finalize already was");
    if (runtime.is_forked) {
        runtime.world_stage = WORLD_FINALIZED;
        return MPI_SUCCESS;
    }
    int error = lifecycle_end_world();
    lifecycle_release();
    return error;
}

int impl_initialized(int *flag)
{
    *flag = runtime.world_stage != WORLD_NOT_STARTED;
    return MPI_SUCCESS;
}

int impl_finalized(int *flag)
{
    *flag = runtime.world_stage == WORLD_FINALIZED;
    return MPI_SUCCESS;
}

int impl_query_thread(int *provided)
{
    bool only_sessions = runtime.world_stage == WORLD_NOT_STARTED;
    *provided = only_sessions && calls_are(CALLS_THREADED) ? MPI_THREAD_MULTIPLE : thread_level;
    return MPI_SUCCESS;
}

int impl_is_thread_main(int *flag)
{
    *flag = runtime.world_stage != WORLD_NOT_STARTED && pthread_equal(main_thread, pthread_self());
    return MPI_SUCCESS;
}

int impl_abort(struct comm *comm, int errorcode)
{
    (void)comm;
    /* In a launched job, mpiexec names the rank and the code. */
    if (!runtime.job || !runtime.job->launcher_id || *setting_text(SETTING_FINDINGS))
        finding_report_once("abort", current_call,
                            format_string("aborting with code %d", errorcode));
    runtime_abort_job(errorcode);
}
