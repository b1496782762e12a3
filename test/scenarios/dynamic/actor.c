/* Plays the part that its first argument names. See test_dynamic.py. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int rank;

static void report_total(MPI_Comm other, const char *part)
{
    int total;
    MPI_Allreduce(&(int){rank + 1}, &total, 1, MPI_INT, MPI_SUM, other);
    if (rank == 0)
        printf("%s got %d\n", part, total);
    fflush(stdout);
}

static MPI_Comm serve(const char *service)
{
    char port[MPI_MAX_PORT_NAME];
    if (rank == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        MPI_Publish_name(service, MPI_INFO_NULL, port);
        printf("%s %d\n", port, getpid());
        fflush(stdout);
    }
    MPI_Comm client;
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &client);
    return client;
}

static MPI_Comm visit(const char *service)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Lookup_name(service, MPI_INFO_NULL, port);
    MPI_Comm server;
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &server);
    return server;
}

/* Usage: actor server|client SERVICE [TWIST]
 *        actor parent child - [TWIST_OF_CHILD] */
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *part = argv[1];
    const char *twist = argc > 3 ? argv[3] : "";
    MPI_Comm other;
    if (strcmp(part, "server") == 0)
        other = serve(argv[2]);
    else if (strcmp(part, "client") == 0)
        other = visit(argv[2]);
    else if (strcmp(part, "parent") == 0)
        MPI_Comm_spawn(argv[0], argv + 2, 3, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                       MPI_ERRCODES_IGNORE);
    else
        MPI_Comm_get_parent(&other);

    if (strcmp(twist, "crash") == 0 && rank == 0)
        raise(SIGKILL);
    if (strcmp(twist, "dawdle") == 0)
        sleep(2);
    report_total(other, part);
    MPI_Comm_disconnect(&other);
    if (strcmp(twist, "crash-later") == 0)
        raise(SIGKILL);
    if (strcmp(twist, "stay") == 0)
        sleep(1);
    MPI_Finalize();
    return 0;
}
