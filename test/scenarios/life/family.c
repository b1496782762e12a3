/* A line of worlds, each spawned by the one before. Each argument is one world's script, with a
 * letter for each step that its ranks take, from the table in take_step(). */
#include "../../jobs/job.h"

#include <poll.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

static MPI_Comm parent, child;
static char *program, **scripts;

static void spawn_next(void)
{
    MPI_Comm_spawn(program, scripts + 1, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &child,
                   MPI_ERRCODES_IGNORE);
}

/* Only the last rank fails, and it leaves its process id in a file. */
static void fail_by(char step)
{
    if (world_rank != world_size - 1)
        return;
    FILE *note = fopen("failing.new", "w");
    EXPECT(note && fprintf(note, "%d", getpid()) > 0 && fclose(note) == 0);
    rename("failing.new", "failing");
    if (step == 'a')
        MPI_Abort(MPI_COMM_WORLD, 4);
    if (step == 'k')
        raise(SIGKILL);
    exit(step == 'x' ? 3 : 0);
}

/* Waits until that rank is gone, and longer than mpiexec takes to end those that must go too. */
static void outlive(void)
{
    FILE *note;
    int pid;
    while (!(note = fopen("failing", "r")))
        usleep(1000);
    EXPECT(fscanf(note, "%d", &pid) == 1 && fclose(note) == 0);
    while (kill(pid, 0) == 0)
        usleep(1000);
    usleep(600 * 1000);
}

static void doze(int signal)
{
    (void)signal;
    poll(NULL, 0, 1200);
}

/* Holds the rank up in the middle of its next call, as a busy machine may. */
static void doze_soon(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = doze}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
}

static void take_step(char step)
{
    switch (step) {
    case 's':
        spawn_next();
        break;
    case 'c':
        MPI_Comm_disconnect(&child);
        break;
    case 'p':
        MPI_Comm_disconnect(&parent);
        break;
    case 'f':
        MPI_Comm_free(child != MPI_COMM_NULL ? &child : &parent);
        break;
    case 'o':
        outlive();
        printf("%s outlived\n", scripts[0]);
        break;
    case 'd':
        doze_soon();
        break;
    case 'l':
        usleep(150 * 1000);
        break;
    case 'w':
        pause();
        break;
    default:
        fail_by(step);
    }
}

int main(int argc, char **argv)
{
    EXPECT(argc > 1);
    program = argv[0];
    scripts = argv + 1;
    child = MPI_COMM_NULL;
    job_start();
    MPI_Comm_get_parent(&parent);
    for (const char *step = scripts[0]; *step; step++)
        take_step(*step);
    return job_finish();
}
