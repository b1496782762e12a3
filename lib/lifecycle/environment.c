/* MPI_INFO_ENV and MPI_Info_create_env: how this process was started. */
#include "lib/lifecycle/environment.h"
#include "impl/info.h"
#include "lib/inspect/own.h"
#include "lib/lifecycle/attach.h"
#include "shm/os/self.h"
#include "shm/settings/settings.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static struct info info_env;

const char *thread_level_name(int level)
{
    if (level == MPI_THREAD_SINGLE)
        return "MPI_THREAD_SINGLE";
    if (level == MPI_THREAD_FUNNELED)
        return "MPI_THREAD_FUNNELED";
    return level == MPI_THREAD_SERIALIZED ? "MPI_THREAD_SERIALIZED" : "MPI_THREAD_MULTIPLE";
}

static void describe_given_command(struct info *info, int argc, char **argv)
{
    char text[MPI_MAX_INFO_VAL];
    snprintf(text, sizeof text, "%s", argv[0]);
    info_set(info, "command", text);
    size_t length = 0;
    for (int i = 1; i < argc && length < sizeof text; i++)
        length +=
            (size_t)snprintf(text + length, sizeof text - length, i > 1 ? " %s" : "%s", argv[i]);
    if (argc > 1)
        info_set(info, "argv", text);
}

static void describe_own_command(struct info *info)
{
    char text[2 * MPI_MAX_INFO_VAL];
    size_t length = program_command_line(text, sizeof text);
    if (length == 0)
        return;
    char *words[] = {text, text + strlen(text) + 1};
    for (char *letter = words[1]; letter < text + length - 1; letter++)
        if (!*letter)
            *letter = ' ';
    describe_given_command(info, words[1] < text + length ? 2 : 1, words);
}

/* The same before, during and after MPI's life. */
static void describe_surroundings(struct info *info)
{
    info_set_number(info, "maxprocs", runtime_ranks_of_program());
    char host[MPI_MAX_PROCESSOR_NAME];
    runtime_host_name(host, sizeof host);
    info_set(info, "host", host);
    struct utsname machine;
    uname(&machine);
    info_set(info, "arch", machine.machine);
    char folder[MPI_MAX_INFO_VAL];
    if (getcwd(folder, sizeof folder))
        info_set(info, "wdir", folder);
    info_set(
        info, "mpi_initial_errhandler",
        settings[SETTING_INITIAL_ERRHANDLER].choices[setting_number(SETTING_INITIAL_ERRHANDLER)]);
    info_set(info, "mpi_memory_alloc_kinds", INFO_MEMORY_KINDS);
}

int impl_info_create_env(int argc, char **argv, struct info **info)
{
    *info = info_create();
    if (argc > 0 && argv)
        describe_given_command(*info, argc, argv);
    else
        describe_own_command(*info);
    describe_surroundings(*info);
    return MPI_SUCCESS;
}

void info_env_predefine(void)
{
    object_predefine(&info_env.object, OBJECT_INFO, HANDLE_BITS(MPI_INFO_ENV));
}

void info_env_fill(int thread_level)
{
    describe_own_command(&info_env);
    describe_surroundings(&info_env);
    info_set(&info_env, "thread_level", thread_level_name(thread_level));
    if (job_diagnosis()->wants_trace)
        info_set(&info_env, "ringmpi_trace", "on");
}
