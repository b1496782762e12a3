/* Published names. Each is a socket named after the service, where a thread of the publisher
 * hands out the port's name. So a name needs no daemon, and goes when its publisher does. */
#include "lib/dynamic/names.h"
#include "impl/dynamic.h"
#include "lib/construct/create.h"
#include "lib/dynamic/server.h"
#include "lib/dynamic/stream.h"
#include "lib/process/runtime.h"
#include "shm/base/map.h"
#include "shm/os/socket.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* MPI_MAX_PORT_NAME in the ABI where it is smallest, since any program may look a name up. */
enum { PUBLISHED_BYTES = 256 };

struct service {
    struct map_node node;
    char *name;
    char port[PUBLISHED_BYTES];
    struct server server;
};

static struct map services; /* by name */

struct socket_name {
    char text[sizeof "service/4294967295/0123456789abcdef"];
};

static struct socket_name socket_name_of(const char *service_name)
{
    struct socket_name name;
    snprintf(name.text, sizeof name.text, "service/%u/%016" PRIx64, geteuid(),
             hash_string(service_name));
    return name;
}

static void tell_port(const struct server *server, int client)
{
    const struct service *service = CONTAINER_OF(server, struct service, server);
    send(client, service->port, sizeof service->port, MSG_NOSIGNAL);
}

int impl_publish_name(const char *service_name, const char *port_name)
{
    if (strlen(port_name) >= PUBLISHED_BYTES)
        return fail(MPI_ERR_PORT, "port_name is longer than any port's name");
    int listener = socket_listen(socket_name_of(service_name).text);
    if (listener < 0)
        return fail(MPI_ERR_SERVICE, "cannot publish \"%s\": %s", service_name,
                    errno == EADDRINUSE ? "it is published already" : strerror(errno));
    struct service *service = allocate(sizeof *service);
    *service = (struct service){.name = copy_string(service_name),
                                .server = {.listener = listener, .answer = tell_port}};
    snprintf(service->port, sizeof service->port, "%s", port_name);
    server_start(&service->server);
    map_insert(&services, &service->node, text_key(service->name));
    return MPI_SUCCESS;
}

static void withdraw(struct service *service)
{
    map_remove(&services, &service->node);
    server_stop(&service->server);
    free(service->name);
    free(service);
}

int impl_unpublish_name(const char *service_name, const char *port_name)
{
    struct service *service =
        MAP_ITEM(map_find(&services, text_key(service_name)), struct service, node);
    if (service && strcmp(service->port, port_name) == 0) {
        withdraw(service);
        return MPI_SUCCESS;
    }
    return fail(MPI_ERR_SERVICE, "this process has not published \"%s\" for that port",
                service_name);
}

int impl_lookup_name(const char *service_name, char *port_name)
{
    char port[PUBLISHED_BYTES];
    int publisher = socket_connect(socket_name_of(service_name).text, NULL);
    bool found = publisher >= 0 && stream_read(publisher, port, sizeof port);
    if (publisher >= 0)
        close(publisher);
    if (!found)
        return fail(MPI_ERR_NAME,
                    "no running process of this user has published \"%s\"\n"
                    "  Start the server first.",
                    service_name);
    snprintf(port_name, MPI_MAX_PORT_NAME, "%.*s", PUBLISHED_BYTES - 1, port);
    return MPI_SUCCESS;
}

void names_withdraw_all(void)
{
    while (map_size(&services) > 0)
        withdraw(CONTAINER_OF(map_last(&services), struct service, node));
}

/* A name stays taken for as long as any process has its socket. */
void names_leave_to_parent(void)
{
    for (int64_t i = 0; i < map_size(&services); i++)
        close(CONTAINER_OF(map_at(&services, i), struct service, node)->server.listener);
    services = (struct map){0};
}
