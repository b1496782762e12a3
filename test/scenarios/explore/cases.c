/* Programs for --explore, by the name in the first argument. */
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int rank, size;
static const char *program;

static void send_to(int dest, int tag)
{
    MPI_Send(&rank, 1, MPI_INT, dest, tag, MPI_COMM_WORLD);
}

static int receive_from(int source, int tag)
{
    int sender;
    MPI_Recv(&sender, 1, MPI_INT, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* the receive */
    return sender;
}

static void gather_in_any_order(void)
{
    if (rank > 0)
        send_to(0, 0);
    for (int i = 1; rank == 0 && i < size; i++)
        printf("%d", receive_from(MPI_ANY_SOURCE, 0));
}

/* Rank 2 sends only after a choice of its own. Returns whether it came first at rank 0. */
static int late_sender_wins(void)
{
    if (rank == 2)
        receive_from(MPI_ANY_SOURCE, 0);
    if (rank > 0) {
        send_to(rank == 3 ? 2 : 0, 0);
        return 0;
    }
    int first = receive_from(MPI_ANY_SOURCE, 0);
    printf("first was %d\n", first);
    receive_from(MPI_ANY_SOURCE, 0);
    return first == 2;
}

static void aborts(void)
{
    if (late_sender_wins())
        MPI_Abort(MPI_COMM_WORLD, 0);
}

static void exits(void)
{
    int status = late_sender_wins() ? 7 : 0;
    MPI_Finalize();
    exit(status);
}

/* The root's message can be first only if it leaves the broadcast before rank 0 enters. */
static void leaves_early(void)
{
    int first = rank == 0 ? receive_from(MPI_ANY_SOURCE, 0) : 0;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 2)
        MPI_Isend(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Bcast(&(int){0}, 1, MPI_INT, 1, MPI_COMM_WORLD);
    if (rank == 1)
        send_to(0, 0);
    if (rank == 0)
        MPI_Recv(&(int){0}, 1, first == 1 ? MPI_FLOAT : MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void sends_first(void)
{
    send_to(1 - rank, 0);
    receive_from(1 - rank, 0);
}

/* Each round has two wildcards, but collectives and answers leave them no choice. For 3 ranks. */
static void takes_turns(void)
{
    for (int round = 0; round < 20; round++) {
        int speaker = 1 + round % (size - 1);
        if (rank == speaker)
            send_to(0, 0);
        if (rank == 0)
            send_to(receive_from(MPI_ANY_SOURCE, 0), 0);
        if (rank == speaker)
            receive_from(MPI_ANY_SOURCE, 0);
        if (round % 2)
            MPI_Barrier(MPI_COMM_WORLD);
        else
            MPI_Allgatherv(&rank, 1, MPI_INT, (int[3]){0}, (int[]){1, 1, 1}, (int[]){0, 1, 2},
                           MPI_INT, MPI_COMM_WORLD);
    }
}

/* Whether rank 2's message is there when rank 0 starts its exchange differs from run to run. */
static void exchanges(void)
{
    bool is_late = rank == 2 && rmdir("late") != 0 && mkdir("late", 0700) == 0;
    usleep(is_late ? 50 * 1000 : rank == 1 ? 20 * 1000 : 0);
    if (rank > 0)
        send_to(0, 0);
    else
        receive_from(1, 0);
    if (rank < 2)
        MPI_Sendrecv_replace(&(int){0}, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
    if (rank == 0)
        receive_from(2, 0);
}

static void polls(void)
{
    for (int round = 0; round < 10; round++) {
        MPI_Request requests[2];
        int previous = (rank + size - 1) % size;
        int flag = 0;
        MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[0]);
        while (!flag)
            MPI_Iprobe(previous, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        receive_from(previous, 0);
        for (flag = 0; !flag;)
            MPI_Request_get_status(requests[0], &flag, MPI_STATUS_IGNORE);
        MPI_Test(&requests[0], &flag, MPI_STATUS_IGNORE);
        if (!flag)
            abort();
        MPI_Ibarrier(MPI_COMM_WORLD, &requests[1]);
        for (flag = 0; !flag;)
            MPI_Testall(2, requests, &flag, MPI_STATUSES_IGNORE);
    }
}

/* The barrier proves that the message has matched, if its send was synchronous. */
static void test_after_barrier(bool is_synchronous)
{
    int number;
    int flag = 1;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0)
        MPI_Irecv(&number, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    if (rank == 1)
        (is_synchronous ? MPI_Ssend : MPI_Send)(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Test(&request, &flag, MPI_STATUS_IGNORE); /* the only test */
    if (!flag)
        exit(1);
}

static void tests_after_ssend(void)
{
    test_after_barrier(true);
}

static void tests_after_send(void)
{
    test_after_barrier(false);
}

/* Rank 0 polls its window for what rank 1 writes after a choice. */
static void polls_window(void)
{
    int *flag;
    MPI_Win win;
    MPI_Win_allocate(sizeof *flag, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &flag, &win);
    *flag = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, win);
    if (rank == 2)
        send_to(1, 0);
    if (rank == 1 && receive_from(MPI_ANY_SOURCE, 0))
        MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    while (rank == 0 && !*(volatile int *)flag)
        MPI_Win_sync(win);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

/* Ranks 0 and 1 talk until rank 0 finds the message of rank 2. */
static void polls_between_messages(void)
{
    int flag = 0;
    if (rank == 2)
        send_to(0, 1);
    while (rank == 0 && !flag) {
        MPI_Iprobe(2, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        MPI_Send(&flag, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    }
    while (rank == 1 && !flag)
        flag = receive_from(0, 0);
    if (rank == 0)
        receive_from(2, 1);
}

static void polls_for_ever(void)
{
    for (int flag = rank; !flag; usleep(1000))
        MPI_Iprobe(1, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE); /* the endless poll */
}

/* A choice that looked at every waiting message would take minutes here. */
static void floods(void)
{
    for (int i = 0; i < 100000; i++)
        if (rank == 0)
            receive_from(MPI_ANY_SOURCE, 0);
        else
            send_to(0, 0);
}

static void reads_input(void)
{
    char line[16];
    if (rank == 0 && (!fgets(line, sizeof line, stdin) || strcmp(line, "input\n") != 0))
        abort();
    gather_in_any_order();
}

/* The tag is the number of runs so far. */
static void counts_runs(void)
{
    int tag = 0;
    FILE *file = rank == 0 ? fopen("runs", "a") : NULL;
    if (file) {
        fputc('x', file);
        tag = (int)ftell(file);
        fclose(file);
    }
    MPI_Bcast(&tag, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank > 0)
        send_to(0, tag);
    for (int i = 1; rank == 0 && i < size; i++)
        receive_from(MPI_ANY_SOURCE, MPI_ANY_TAG);
}

static void *gather_in_thread(void *unused)
{
    gather_in_any_order();
    return unused;
}

static void uses_threads(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, gather_in_thread, NULL);
    if (rank == 0)
        send_to(1, 1);
    if (rank == 1)
        receive_from(MPI_ANY_SOURCE, 1);
    pthread_join(thread, NULL);
}

static void spawns(void)
{
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        MPI_Comm_spawn(program, (char *[]){"spawns", NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                       &other, MPI_ERRCODES_IGNORE);
        MPI_Recv(&(int){0}, 1, MPI_INT, MPI_ANY_SOURCE, 0, other, MPI_STATUS_IGNORE);
    } else {
        MPI_Send(&rank, 1, MPI_INT, 0, 0, other);
    }
    MPI_Comm_disconnect(&other);
}

#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    CASE(gather_in_any_order),
    CASE(aborts),
    CASE(exits),
    CASE(leaves_early),
    CASE(sends_first),
    CASE(takes_turns),
    CASE(exchanges),
    CASE(polls),
    CASE(floods),
    CASE(tests_after_ssend),
    CASE(tests_after_send),
    CASE(polls_window),
    CASE(polls_between_messages),
    CASE(polls_for_ever),
    CASE(reads_input),
    CASE(counts_runs),
    CASE(uses_threads),
    CASE(spawns),
};

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    program = argv[0];
    size_t index = 0;
    while (strcmp(cases[index].name, argv[1]) != 0)
        index++;
    cases[index].run();
    MPI_Finalize();
    return 0;
}
