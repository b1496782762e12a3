#include "tools/mpiexec/spawn_service.h"

#include "shm/job/spawn.h"
#include "tools/mpiexec/rank_findings.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"
#include "tools/mpiexec/start.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A connection that sends nothing is a listing, or a rank that wants to know when we end. */
struct client {
    struct watch watch;
    struct list link;
    char *request;
    size_t bytes;
};

struct spawn_request {
    struct application application;
    const char *directory;
    uint64_t caller_id;
    struct words environment;
};

static const struct plan *job_plan;
static struct list clients = LIST_INITIALIZER(clients);

void spawn_service_start(const struct plan *plan)
{
    job_plan = plan;
}

static bool read_program_field(struct program *program, char tag, const char *value)
{
    if (tag == SPAWN_ARGUMENT)
        words_add(&program->command, value);
    else if (tag == SPAWN_OWN_VARIABLE)
        words_add(&program->own.variables, value);
    else if (tag == SPAWN_DIRECTORY && !program->own.directory)
        program->own.directory = copy_string(value);
    else if (tag == SPAWN_PATH && !program->search_path)
        program->search_path = copy_string(value);
    else
        return tag == SPAWN_COUNT && text_to_number(value, 0, INT_MAX, &program->count);
    return true;
}

static bool read_field(struct spawn_request *request, char tag, const char *value)
{
    struct application *application = &request->application;
    if (tag == SPAWN_CALLER_DIRECTORY) {
        request->directory = value;
    } else if (tag == SPAWN_CALLER_JOB) {
        request->caller_id = strtoull(value, NULL, 16);
    } else if (tag == SPAWN_INHERITED) {
        words_add(&request->environment, value);
    } else if (tag == SPAWN_VARIABLE) {
        words_add(&application->common.variables, value);
    } else if (tag == SPAWN_PROGRAM) {
        struct program program = {0};
        words_add(&program.command, value);
        application_add(application, &program);
    } else {
        return application->program_count > 0 &&
               read_program_field(&application->programs[application->program_count - 1], tag,
                                  value);
    }
    return true;
}

static bool read_request(struct spawn_request *request, const char *at, const char *end)
{
    for (; at < end && *at && memchr(at, '\0', (size_t)(end - at)); at += strlen(at) + 1) {
        if (*at == SPAWN_END && request->caller_id)
            return application_check_size(&request->application);
        if (!read_field(request, *at, at + 1))
            break;
    }
    return refuse("mpiexec does not understand the request to spawn");
}

static void answer(struct client *client)
{
    struct spawn_request request = {0};
    struct world *world = NULL;
    if (read_request(&request, client->request, client->request + client->bytes))
        world = start_world(job_plan, &request.application,
                            &(struct origin){request.directory, request.environment.items},
                            request.caller_id);
    application_free(&request.application);
    words_free(&request.environment);

    struct spawn_reply reply = {0};
    if (world)
        reply.job_id = world->id;
    else
        snprintf(reply.failure, sizeof reply.failure, "%s", refusal_text());
    send(client->watch.fd, &reply, sizeof reply, MSG_NOSIGNAL);
}

static void on_request(struct watch *watch)
{
    struct client *client = CONTAINER_OF(watch, struct client, watch);
    char bytes[16 * KIB];
    ssize_t length = read(watch->fd, bytes, sizeof bytes);
    if (length > 0) {
        client->request = reallocate(client->request, client->bytes + (size_t)length);
        memcpy(client->request + client->bytes, bytes, (size_t)length);
        client->bytes += (size_t)length;
    }
    if (length > 0 || (length < 0 && errno == EAGAIN))
        return;
    bool is_finding =
        client->bytes == sizeof(struct finding_message) && client->request[0] == FINDING_TAG;
    if (length == 0 && is_finding)
        rank_findings_answer((struct finding_message *)client->request, watch->fd);
    else if (length == 0 && client->bytes > 0)
        answer(client);
    events_remove(watch);
    close(watch->fd);
    list_remove(&client->link);
    free(client->request);
    free(client);
}

void spawn_service_accept(struct watch *listener)
{
    int connection = world_take_client(listener);
    if (connection < 0)
        return;
    struct client *client = allocate(sizeof *client);
    *client = (struct client){.watch = {connection, on_request}};
    list_append(&clients, &client->link);
    events_add(&client->watch);
}
