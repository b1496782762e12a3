/* Spawning: the launcher starts a new world, which connects to a port of its parents' root. */
#include "shm/job/spawn.h"

#include "impl/comm.h"
#include "impl/dynamic.h"
#include "lib/collective/internal.h"
#include "lib/dynamic/connect.h"
#include "lib/dynamic/port.h"
#include "lib/dynamic/spawn.h"
#include "lib/info/info.h"
#include "lib/object/checks.h"
#include "lib/process/runtime.h"
#include "shm/job/directory.h"
#include "shm/settings/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PARENT_VARIABLE JOB_VARIABLE "_PARENT"

enum { CHECK_MILLISECONDS = 500 };

/* A handle, so that it goes stale when the user frees the communicator. */
static MPI_Comm parent_handle = MPI_COMM_NULL;

/* The arguments that only the root looks at. */
struct spawn_arguments {
    int count;
    const char *const *programs;
    char **const *arguments; /* or NULL */
    const int *sizes;
    const MPI_Info *infos;
};

static int check_arguments(const struct spawn_arguments *asked)
{
    if (asked->count < 1)
        return fail(MPI_ERR_ARG, "count is %d, but must be positive", asked->count);
    if (!asked->programs || !asked->sizes || !asked->infos)
        return reject_null(MPI_ERR_ARG, "an array of commands, maxprocs or info");
    for (int i = 0; i < asked->count; i++) {
        if (!asked->programs[i])
            return reject_null(MPI_ERR_ARG, "the command");
        if (asked->sizes[i] < 1)
            return fail(MPI_ERR_ARG, "maxprocs is %d, but must be positive", asked->sizes[i]);
        if (asked->infos[i] != MPI_INFO_NULL && !info_from_handle(asked->infos[i]))
            return reject_handle(OBJECT_INFO, HANDLE_BITS(asked->infos[i]), "info");
    }
    return MPI_SUCCESS;
}

/* The setting that the first command's hint asks for, or NULL. */
static char *errhandler_variable(const struct spawn_arguments *asked)
{
    const struct setting *setting = &settings[SETTING_INITIAL_ERRHANDLER];
    for (const char *const *choice = setting->choices; *choice; choice++)
        if (info_value_is(info_from_handle(asked->infos[0]), "mpi_initial_errhandler", *choice))
            return format_string("%s=%s", setting->name, *choice);
    return NULL;
}

/* Open MPI's hints for the environment, each with a NAME=VALUE on every line. */
static char *variables_in(const struct info *info)
{
    const char *hints[] = {info_get(info, "env"), info_get(info, "PMIX_ENVAR"),
                           info_get(info, "ompi_param")};
    return format_string("%s\n%s\n%s", hints[0] ? hints[0] : "", hints[1] ? hints[1] : "",
                         hints[2] ? hints[2] : "");
}

static int start_world(const struct spawn_arguments *asked, const char *port, uint64_t *world)
{
    struct spawn_command *commands = allocate((size_t)asked->count * sizeof *commands);
    for (int i = 0; i < asked->count; i++) {
        const struct info *info = info_from_handle(asked->infos[i]);
        commands[i] = (struct spawn_command){
            .program = asked->programs[i],
            .arguments = asked->arguments ? asked->arguments[i] : NULL,
            .count = asked->sizes[i],
            .directory = info_get(info, "wdir"),
            .path = info_get(info, "path"),
            .variables = variables_in(info),
        };
    }
    char *variables[] = {format_string(PARENT_VARIABLE "=%s", port), errhandler_variable(asked),
                         NULL};
    struct spawn_reply reply = {0};
    bool started = spawn_world(&runtime.segment, commands, asked->count, variables, &reply);
    free(variables[0]);
    free(variables[1]);
    for (int i = 0; i < asked->count; i++)
        free(commands[i].variables);
    free(commands);
    *world = reply.job_id;
    return started ? MPI_SUCCESS : fail(MPI_ERR_SPAWN, "%s", reply.failure);
}

static bool has_ended(uint64_t world)
{
    struct segment segment;
    if (!directory_fetch_segment(&segment, world))
        return true;
    segment_close(&segment);
    return false;
}

/* The launcher sees to children that fail, but those that use only sessions end in good order. */
static int accept_world(uint64_t world, const char *port, int *connection)
{
    while (port_accept(port, CHECK_MILLISECONDS, connection) == MPI_SUCCESS) {
        if (*connection >= 0)
            return MPI_SUCCESS;
        if (has_ended(world))
            return fail(MPI_ERR_SPAWN, "the spawned processes ended without calling MPI_Init");
    }
    return MPI_ERR_SPAWN;
}

static int start_and_accept(const struct spawn_arguments *asked, int *connection)
{
    char port[PORT_NAME_BYTES];
    uint64_t world;
    if (impl_open_port(port) != MPI_SUCCESS)
        return MPI_ERR_SPAWN;
    int error = start_world(asked, port, &world);
    if (!error)
        error = accept_world(world, port, connection);
    impl_close_port(port);
    return error;
}

static int spawn(const struct spawn_arguments *asked, int root, struct comm *comm,
                 struct comm **intercomm, int *errcodes)
{
    int error = check_rooted(comm, root);
    if (error)
        return error;
    int connection = -1;
    int64_t total = 0;
    if (comm->rank == root && !(error = check_arguments(asked))) {
        for (int i = 0; i < asked->count; i++)
            total += asked->sizes[i];
        error = start_and_accept(asked, &connection);
    }
    comm_bcast(comm, &total, sizeof total, root);
    error = connect_at_root(comm, root, error, connection, MPI_ERR_SPAWN, intercomm);
    for (int64_t i = 0; errcodes != MPI_ERRCODES_IGNORE && i < total; i++)
        errcodes[i] = error;
    return error;
}

int impl_comm_spawn(const char *command, char **argv, int maxprocs, struct info *info, int root,
                    struct comm *comm, struct comm **intercomm, int *array_of_errcodes)
{
    struct spawn_arguments asked = {1, &command, &argv, &maxprocs,
                                    &(MPI_Info){info_to_handle(info)}};
    return spawn(&asked, root, comm, intercomm, array_of_errcodes);
}

int impl_comm_spawn_multiple(int count, char **array_of_commands, char ***array_of_argv,
                             const int *array_of_maxprocs, const MPI_Info *array_of_info, int root,
                             struct comm *comm, struct comm **intercomm, int *array_of_errcodes)
{
    struct spawn_arguments asked = {count, (const char *const *)array_of_commands, array_of_argv,
                                    array_of_maxprocs, array_of_info};
    return spawn(&asked, root, comm, intercomm, array_of_errcodes);
}

int impl_comm_get_parent(struct comm **parent)
{
    *parent = comm_from_handle(parent_handle);
    return MPI_SUCCESS;
}

int spawn_connect_to_parents(void)
{
    if (!runtime.job->spawned)
        return MPI_SUCCESS;
    struct comm *parent = NULL;
    /* The parents are sure to accept, though a debugger may be holding them. */
    struct info *patience = info_create();
    info_set_number(patience, "timeout", -1);
    int error = impl_comm_connect(getenv(PARENT_VARIABLE), patience, 0, &comm_world, &parent);
    object_release(&patience->object);
    if (error)
        return fail(error, "cannot reach the processes that spawned this one\n  %s",
                    failure_text());
    parent_handle = comm_to_handle(parent);
    return impl_comm_set_name(parent, "MPI_COMM_PARENT");
}
