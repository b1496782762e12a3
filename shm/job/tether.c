#include "shm/job/tether.h"

#include "shm/job/directory.h"
#include "shm/os/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    bool is_held;
    pid_t launcher;
    int socket;
    struct process *process;
    pthread_t watcher;
} tether;

/* The library is in lib/ or in lib/ringmpi/mpich/, and mpiexec in bin/. */
static char *find_mpiexec(void)
{
    Dl_info info;
    char *folder = dladdr(&tether, &info) ? realpath(info.dli_fname, NULL) : NULL;
    char *found = NULL;
    for (char *slash; folder && !found && (slash = strrchr(folder, '/'));) {
        bool is_lib = strcmp(slash, "/lib") == 0;
        *slash = '\0';
        if (is_lib)
            found = format_string("%s/bin/mpiexec", folder);
    }
    free(folder);
    return found;
}

/* Returns 0 or an error number. */
static int start_launcher(int listener, int socket)
{
    char *mpiexec = find_mpiexec();
    if (!mpiexec)
        return ENOENT;
    char numbers[2][16];
    snprintf(numbers[0], sizeof numbers[0], "%d", listener);
    snprintf(numbers[1], sizeof numbers[1], "%d", socket);
    char *arguments[] = {mpiexec, TETHER_FLAG, numbers[0], numbers[1], NULL};

    /* Duplicating a descriptor onto itself keeps it open across exec. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, listener, listener);
    posix_spawn_file_actions_adddup2(&actions, socket, socket);
    int error = posix_spawn(&tether.launcher, mpiexec, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    free(mpiexec);
    return error;
}

static void *watch_launcher(void *unused)
{
    unsigned char status = EXIT_FAILURE;
    if (TEMP_FAILURE_RETRY(recv(tether.socket, &status, 1, 0)) != 1)
        dprintf(STDERR_FILENO, "ringmpi: the mpiexec that ran the spawned processes is gone\n");
    waitpid(tether.launcher, NULL, 0);
    if (status == 0)
        return unused;
    if (ftrylockfile(stdout) == 0)
        fflush(stdout);
    _exit(status);
}

static void finish_with_launcher(void)
{
    if (!tether.is_held)
        return;
    fflush(NULL);
    if (atomic_load(&tether.process->state) == PROCESS_FINALIZED)
        send(tether.socket, "", 1, MSG_NOSIGNAL);
    shutdown(tether.socket, SHUT_WR);
    pthread_join(tether.watcher, NULL);
}

/* The launcher learns of the program's end only when the last copy of the socket closes. */
static void let_go_in_child(void)
{
    if (tether.is_held)
        close(tether.socket);
    tether.is_held = false;
}

static int launch_and_watch(int listener)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    tether.socket = ends[0];
    int error = start_launcher(listener, ends[1]);
    close(ends[1]);
    if (error)
        close(ends[0]);
    else
        tether.watcher = thread_start("tether", watch_launcher, NULL);
    return error;
}

bool tether_to_launcher(struct segment *own)
{
    if (tether.is_held)
        return true;
    int listener = directory_publish(own);
    if (listener < 0)
        return false;
    int error = launch_and_watch(listener);
    close(listener);
    errno = error;
    if (error)
        return false;

    struct job *job = job_of(own);
    job_describe(job, (char *[]){program_invocation_name, NULL});
    tether.is_held = true;
    tether.process = &job->processes[0];
    atexit(finish_with_launcher);
    pthread_atfork(NULL, NULL, let_go_in_child);
    return true;
}
