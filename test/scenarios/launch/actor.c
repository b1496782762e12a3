/* Plays the part that its first argument names, for the tests of mpiexec. */
#define _GNU_SOURCE 1

#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int rank, size;
static char **arguments;

static int number(int index)
{
    return (int)strtol(arguments[index], NULL, 10);
}

static void hello(void)
{
    printf("%d of %d\n", rank, size);
}

static void appnum(void)
{
    int *value;
    int found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &value, &found);
    printf("%d of %d in %d\n", rank, size, found ? *value : -1);
}

/* Blocks in MPI without a deadlock, because rank 0 stays outside. */
static void hang(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    printf("%d\n", getpid());
    while (rank == 0)
        pause();
    MPI_Barrier(MPI_COMM_WORLD);
}

/* The last rank ends in the way that the arguments say, while the others wait for it. */
static void fail(void)
{
    printf("line of %d\n", rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == size - 1) {
        printf("last words");
        if (strcmp(arguments[0], "abort") == 0)
            MPI_Abort(MPI_COMM_WORLD, number(1));
        if (strcmp(arguments[0], "signal") == 0)
            raise(number(1));
        exit(number(1));
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void fail_after_finalize(void)
{
    MPI_Finalize();
    if (rank == 1)
        exit(3);
    usleep(500 * 1000);
    puts("finished");
    exit(0);
}

static void skip_finalize(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    exit(0);
}

/* The ranks take turns, so that the pieces of their lines alternate. */
static void pieces(void)
{
    for (int line = 0; line < 20; line++) {
        for (int piece = 0; piece < 5; piece++) {
            printf("%d", rank);
            fflush(stdout);
            MPI_Barrier(MPI_COMM_WORLD);
        }
        putchar('\n');
    }
}

static void prompt(void)
{
    char answer[32] = "";
    if (rank == 0) {
        printf("Number? ");
        fflush(stdout);
    }
    while (rank == 1 && access("prompted", F_OK) != 0)
        usleep(10 * 1000);
    if (rank == 1)
        puts("meanwhile");
    if (fgets(answer, sizeof answer, stdin))
        printf("got %s", answer);
}

static double cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static void idle(void)
{
    double before = cpu_seconds();
    if (rank == 0)
        sleep(2);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("%f\n", cpu_seconds() - before);
}

static void shell(void)
{
    if (fork() == 0)
        exit(0);
    wait(NULL);
    if (rank == 0 && system(arguments[0]) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    hello();
}

static void cpus(void)
{
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    printf("%d", rank);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &mask))
            printf(" %d", cpu);
    putchar('\n');
}

/* Spawns the other arguments as many times as the first says. */
static void spawn(void)
{
    for (int round = 0; round < number(0); round++) {
        MPI_Comm children;
        MPI_Comm_spawn(arguments[1], arguments + 2, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children,
                       MPI_ERRCODES_IGNORE);
        MPI_Barrier(children);
        MPI_Comm_disconnect(&children);
    }
}

static const struct {
    const char *name;
    void (*play)(void);
} parts[] = {
    {"hello", hello},
    {"appnum", appnum},
    {"hang", hang},
    {"fail", fail},
    {"fail-after-finalize", fail_after_finalize},
    {"skip-finalize", skip_finalize},
    {"pieces", pieces},
    {"prompt", prompt},
    {"idle", idle},
    {"shell", shell},
    {"cpus", cpus},
    {"spawn", spawn},
};

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    arguments = argv + 2;
    for (size_t i = 0; argc > 1 && i < sizeof parts / sizeof *parts; i++)
        if (strcmp(argv[1], parts[i].name) == 0)
            parts[i].play();

    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        MPI_Barrier(parent);
        MPI_Comm_disconnect(&parent);
    }
    MPI_Finalize();
    return 0;
}
