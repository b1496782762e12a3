#include "shm/job/spawn.h"

#include "shm/job/directory.h"
#include "shm/job/singleton.h"
#include "shm/os/self.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void put(FILE *request, enum spawn_tag tag, const char *value)
{
    if (value && fprintf(request, "%c%s%c", tag, value, '\0') < 0)
        die("out of memory");
}

static void put_all(FILE *request, enum spawn_tag tag, char *const *values)
{
    for (; values && *values; values++)
        put(request, tag, *values);
}

/* A line with no value names a variable of the caller's, which children inherit anyway. */
static void put_assignments(FILE *request, const char *lines)
{
    while (*(lines += strspn(lines, " \t\r\n"))) {
        char *line = format_string("%.*s", (int)strcspn(lines, "\r\n"), lines);
        if (strchr(line + 1, '='))
            put(request, SPAWN_OWN_VARIABLE, line);
        lines += strlen(line);
        free(line);
    }
}

static void put_command(FILE *request, const struct spawn_command *command)
{
    put(request, SPAWN_PROGRAM, command->program);
    put_all(request, SPAWN_ARGUMENT, command->arguments);
    char *count = format_string("%d", command->count);
    put(request, SPAWN_COUNT, count);
    free(count);
    put(request, SPAWN_DIRECTORY, command->directory);
    put(request, SPAWN_PATH, command->path);
    put_assignments(request, command->variables);
}

static char *write_request(const struct job *job, const struct spawn_command *commands,
                           int command_count, char *const *variables, size_t *bytes)
{
    char *text = NULL;
    FILE *request = string_open(&text, bytes);
    char directory[PATH_MAX];
    put(request, SPAWN_CALLER_DIRECTORY, getcwd(directory, sizeof directory));
    char *id = format_string("%" PRIx64, job->id);
    put(request, SPAWN_CALLER_JOB, id);
    free(id);
    put_all(request, SPAWN_INHERITED, environ);
    put_all(request, SPAWN_VARIABLE, variables);
    for (int i = 0; i < command_count; i++)
        put_command(request, &commands[i]);
    put(request, SPAWN_END, "");
    string_close(request, &text);
    return text;
}

static bool exchange(int connection, const char *request, size_t bytes, struct spawn_reply *reply)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t sent = UNINTERRUPTED(send(connection, request + done, bytes - done, MSG_NOSIGNAL));
        if (sent < 0)
            return false;
        done += (size_t)sent;
    }
    shutdown(connection, SHUT_WR);
    ssize_t got = UNINTERRUPTED(recv(connection, reply, sizeof *reply, MSG_WAITALL));
    if (got >= 0)
        errno = ECONNRESET;
    return got == sizeof *reply;
}

static bool refuse(struct spawn_reply *reply, const char *action)
{
    snprintf(reply->failure, sizeof reply->failure, "cannot %s: %s", action, strerror(errno));
    return false;
}

bool spawn_world(struct segment *own, const struct spawn_command *commands, int command_count,
                 char *const *variables, struct spawn_reply *reply)
{
    struct job *job = job_of(own);
    *reply = (struct spawn_reply){0};
    if (!job->launcher_id && !singleton_start_launcher(own))
        return refuse(reply, "start the mpiexec that belongs to this library");
    int connection = directory_connect(job);
    if (connection < 0)
        return refuse(reply, "reach mpiexec");

    size_t bytes;
    char *request = write_request(job, commands, command_count, variables, &bytes);
    if (!exchange(connection, request, bytes, reply))
        refuse(reply, "get an answer from mpiexec");
    free(request);
    close(connection);
    return !reply->failure[0];
}
