/* The program of test_network.py. Its first argument names a case, and the second gives a number.
 * Rank 0 prints what the case noted, and then when each rank was done, in microseconds. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { MOST_RANKS = 64, MOST_BYTES = 4 << 20 };

static int rank, size, number;
static char outgoing[MOST_BYTES], incoming[MOST_BYTES];

/* It lasts as long with computing off. */
static void work(double microseconds)
{
    double end = MPI_Wtime() + microseconds * 1e-6;
    while (MPI_Wtime() < end)
        continue;
}

static void require(int condition)
{
    if (!condition)
        MPI_Abort(WORLD, 3);
}

static void send_to(int peer)
{
    MPI_Send(outgoing, number, MPI_BYTE, peer, 0, WORLD);
}

static int receive_from(int peer)
{
    MPI_Status status;
    MPI_Recv(incoming, number, MPI_BYTE, peer, 0, WORLD, &status);
    return status.MPI_SOURCE;
}

static void ping_pong(void)
{
    if (rank == 0)
        send_to(1);
    receive_from(1 - rank);
    if (rank == 1)
        send_to(0);
}

static void broadcast(void)
{
    memset(incoming, rank == 0, (size_t)number);
    MPI_Bcast(incoming, number, MPI_BYTE, 0, WORLD);
    require(incoming[number - 1] == 1);
}

static void allreduce(void)
{
    memset(outgoing, 1, (size_t)number);
    MPI_Allreduce(outgoing, incoming, number, MPI_SIGNED_CHAR, MPI_SUM, WORLD);
    require(incoming[0] == size && incoming[number - 1] == size);
}

static void halves(void)
{
    if (rank < size / 2)
        send_to(rank + size / 2);
    else
        receive_from(rank - size / 2);
}

static void funnel(void)
{
    MPI_Gather(outgoing, number, MPI_BYTE, incoming, number, MPI_BYTE, 0, WORLD);
}

static void late_receiver(void)
{
    if (rank == 0) {
        send_to(1);
    } else {
        work(5000);
        receive_from(0);
    }
}

