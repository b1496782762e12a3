#include "tools/symbols/gdb.h"

#include "shm/os/self.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The launcher blocks the signals that gdb needs. Returns 0 with errno set. */
static pid_t start(char *const *arguments, const posix_spawn_file_actions_t *actions)
{
    sigset_t signals;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGINT);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    pid_t pid;
    int error = posix_spawnp(&pid, arguments[0], actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    errno = error;
    return error ? 0 : pid;
}

bool gdb_attach(int pid)
{
    char number[16];
    snprintf(number, sizeof number, "%d", pid);
    pid_t gdb = start((char *[]){"gdb", "-quiet", "-p", number, "-ex", "backtrace", NULL}, NULL);
    return gdb && UNINTERRUPTED(waitpid(gdb, NULL, 0)) == gdb;
}

/* Leaves out what gdb says about its own doings. */
static void copy_frames(FILE *out, FILE *from, int indent)
{
    char *line = NULL;
    size_t capacity;
    while (getline(&line, &capacity, from) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (line[0] == '#' || strstr(line, "Thread ") == line || strstr(line, "ptrace:"))
            fprintf(out, "%*s%s\n", indent, "", make_printable(line));
    }
    free(line);
}

bool gdb_print_stacks(FILE *out, int pid, int indent)
{
    char number[16];
    int ends[2];
    snprintf(number, sizeof number, "%d", pid);
    if (pipe(ends) != 0)
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t gdb = start((char *[]){"gdb", "-batch", "-nx", "-iex", "set debuginfod enabled off", "-p",
                                 number, "-ex", "thread apply all backtrace", NULL},
                      &actions);
    int error = errno;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *from = fdopen(ends[0], "r");
    copy_frames(out, from, indent);
    fclose(from);
    errno = error;
    return gdb && UNINTERRUPTED(waitpid(gdb, NULL, 0)) == gdb;
}
