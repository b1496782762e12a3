#include "lib/dynamic/port.h"

#include "impl/dynamic.h"
#include "lib/dynamic/stream.h"
#include "lib/process/runtime.h"
#include "shm/base/map.h"
#include "shm/os/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct port {
    struct map_node node;
    int listener;
    char name[PORT_NAME_BYTES];
};

static struct map ports; /* by name */

int impl_open_port(char *name)
{
    snprintf(name, PORT_NAME_BYTES, PORT_PREFIX "%016" PRIx64, context_unique());
    int listener = socket_listen(name);
    if (listener < 0)
        return fail(MPI_ERR_PORT, "cannot open a port: %s", strerror(errno));
    struct port *port = allocate(sizeof *port);
    port->listener = listener;
    memcpy(port->name, name, PORT_NAME_BYTES);
    map_insert(&ports, &port->node, text_key(port->name));
    return MPI_SUCCESS;
}

static int find_port(const char *name, struct port **port)
{
    *port = MAP_ITEM(map_find(&ports, text_key(name)), struct port, node);
    if (*port)
        return MPI_SUCCESS;
    return fail(MPI_ERR_PORT, "this process has no open port \"%s\"", name);
}

int impl_close_port(const char *name)
{
    struct port *port;
    int error = find_port(name, &port);
    if (error)
        return error;
    /* Wakes a thread that is accepting on it. */
    shutdown(port->listener, SHUT_RDWR);
    close(port->listener);
    map_remove(&ports, &port->node);
    free(port);
    return MPI_SUCCESS;
}

/* The server speaks first and the client answers, so one that has given up is passed over. */
static bool greet_client(int connection)
{
    char greeting = 0;
    return stream_write(connection, &greeting, 1) && stream_read(connection, &greeting, 1);
}

/* Another thread may close the port meanwhile, and its descriptor's number be used again. */
static bool await_client(int listener, int milliseconds)
{
    int copy = fcntl(listener, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return true;
    bool is_in_time = stream_await(copy, POLLIN, milliseconds);
    close(copy);
    return is_in_time;
}

int port_accept(const char *name, int milliseconds, int *connection)
{
    for (;;) {
        struct port *port;
        int error = find_port(name, &port);
        if (error)
            return error;
        int client = socket_accept(port->listener);
        if (client >= 0 && greet_client(client)) {
            *connection = client;
            return MPI_SUCCESS;
        }
        if (client >= 0)
            close(client);
        else if (errno != EAGAIN)
            return fail(MPI_ERR_PORT, "cannot accept a connection: %s", strerror(errno));
        else if (!await_client(port->listener, milliseconds))
            return MPI_SUCCESS;
    }
}

static int await_greeting(int server, const char *name, int milliseconds)
{
    char greeting;
    if (!stream_await(server, POLLIN, milliseconds))
        return fail(MPI_ERR_PORT,
                    "nobody accepted on the port \"%s\" within %d s\n"
                    "  Raise the info key \"timeout\" or RINGMPI_CONNECT_TIMEOUT to wait longer.",
                    name, milliseconds / 1000);
    if (!stream_read(server, &greeting, 1) || !stream_write(server, &greeting, 1))
        return fail(MPI_ERR_PORT, "the port \"%s\" was closed before it accepted", name);
    return MPI_SUCCESS;
}

/* A name that was read from a file or a terminal often comes with its line ending. */
static bool extract_name(const char *text, char name[PORT_NAME_BYTES])
{
    const char *blanks = " \t\r\n";
    text += strspn(text, blanks);
    snprintf(name, PORT_NAME_BYTES, "%s", text);
    const char *rest = text + strlen(name);
    return strncmp(name, PORT_PREFIX, strlen(PORT_PREFIX)) == 0 && !rest[strspn(rest, blanks)];
}

int port_connect(const char *name, int milliseconds, int *connection)
{
    char bare_name[PORT_NAME_BYTES];
    if (!extract_name(name, bare_name))
        return fail(MPI_ERR_PORT, "\"%s\" is not a name that MPI_Open_port gave", name);
    int server = socket_connect(bare_name, NULL);
    if (server < 0)
        return fail(MPI_ERR_PORT,
                    "cannot connect to the port \"%s\": %s\n"
                    "  It must be open in a process of this user on this machine.",
                    bare_name, strerror(errno));
    int error = await_greeting(server, bare_name, milliseconds);
    if (error)
        close(server);
    else
        *connection = server;
    return error;
}

/* Otherwise a port would outlast its rank, and keep clients waiting. */
void ports_leave_to_parent(void)
{
    for (int64_t i = 0; i < map_size(&ports); i++)
        close(CONTAINER_OF(map_at(&ports, i), struct port, node)->listener);
    ports = (struct map){0};
}