static void overlap(void)
{
    MPI_Request requests[2];
    MPI_Irecv(incoming, number, MPI_BYTE, 1 - rank, 0, WORLD, &requests[0]);
    MPI_Isend(outgoing, number, MPI_BYTE, 1 - rank, 0, WORLD, &requests[1]);
    work(5000);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void overlap_barrier(void)
{
    MPI_Request request;
    MPI_Ibarrier(WORLD, &request);
    work(5000);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Higher ranks send earlier in virtual time, and later in real time. */
static int has_reported(void)
{
    if (rank > 0) {
        usleep(3000 * (unsigned)rank);
        work(100 * (size - rank));
        send_to(0);
    }
    return rank > 0;
}

static void wildcard(void)
{
    for (int i = has_reported() ? size : 1; i < size; i++)
        printf("%d ", receive_from(MPI_ANY_SOURCE));
}

static void probe(void)
{
    for (int i = has_reported() ? size : 1; i < size; i++) {
        MPI_Status status;
        MPI_Probe(MPI_ANY_SOURCE, 0, WORLD, &status);
        printf("%d ", receive_from(status.MPI_SOURCE));
    }
}

static void poll_probe(void)
{
    for (int i = has_reported() ? size : 1; i < size; i++) {
        MPI_Status status;
        for (int found = 0; !found;)
            MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, &status);
        printf("%d ", receive_from(status.MPI_SOURCE));
    }
}

static void take_requests(double pause, int polls)
{
    MPI_Request requests[MOST_RANKS] = {MPI_REQUEST_NULL};
    if (has_reported())
        return;
    work(pause);
    for (int peer = 1; peer < size; peer++)
        MPI_Irecv(&incoming[peer], 1, MPI_BYTE, peer, 0, WORLD, &requests[peer]);
    for (int i = 1; i < size; i++) {
        int index;
        for (int found = 0; polls && !found;)
            MPI_Testany(size, requests, &index, &found, MPI_STATUS_IGNORE);
        if (!polls)
            MPI_Waitany(size, requests, &index, MPI_STATUS_IGNORE);
        printf("%d ", index);
    }
}

static void wait_any(void)
{
    take_requests(0, 0);
}

static void wait_any_late(void)
{
    take_requests(5000, 0);
}

static void test_any(void)
{
    take_requests(0, 1);
}

/* Worker r takes r ms for a task. */
static void farm(void)
{
    int tasks[MOST_RANKS] = {0};
    for (int has_task = rank > 0; has_task;) {
        MPI_Sendrecv(NULL, 0, MPI_BYTE, 0, 0, &has_task, 1, MPI_INT, 0, 0, WORLD,
                     MPI_STATUS_IGNORE);
        work(has_task * rank * 1000);
    }
    for (int given = 0; rank == 0 && given < number + size - 1; given++) {
        int has_task = given < number;
        int worker = receive_from(MPI_ANY_SOURCE);
        tasks[worker] += has_task;
        MPI_Send(&has_task, 1, MPI_INT, worker, 0, WORLD);
    }
    for (int worker = 1; rank == 0 && worker < size; worker++)
        printf("%d ", tasks[worker]);
}

/* Rank 0 acts on rank 1 in an epoch of the given kind. */
static void access_window(char epoch, int gets)
{
    MPI_Win win;
    MPI_Group world;
    MPI_Group other;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_excl(world, 1, &rank, &other);
    MPI_Win_create(incoming, MOST_BYTES, 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_fence(epoch == 'f' ? 0 : MPI_MODE_NOSUCCEED, win);
    double start = MPI_Wtime();
    if (epoch == 'p' && rank == 1) {
        MPI_Win_post(other, 0, win);
        MPI_Win_wait(win);
    }
    if (rank == 0) {
        if (epoch != 'f')
            epoch == 'l' ? MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win) : MPI_Win_start(other, 0, win);
        if (gets)
            MPI_Get(outgoing, number, MPI_BYTE, 1, 0, number, MPI_BYTE, win);
        else
            MPI_Put(outgoing, number, MPI_BYTE, 1, 0, number, MPI_BYTE, win);
        if (epoch != 'f')
            epoch == 'l' ? MPI_Win_unlock(1, win) : MPI_Win_complete(win);
    }
    if (epoch == 'f')
        MPI_Win_fence(0, win);
    if (rank == (epoch != 'l'))
        printf("%.0f ", (MPI_Wtime() - start) * 1e6);
    fflush(stdout);
    MPI_Win_free(&win);
    MPI_Group_free(&other);
    MPI_Group_free(&world);
}

static void put_locked(void)
{
    access_window('l', 0);
}

static void get_locked(void)
{
    access_window('l', 1);
}

static void put_fenced(void)
{
    access_window('f', 0);
}

static void put_posted(void)
{
    access_window('p', 0);
}

/* Each rank holds a lock for 5 ms, and the higher ranks ask first. Prints who came when. */
static void queue_for_lock(void)
{
    int *counter;
    int tickets[MOST_RANKS];
    int ticket;
    MPI_Win win;
    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, WORLD, &counter, &win);
    *counter = 0;
    MPI_Barrier(WORLD);
    double start = MPI_Wtime();
    usleep(3000 * (unsigned)rank);
    work(rank > 0 ? 100 * (size - rank) : 2000);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Fetch_and_op(&(int){1}, &ticket, MPI_INT, 0, 0, MPI_SUM, win);
    work(5000);
    MPI_Win_unlock(0, win);
    if (rank == 0)
        printf("%.0f ", (MPI_Wtime() - start) * 1e6);
    MPI_Gather(&ticket, 1, MPI_INT, tickets, 1, MPI_INT, 0, WORLD);
    for (int peer = 0; rank == 0 && peer < size; peer++)
        printf("%d ", tickets[peer]);
    MPI_Win_free(&win);
}

/* Everything that timing could decide, with the outcomes fed back into the timing. */
static void mixture(void)
{
    unsigned state = (unsigned)rank;
    unsigned counter = 0;
    MPI_Win win;
    MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, WORLD, &win);
    for (int round = 0; round < number; round++) {
        MPI_Request requests[4];
        MPI_Status status;
        unsigned ticket;
        int index;
        state = state * 1103515245 + 12345;
        MPI_Ibarrier(WORLD, &requests[3]);
        for (int i = 0; i < 2; i++)
            MPI_Isend(outgoing, (int)(state >> (14 + 8 * i)), MPI_BYTE, (rank + round + i) % size,
                      round, WORLD, &requests[i]);
        MPI_Irecv(incoming, MOST_BYTES, MPI_BYTE, MPI_ANY_SOURCE, round, WORLD, &requests[2]);
        work(state >> 27);
        MPI_Win_lock(round % 2 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, round % size, 0, win);
        MPI_Fetch_and_op(&state, &ticket, MPI_UNSIGNED, round % size, 0, MPI_SUM, win);
        MPI_Win_unlock(round % size, win);
        for (int found = 0; !found; state++)
            MPI_Test(&requests[2], &found, &status);
        MPI_Recv(incoming, MOST_BYTES, MPI_BYTE, MPI_ANY_SOURCE, round, WORLD, &status);
        MPI_Waitany(4, requests, &index, MPI_STATUS_IGNORE);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        state += ticket + (unsigned)(status.MPI_SOURCE + index);
    }
    MPI_Allreduce(MPI_IN_PLACE, &state, 1, MPI_UNSIGNED, MPI_SUM, WORLD);
    if (rank == 0)
        printf("%u ", state);
    MPI_Win_free(&win);
}

