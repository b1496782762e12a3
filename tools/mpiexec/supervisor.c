#include "tools/mpiexec/supervisor.h"

#include "shm/base/base.h"
#include "shm/os/self.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Tells the launcher to end everything at once. Unlike an event, it works in a blocked write. */
#define GIVE_UP_SIGNAL SIGPWR

static sigset_t original_mask;

const sigset_t *supervisor_original_mask(void)
{
    return &original_mask;
}

bool signal_ends_job(int signal)
{
    return signal != SIGUSR1 && signal != SIGUSR2;
}

bool signal_reached_everyone(int signal, int code)
{
    return code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
}

static pid_t leading_number(const char *text)
{
    pid_t number = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        number = 10 * number + (*text - '0');
    return number;
}

/* Only a child can be waited for. */
static bool is_child(pid_t pid)
{
    siginfo_t info;
    return pid > 0 && waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

enum reach { ALL_SESSIONS, OWN_SESSION };

static bool is_within(enum reach reach, pid_t pid)
{
    return is_child(pid) && (reach == ALL_SESSIONS || getsid(pid) == getsid(0));
}

/* Returns how many there were. */
static int signal_children(int signal, enum reach reach)
{
    alignas(struct dirent64) char entries[8 * KIB];
    int count = 0;
    int processes = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (ssize_t bytes;
         (bytes = syscall(SYS_getdents64, processes, entries, sizeof entries)) > 0;) {
        for (char *at = entries; at < entries + bytes;) {
            struct dirent64 *entry = (void *)at;
            pid_t pid = leading_number(entry->d_name);
            count += is_within(reach, pid) && kill(pid, signal) == 0;
            at += entry->d_reclen;
        }
    }
    close(processes);
    return count;
}

/* The children of each generation that we kill become ours. */
static void end_descendants(enum reach reach)
{
    for (int killed; waitpid(-1, NULL, WNOHANG) >= 0;) {
        killed = signal_children(SIGKILL, reach);
        if (killed == 0)
            return;
        while (killed-- > 0)
            waitpid(-1, NULL, 0);
    }
}

void supervisor_end_descendants(void)
{
    end_descendants(ALL_SESSIONS);
}

void supervisor_end_stragglers(void)
{
    end_descendants(OWN_SESSION);
}

bool supervisor_has_stragglers(void)
{
    return signal_children(0, OWN_SESSION) > 0;
}

static void give_up(int signal)
{
    supervisor_end_descendants();
    _exit(128 + signal);
}

void supervisor_choose_signals(sigset_t *signals, bool debugging)
{
    static const int heard[] = {SIGCHLD, SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGUSR1, SIGUSR2};
    sigemptyset(signals);
    for (size_t i = 0; i < ARRAY_LENGTH(heard); i++)
        sigaddset(signals, heard[i]);
    signal(SIGCHLD, SIG_DFL);

    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
        sigdelset(signals, SIGHUP); /* as nohup asks */
    if (debugging) {
        signal(SIGINT, SIG_IGN); /* Ctrl-C is for gdb */
        sigdelset(signals, SIGINT);
    }
}

static _Noreturn void exit_after_launcher(int status, int ending_signal)
{
    if (WIFEXITED(status))
        _exit(ending_signal ? 128 + ending_signal : WEXITSTATUS(status));
    supervisor_end_descendants();
    fprintf(stderr, "%s: the launcher was killed by signal %d (%s)\n", program_name(),
            WTERMSIG(status), strsignal(WTERMSIG(status)));
    _exit(128 + WTERMSIG(status));
}

static _Noreturn void supervise(pid_t launcher, sigset_t signals, unsigned patience_seconds)
{
    int ending_signal = 0;
    bool gave_up = false;
    sigaddset(&signals, SIGALRM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    for (;;) {
        siginfo_t info;
        int status;
        int signal = sigwaitinfo(&signals, &info);
        if (signal == SIGCHLD) {
            if (waitpid(launcher, &status, WNOHANG) == launcher)
                exit_after_launcher(status, gave_up ? ending_signal : 0);
        } else if (signal == SIGALRM && ending_signal) {
            gave_up = true;
            kill(launcher, GIVE_UP_SIGNAL);
            kill(launcher, SIGCONT);
        } else if (signal > 0) {
            if (!signal_reached_everyone(signal, info.si_code))
                kill(launcher, signal == SIGALRM ? SIGTERM : signal);
            if (signal_ends_job(signal) && !ending_signal) {
                ending_signal = signal;
                alarm(patience_seconds);
            }
        }
    }
}

static void become_launcher(pid_t supervisor)
{
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGPIPE);
    sigprocmask(SIG_BLOCK, &mask, NULL);
    sigemptyset(&mask);
    sigaddset(&mask, GIVE_UP_SIGNAL);
    sigprocmask(SIG_UNBLOCK, &mask, NULL);
    sigaction(GIVE_UP_SIGNAL, &(struct sigaction){.sa_handler = give_up}, NULL);

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, GIVE_UP_SIGNAL);
    if (getppid() != supervisor)
        _exit(EXIT_FAILURE);
    /* So that `killall -9 mpiexec` leaves one of us to clean up. */
    prctl(PR_SET_NAME, "ringmpi-job");
}

void supervisor_start(sigset_t *signals, bool debugging, unsigned patience_seconds)
{
    supervisor_choose_signals(signals, debugging);
    sigprocmask(SIG_BLOCK, signals, &original_mask);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t supervisor = getpid();
    pid_t launcher = fork();
    if (launcher < 0)
        die("cannot start the job: %s", strerror(errno));
    if (launcher > 0)
        supervise(launcher, *signals, patience_seconds);
    become_launcher(supervisor);
}
