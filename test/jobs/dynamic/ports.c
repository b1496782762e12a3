/* Ports, names and MPI_Comm_join, between rank 0 and a job that it spawns.
 * Ranks: 1
 */
#include "test/jobs/comm/support.h"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { MEETINGS = 8, BURST = 3000 };

static char service[64];

/* Enough messages to outgrow a ring. */
static void exchange_burst(MPI_Comm other)
{
    for (int i = 0; i < BURST; i++)
        MPI_Send(&i, 1, MPI_INT, 0, 0, other);
    for (int i = 0; i < BURST; i++) {
        int value;
        MPI_Recv(&value, 1, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
        EXPECT_EQUAL(value, i);
    }
}

/* A group keeps one side attached to the other between meetings: neither, either or both. */
static void meet_repeatedly(const char *port, bool is_server)
{
    MPI_Group kept = MPI_GROUP_EMPTY;
    for (int meeting = 0; meeting < MEETINGS; meeting++) {
        MPI_Comm other;
        if (is_server)
            MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other);
        else
            MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other);
        MPI_Group_free(&kept);
        exchange_burst(other);
        kept = MPI_GROUP_EMPTY;
        if (meeting >> is_server & 1)
            MPI_Comm_remote_group(other, &kept);
        MPI_Comm_disconnect(&other);
    }
    MPI_Group_free(&kept);
}

static struct sockaddr_un own_socket_address(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s", service);
    return address;
}

static void join_and_talk(int fd)
{
    MPI_Comm other;
    MPI_Comm_join(fd, &other);
    exchange_burst(other);
    MPI_Comm_disconnect(&other);
    char letter = 0;
    EXPECT(write(fd, "x", 1) == 1 && read(fd, &letter, 1) == 1 && letter == 'x');
    close(fd);
}

static void play_client(MPI_Comm parent)
{
    MPI_Comm_disconnect(&parent);
    char port[MPI_MAX_PORT_NAME];
    char line[MPI_MAX_PORT_NAME + 2];
    MPI_Lookup_name(service, MPI_INFO_NULL, port);
    snprintf(line, sizeof line, "%s\r\n", port);
    meet_repeatedly(line, false);

    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un address = own_socket_address();
    EXPECT_EQUAL(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    join_and_talk(fd);
}

static void play_server(const char *program, const char *port)
{
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un address = own_socket_address();
    EXPECT(bind(listener, (struct sockaddr *)&address, sizeof address) == 0);
    EXPECT(listen(listener, 1) == 0);
    MPI_Comm child;
    MPI_Comm_spawn(program, (char *[]){service, NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &child,
                   MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&child);
    meet_repeatedly(port, true);
    join_and_talk(accept(listener, NULL, NULL));
    close(listener);
}

/* Leaves a client that gave up in the port's queue. */
static void test_mistakes_while_open(const char *port)
{
    MPI_Comm comm;
    MPI_Info info = info_with("timeout", "0");
    EXPECT_CLASS(MPI_Comm_connect(port, info, 0, MPI_COMM_SELF, &comm), MPI_ERR_PORT);
    MPI_Info_free(&info);
    EXPECT_CLASS(MPI_Comm_connect("harbour", MPI_INFO_NULL, 0, MPI_COMM_SELF, &comm), MPI_ERR_PORT);
    EXPECT_CLASS(MPI_Comm_accept(port, MPI_INFO_NULL, 1, MPI_COMM_SELF, &comm), MPI_ERR_ROOT);
    EXPECT_CLASS(MPI_Publish_name(service, MPI_INFO_NULL, port), MPI_ERR_SERVICE);
    EXPECT_CLASS(MPI_Comm_join(-1, &comm), MPI_ERR_OTHER);
}

static void *accept_in_vain(void *port)
{
    MPI_Comm comm;
    EXPECT_CLASS(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &comm), MPI_ERR_PORT);
    return NULL;
}

static void test_closing(char *port)
{
    pthread_t thread;
    pthread_create(&thread, NULL, accept_in_vain, port);
    usleep(10000);
    EXPECT_EQUAL(MPI_Unpublish_name(service, MPI_INFO_NULL, port), MPI_SUCCESS);
    EXPECT_EQUAL(MPI_Close_port(port), MPI_SUCCESS);
    pthread_join(thread, NULL);

    MPI_Comm comm;
    EXPECT_CLASS(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &comm), MPI_ERR_PORT);
    EXPECT_CLASS(MPI_Close_port(port), MPI_ERR_PORT);
    EXPECT_CLASS(MPI_Unpublish_name(service, MPI_INFO_NULL, port), MPI_ERR_SERVICE);
    EXPECT_CLASS(MPI_Lookup_name(service, MPI_INFO_NULL, port), MPI_ERR_NAME);
}

int main(int argc, char **argv)
{
    job_start_at(MPI_THREAD_MULTIPLE);
    if (argc > 1) {
        MPI_Comm parent;
        MPI_Comm_get_parent(&parent);
        snprintf(service, sizeof service, "%s", argv[1]);
        play_client(parent);
        return job_finish();
    }
    char port[MPI_MAX_PORT_NAME];
    snprintf(service, sizeof service, "ringmpi-test-%d", getpid());
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Publish_name(service, MPI_INFO_NULL, port);
    test_mistakes_while_open(port);
    play_server(argv[0], port);
    test_closing(port);
    return job_finish();
}
