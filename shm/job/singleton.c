#include "shm/job/singleton.h"

#include "shm/job/directory.h"
#include "shm/job/finding.h"
#include "shm/os/self.h"
#include "shm/os/socket.h"
#include "shm/os/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    bool is_running;
    pid_t pid;
    int socket;
    struct process *process;
    pthread_t watcher;
} launcher;

/* The library is in lib/ or in lib/ringmpi/mpich/, and mpiexec in bin/. */
static bool find_mpiexec(char path[PATH_MAX])
{
    char library[PATH_MAX];
    module_find(&launcher, library, sizeof library);
    if (!realpath(library, path))
        return false;
    for (char *slash; (slash = strrchr(path, '/')); *slash = '\0')
        if (strcmp(slash, "/lib") == 0)
            return snprintf(slash, (size_t)(path + PATH_MAX - slash), "/bin/mpiexec") > 0;
    return false;
}

/* Returns 0 or an error number. */
static int run_mpiexec(int listener, int socket)
{
    char mpiexec[PATH_MAX];
    if (!find_mpiexec(mpiexec))
        return ENOENT;
    char numbers[2][16];
    snprintf(numbers[0], sizeof numbers[0], "%d", listener);
    snprintf(numbers[1], sizeof numbers[1], "%d", socket);
    char *arguments[] = {mpiexec, SINGLETON_FLAG, numbers[0], numbers[1], NULL};

    /* dup2() keeps a descriptor open across exec, but before glibc 2.29 only one from a copy. */
    int copies[] = {fcntl(listener, F_DUPFD_CLOEXEC, 0), fcntl(socket, F_DUPFD_CLOEXEC, 0)};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, copies[0], listener);
    posix_spawn_file_actions_adddup2(&actions, copies[1], socket);
    int error = posix_spawn(&launcher.pid, mpiexec, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(copies[0]);
    close(copies[1]);
    return error;
}

static void *watch_launcher(void *unused)
{
    unsigned char status = EXIT_FAILURE;
    if (UNINTERRUPTED(recv(launcher.socket, &status, 1, 0)) != 1)
        dprintf(STDERR_FILENO, "ringmpi: the mpiexec that ran the spawned processes is gone\n");
    waitpid(launcher.pid, NULL, 0);
    if (status == 0)
        return unused;
    if (ftrylockfile(stdout) == 0)
        fflush(stdout);
    _exit(status);
}

static void finish_with_launcher(void)
{
    if (!launcher.is_running)
        return;
    fflush(NULL);
    if (atomic_load(&launcher.process->state) == PROCESS_FINALIZED)
        send(launcher.socket, "", 1, MSG_NOSIGNAL);
    shutdown(launcher.socket, SHUT_WR);
    pthread_join(launcher.watcher, NULL);
}

/* The launcher learns of the program's end only when the last copy of the socket closes. */
static void let_go_in_child(void)
{
    if (launcher.is_running)
        close(launcher.socket);
    launcher.is_running = false;
}

static int launch_and_watch(int listener)
{
    int ends[2];
    if (!socket_pair(ends))
        return errno;
    launcher.socket = ends[0];
    int error = run_mpiexec(listener, ends[1]);
    close(ends[1]);
    if (error)
        close(ends[0]);
    else
        launcher.watcher = thread_start("mpiexec", watch_launcher, NULL);
    return error;
}

bool singleton_start_launcher(struct segment *own)
{
    if (launcher.is_running)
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
    job_describe(job, (char *[]){(char *)program_path(), NULL});
    launcher.is_running = true;
    launcher.process = &job->processes[0];
    atexit(finish_with_launcher);
    pthread_atfork(NULL, NULL, let_go_in_child);
    return true;
}

int singleton_start_reporter(pid_t *pid)
{
    char mpiexec[PATH_MAX];
    char number[16];
    int ends[2];
    if (!find_mpiexec(mpiexec) || !socket_pair(ends))
        return -1;
    snprintf(number, sizeof number, "%d", ends[1]);
    fcntl(ends[1], F_SETFD, 0);
    if (posix_spawn(pid, mpiexec, NULL, NULL, (char *[]){mpiexec, FINDING_FLAG, number, NULL},
                    environ) != 0)
        *pid = 0;
    close(ends[1]);
    return ends[0];
}
