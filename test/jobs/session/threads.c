/* At any thread level of the world, other threads may make the calls that are available at any
 * time, and use sessions of their own, while the main thread is inside MPI.
 *
 * Ranks: 1 2
 */
#include "test/jobs/job.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A burst of calls is long enough to earn a thread the lock's favour. */
enum { BURSTS = 3, BURST = 1200, HELPERS = 2 };

static _Atomic int busy_helpers;

static pthread_t start(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    EXPECT_EQUAL(pthread_create(&thread, NULL, run, argument), 0);
    return thread;
}

/* Holds so many at once that the table of handles grows under the other threads. */
static void use_infos(void)
{
    MPI_Info infos[BURST];
    for (int i = 0; i < BURST; i++) {
        MPI_Info_create(&infos[i]);
        MPI_Info_set(infos[i], "key", "value");
    }
    for (int i = 0; i < BURST; i++) {
        int count;
        MPI_Info_get_nkeys(infos[i], &count);
        EXPECT_EQUAL(count, 1);
        MPI_Info_free(&infos[i]);
    }
}

static void use_error_classes(void)
{
    for (int i = 0; i < BURST; i++) {
        int error_class, code;
        MPI_Add_error_class(&error_class);
        MPI_Add_error_code(error_class, &code);
        EXPECT_EQUAL(error_class_of(code), error_class);
        MPI_Remove_error_code(code);
        MPI_Remove_error_class(error_class);
    }
}

static void use_tool_interface(void)
{
    int provided;
    MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided);
    for (int i = 0; i < BURST; i++) {
        MPI_Info info;
        EXPECT_EQUAL(MPI_T_source_get_info(0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, &info),
                     MPI_SUCCESS);
        MPI_Info_free(&info);
    }
    MPI_T_finalize();
}

static void *make_anytime_calls(void *unused)
{
    for (int burst = 0; burst < BURSTS; burst++) {
        use_infos();
        use_error_classes();
        use_tool_interface();
        usleep(500);
    }
    busy_helpers--;
    return unused;
}

static void exchange(MPI_Comm comm, int value)
{
    int rank, size, received;
    MPI_Request requests[2];
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Irecv(&received, 1, MPI_INT, (rank + size - 1) % size, 0, comm, &requests[0]);
    MPI_Isend(&value, 1, MPI_INT, (rank + 1) % size, 0, comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    EXPECT_EQUAL(received, value);
}

static void put_and_get(MPI_Win win, int value)
{
    int fetched;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, world_rank, 0, win);
    MPI_Put(&value, 1, MPI_INT, world_rank, 0, 1, MPI_INT, win);
    MPI_Win_flush(world_rank, win);
    MPI_Get(&fetched, 1, MPI_INT, world_rank, 0, 1, MPI_INT, win);
    MPI_Win_unlock(world_rank, win);
    EXPECT_EQUAL(fetched, value);
}

/* A child has none of the other threads, so it must not wait for them to leave MPI. */
static void ask_in_forked_child(void)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        int is_initialized;
        MPI_Initialized(&is_initialized);
        _exit(!is_initialized);
    }
    EXPECT_EQUAL(waitpid(child, &status, 0), child);
    EXPECT_EQUAL(status, 0);
}

