/* The world model: MPI_Init, MPI_Finalize and MPI_Abort. */
#include "impl/runtime.h"

#include "lib/check/report.h"
#include "lib/comm/comm.h"
#include "lib/p2p/progress.h"
#include "lib/runtime/runtime.h"

#include <pthread.h>

static _Atomic enum world_stage stage;
static int thread_level = MPI_THREAD_SINGLE;
static pthread_t main_thread;

enum world_stage runtime_world_stage(void)
{
    return stage;
}

static bool is_thread_level(int level)
{
    return level == MPI_THREAD_SINGLE || level == MPI_THREAD_FUNNELED ||
           level == MPI_THREAD_SERIALIZED || level == MPI_THREAD_MULTIPLE;
}

int impl_init_thread(int *argc, char ***argv, int required, int *provided)
{
    (void)argc;
    (void)argv;
    if (stage != WORLD_NOT_STARTED)
        return fail(MPI_ERR_OTHER, "MPI was already initialised\n"
                                   "  Call MPI_Init once; MPI_Initialized tells whether it was.");
    if (!is_thread_level(required))
        return fail(MPI_ERR_ARG, "required is %d, which is not an MPI_THREAD_ level", required);
    int error = runtime_acquire(required);
    if (error)
        return error;
    comm_create_predefined();
    main_thread = pthread_self();
    thread_level = required;
    *provided = required;
    stage = WORLD_RUNNING;
    return runtime_announce(RUNTIME_WORLD_UP);
}

int impl_init(int *argc, char ***argv)
{
    int provided;
    return impl_init_thread(argc, argv, MPI_THREAD_SINGLE, &provided);
}

/* Waiting here also pushes out buffered sends and those whose requests were freed. */
static void wait_for_all_ranks(void)
{
    struct job *job = runtime.job;
    job_note_finalizing(job, job->size, runtime.rank);
    /* Pairs with the additions in job_note_finalizing(), so all that ranks sent before shows. */
    PROGRESS_UNTIL(atomic_load(&job->finalizing_count) == job->size);
    while (progress_poll())
        continue;
}

int impl_finalize(void)
{
    if (stage != WORLD_RUNNING)
        return fail(MPI_ERR_OTHER, "MPI_Init was not called, or MPI_Finalize already was");
    if (runtime.is_forked) {
        stage = WORLD_FINALIZED;
        return MPI_SUCCESS;
    }
    int error = runtime_announce(RUNTIME_FINALIZING);
    wait_for_all_ranks();
    int later_error = runtime_announce(RUNTIME_FINALIZED);
    stage = WORLD_FINALIZED;
    runtime_release();
    return error ? error : later_error;
}

int impl_initialized(int *flag)
{
    *flag = stage != WORLD_NOT_STARTED;
    return MPI_SUCCESS;
}

int impl_finalized(int *flag)
{
    *flag = stage == WORLD_FINALIZED;
    return MPI_SUCCESS;
}

int impl_query_thread(int *provided)
{
    bool only_sessions = stage == WORLD_NOT_STARTED;
    *provided = only_sessions && calls_are(CALLS_THREADED) ? MPI_THREAD_MULTIPLE : thread_level;
    return MPI_SUCCESS;
}

int impl_is_thread_main(int *flag)
{
    *flag = stage != WORLD_NOT_STARTED && pthread_equal(main_thread, pthread_self());
    return MPI_SUCCESS;
}

int impl_abort(struct comm *comm, int errorcode)
{
    (void)comm;
    /* In a launched job, mpiexec names the rank and the code. */
    if (!runtime.job || !runtime.job->launcher_id)
        report_on_call(current_call, format_string("aborting with code %d", errorcode));
    runtime_abort_job(errorcode);
}