static double cpu_microseconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e6 + (double)used.tv_nsec * 1e-3;
}

/* The ranks share so many microseconds of real computing. */
static void compute(void)
{
    double end = cpu_microseconds() + (double)number / size;
    while (cpu_microseconds() < end)
        continue;
    MPI_Barrier(WORLD);
}

static void doze(void)
{
    usleep((unsigned)number);
    MPI_Barrier(WORLD);
}

/* Rank 0 watches memory, outside MPI, for a store that rank 1 makes once it has a message.
 * With a number above 1, it sleeps between looks. */
static void spin(void)
{
    _Atomic int *flag;
    MPI_Win win;
    MPI_Win_allocate_shared(rank == 0 ? sizeof *flag : 0, 1, MPI_INFO_NULL, WORLD, &flag, &win);
    MPI_Win_shared_query(win, 0, &(MPI_Aint){0}, &(int){0}, &flag);
    if (rank == 0) {
        *flag = 0;
        send_to(1);
        while (!*flag)
            if (number > 1)
                usleep((unsigned)number);
    } else {
        receive_from(0);
        *flag = 1;
    }
    MPI_Win_free(&win);
}

static void *echo(void *unused)
{
    for (int round = 0; round < number; round++) {
        MPI_Recv(NULL, 0, MPI_BYTE, 1 - rank, 1, WORLD, MPI_STATUS_IGNORE);
        MPI_Send(NULL, 0, MPI_BYTE, 1 - rank, 2, WORLD);
    }
    return unused;
}

static void threads(void)
{
    pthread_t server;
    pthread_create(&server, NULL, echo, NULL);
    for (int round = 0; round < number; round++)
        MPI_Sendrecv(NULL, 0, MPI_BYTE, 1 - rank, 1, NULL, 0, MPI_BYTE, 1 - rank, 2, WORLD,
                     MPI_STATUS_IGNORE);
    pthread_join(server, NULL);
}

static void head_to_head(void)
{
    send_to(1 - rank);
    receive_from(1 - rank);
}

static void wrong_type(void)
{
    if (rank == 0)
        MPI_Send(outgoing, 4, MPI_INT, 1, 0, WORLD);
    else
        MPI_Recv(incoming, 4, MPI_FLOAT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

#define CASE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    CASE(ping_pong),     CASE(broadcast),     CASE(allreduce),  CASE(halves),
    CASE(funnel),        CASE(late_receiver), CASE(overlap),    CASE(overlap_barrier),
    CASE(wildcard),      CASE(probe),         CASE(poll_probe), CASE(wait_any),
    CASE(wait_any_late), CASE(test_any),      CASE(farm),       CASE(put_locked),
    CASE(get_locked),    CASE(put_fenced),    CASE(put_posted), CASE(queue_for_lock),
    CASE(mixture),       CASE(compute),       CASE(doze),       CASE(spin),
    CASE(threads),       CASE(head_to_head),  CASE(wrong_type),
};

int main(int argc, char **argv)
{
    int level = strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    number = atoi(argv[2]);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    double ends[MOST_RANKS];
    double end = MPI_Wtime() * 1e6;
    MPI_Barrier(WORLD);
    MPI_Gather(&end, 1, MPI_DOUBLE, ends, 1, MPI_DOUBLE, 0, WORLD);
    for (int peer = 0; rank == 0 && peer < size; peer++)
        printf("%s%.3f%s", peer == 0 ? "| " : "", ends[peer], peer < size - 1 ? " " : "\n");
    MPI_Finalize();
    return 0;
}