static void work_beside(void *(*help)(void *), void *argument, MPI_Win win)
{
    pthread_t helpers[HELPERS];
    busy_helpers = HELPERS;
    for (int i = 0; i < HELPERS; i++)
        helpers[i] = start(help, argument);
    ask_in_forked_child();
    for (int is_busy = true; is_busy;) {
        for (int i = 0; i < BURST / 10; i++) {
            exchange(MPI_COMM_SELF, i);
            put_and_get(win, i);
        }
        is_busy = busy_helpers > 0;
        MPI_Allreduce(MPI_IN_PLACE, &is_busy, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    }
    for (int i = 0; i < HELPERS; i++)
        pthread_join(helpers[i], NULL);
}

static void *use_own_session(void *level)
{
    MPI_Info info;
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", level);
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://SELF", &group);
    MPI_Comm_create_from_group(group, "own", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    for (int i = 0; i < BURSTS * BURST; i++)
        exchange(comm, i);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    MPI_Info_free(&info);
    busy_helpers--;
    return NULL;
}

static void *use_infos_soon(void *unused)
{
    usleep(1000);
    use_infos();
    return unused;
}

static int await_thread(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)comm, (void)keyval, (void)value, (void)state;
    return pthread_join(start(use_infos_soon, NULL), NULL);
}

static void a_callback_lets_other_threads_in(void)
{
    int keyval;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, await_thread, &keyval, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
    MPI_Comm_delete_attr(MPI_COMM_SELF, keyval);
    MPI_Comm_free_keyval(&keyval);
}

static struct {
    void (*call)(void);
    pthread_t thread;
    _Atomic bool is_done;
    void *trap;
} intruder;

static void *intrude(void *unused)
{
    intruder.call();
    intruder.is_done = true;
    return unused;
}

/* The fault comes at a known place, outside the C library, so this may call anything. */
static void start_intruder(int signal_number)
{
    (void)signal_number;
    intruder.is_done = false;
    intruder.thread = start(intrude, NULL);
    usleep(30000);
    EXPECT(!intruder.is_done);
    mprotect(intruder.trap, sizeof(int), PROT_READ);
}

static void start_session(void)
{
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Session_finalize(&session);
}

/* A fault on its operand holds a call open. */
static void waits_for_the_main_threads_call(void (*call)(void))
{
    intruder.call = call;
    intruder.trap = mmap(NULL, sizeof(int), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction once = {.sa_handler = start_intruder, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGSEGV, &once, NULL);
    for (int i = 0; i < BURST; i++)
        exchange(MPI_COMM_SELF, i);
    MPI_Reduce_local(intruder.trap, &(int){0}, 1, MPI_INT, MPI_SUM);
    pthread_join(intruder.thread, NULL);
    munmap(intruder.trap, sizeof(int));
}

static void add_after_other_thread(void *in, void *inout, int *length, MPI_Datatype *datatype)
{
    (void)length, (void)datatype;
    pthread_join(start(use_infos_soon, NULL), NULL);
    *(int *)inout += *(int *)in;
}

static void a_reduction_lets_other_threads_in(void)
{
    MPI_Op op;
    MPI_Request request;
    int one = 1, sum = 0;
    MPI_Op_create(add_after_other_thread, true, &op);
    MPI_Reduce_local(&one, &sum, 1, MPI_INT, op);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, MPI_COMM_WORLD);
    MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQUAL(sum, world_size * world_size);
    MPI_Op_free(&op);
}

static void *make_calls_and_signal(void *signal)
{
    use_infos_soon(NULL);
    atomic_store((_Atomic int *)signal, true);
    return NULL;
}

/* Rank 0 waits in MPI until its other thread has been in MPI too. */
static void a_wait_lets_other_threads_in(void)
{
    MPI_Win win;
    _Atomic int *signal;
    MPI_Aint bytes;
    int unit;
    MPI_Win_allocate_shared(sizeof *signal, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &signal, &win);
    *signal = false;
    MPI_Win_shared_query(win, 0, &bytes, &unit, &signal);
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank == 0) {
        pthread_t thread = start(make_calls_and_signal, (void *)signal);
        MPI_Barrier(MPI_COMM_WORLD);
        pthread_join(thread, NULL);
    } else {
        while (!*signal)
            usleep(1000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Win_free(&win);
}

int main(void)
{
    MPI_Win win;
    int *base;
    job_start_at(MPI_THREAD_FUNNELED);
    a_wait_lets_other_threads_in();
    a_callback_lets_other_threads_in();
    a_reduction_lets_other_threads_in();
    waits_for_the_main_threads_call(use_infos);
    waits_for_the_main_threads_call(use_error_classes);
    waits_for_the_main_threads_call(use_tool_interface);
    MPI_Win_allocate(sizeof *base, sizeof *base, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    work_beside(make_anytime_calls, NULL, win);
    work_beside(use_own_session, "MPI_THREAD_SERIALIZED", win);
    waits_for_the_main_threads_call(start_session);
    work_beside(use_own_session, "MPI_THREAD_MULTIPLE", win);
    MPI_Win_free(&win);
    return job_finish();
}
