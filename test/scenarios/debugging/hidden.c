/* Deadlocks beside idle threads, signals and busy ranks, and jobs that only look like them. */
#include "acts.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

/* Longer than the detector needs for all ranks, and for some. */
enum { DELAY_MICROSECONDS = 450 * 1000, LONG_DELAY_MICROSECONDS = 1500 * 1000 };

static sem_t semaphore;

static void receive_first(void)
{
    receive_int(world_rank ^ 1, 0);
}

static pthread_t start_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    EXPECT_EQUAL(pthread_create(&thread, NULL, run, argument), 0);
    return thread;
}

static void *await_condition(void *unused)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static struct {
        pthread_cond_t condition;
        int zero; /* lest what follows look like a semaphore's count of waiters */
    } never = {PTHREAD_COND_INITIALIZER, 0};
    pthread_mutex_lock(&mutex);
    while (!never.zero)
        pthread_cond_wait(&never.condition, &mutex);
    return unused;
}

static void *send_when_posted(void *awaited)
{
    while (sem_wait(awaited) != 0)
        continue;
    send_int(world_rank ^ 1, 0);
    return NULL;
}

static void threads_in_a_pool(void)
{
    sem_init(&semaphore, 0, 0);
    start_thread(await_condition, NULL);
    start_thread(send_when_posted, &semaphore);
    receive_first();
}

static void *receive_in_thread(void *unused)
{
    receive_first();
    return unused;
}

static void threads_joining(void)
{
    pthread_join(start_thread(receive_in_thread, NULL), NULL);
}

static void threads_of_openmp(void)
{
    int team = 0;
#pragma omp parallel num_threads(3) reduction(+ : team)
    team++;
    EXPECT_EQUAL(team, 3);
    receive_first();
}

static void start_ticking(void (*on_tick)(int), suseconds_t microseconds)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void ignore_tick(int signal)
{
    (void)signal;
}

static void ticking(void)
{
    start_ticking(ignore_tick, 2000);
    receive_first();
}

static void threads_ticking(void)
{
    start_thread(await_condition, NULL);
    ticking();
}

static void post_on_tick(int signal)
{
    (void)signal;
    sem_post(&semaphore);
}

static void threads_woken_by_a_signal(void)
{
    sem_init(&semaphore, 0, 0);
    pthread_t sender = start_thread(send_when_posted, &semaphore);
    start_ticking(post_on_tick, DELAY_MICROSECONDS);
    receive_first();
    pthread_join(sender, NULL);
}

static void threads_woken_by_a_child(void)
{
    sem_t *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(shared, 1, 0);
    if (fork() == 0) {
        usleep(DELAY_MICROSECONDS);
        _exit(sem_post(shared));
    }
    pthread_t sender = start_thread(send_when_posted, shared);
    receive_first();
    pthread_join(sender, NULL);
}

static void *send_after_timed_wait(void *unused)
{
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec += DELAY_MICROSECONDS * 1000L;
    end = (struct timespec){end.tv_sec + end.tv_nsec / 1000000000, end.tv_nsec % 1000000000};
    sem_timedwait(&semaphore, &end);
    send_int(world_rank ^ 1, 0);
    return unused;
}

static void threads_with_a_time_limit(void)
{
    sem_init(&semaphore, 0, 0);
    pthread_t sender = start_thread(send_after_timed_wait, NULL);
    receive_first();
    pthread_join(sender, NULL);
}

static MPI_Request post_receive(int source)
{
    static int values[4];
    MPI_Request request;
    MPI_Irecv(&values[source], 1, MPI_INT, source, 0, WORLD, &request);
    return request;
}

/* Each pair of ranks is stuck in its own way, and the last rank stays outside MPI. */
static void pairs_beside_a_busy_rank(void)
{
    MPI_Comm pair;
    MPI_Comm_split(WORLD, world_rank / 2, 0, &pair);
    if (world_rank == 0)
        MPI_Waitall(2, (MPI_Request[]){post_receive(1), post_receive(2)}, MPI_STATUSES_IGNORE);
    else if (world_rank == 1)
        MPI_Ssend(NULL, 0, MPI_INT, 0, 1, WORLD);
    else if (world_rank == 2)
        MPI_Barrier(pair);
    else if (world_rank == 3)
        MPI_Probe(MPI_ANY_SOURCE, 0, pair, MPI_STATUS_IGNORE);
    else if (world_rank == 5)
        receive_first();
    else if (world_rank == 6)
        pause();
}

/* Each pair of ranks waits in a cycle that the last rank breaks. */
static void pairs_that_a_busy_rank_frees(void)
{
    enum { LATE = 6 };
    MPI_Comm trio;
    MPI_Comm_split(WORLD, world_rank >= 4, -world_rank, &trio);
    int value = 0;
    if (world_rank == LATE) {
        usleep(LONG_DELAY_MICROSECONDS);
        send_int(0, 0);
        send_int(2, 0);
    } else if (world_rank == 0) {
        receive_int(MPI_ANY_SOURCE, 0);
    } else if (world_rank == 2) {
        MPI_Request requests[2] = {post_receive(3)};
        MPI_Irecv(&value, 1, MPI_INT, LATE, 0, WORLD, &requests[1]);
        MPI_Waitany(2, requests, &(int){0}, MPI_STATUS_IGNORE);
        MPI_Cancel(&requests[0]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    } else if (world_rank == 4) {
        MPI_Bcast(&value, 1, MPI_INT, 0, trio);
    }
    if (world_rank % 2)
        receive_first();
    else if (world_rank != LATE)
        send_int(world_rank + 1, 0);
    if (world_rank > 4)
        MPI_Bcast(&value, 1, MPI_INT, 0, trio);
    MPI_Comm_free(&trio);
}

/* Until there is a file of that name. */
static void polling(void)
{
    for (int found; world_rank == 0 && access("enough", F_OK) != 0; usleep(10 * 1000))
        MPI_Iprobe(1, 3, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

static void polling_between_messages(void)
{
    for (int found, is_over = 0; !is_over; usleep(10 * 1000)) {
        MPI_Iprobe(MPI_ANY_SOURCE, 3, WORLD, &found, MPI_STATUS_IGNORE);
        is_over = access("enough", F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &is_over, 1, MPI_INT, MPI_LOR, WORLD);
    }
}

int main(int argc, char **argv)
{
    static const struct act acts[] = {
        ACT(threads_in_a_pool),
        ACT(threads_joining),
        ACT(threads_of_openmp),
        ACT(ticking),
        ACT(threads_ticking),
        ACT(threads_woken_by_a_signal),
        ACT(threads_woken_by_a_child),
        ACT(threads_with_a_time_limit),
        ACT(pairs_beside_a_busy_rank),
        ACT(pairs_that_a_busy_rank_frees),
        ACT(polling),
        ACT(polling_between_messages),
    };
    return argc < 2 || run_acts(acts, LENGTH(acts), argv + 1);
}
