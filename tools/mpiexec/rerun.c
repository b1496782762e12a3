#include "tools/mpiexec/rerun.h"

#include "shm/os/memory.h"
#include "tools/mpiexec/input.h"
#include "tools/mpiexec/supervisor.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static sigset_t original_mask;

/* They stay blocked between runs, so that one that comes then ends the next run. */
static int open_signals(void)
{
    static int fd = -1;
    if (fd >= 0)
        return fd;
    sigset_t signals;
    supervisor_choose_signals(&signals, false);
    sigprocmask(SIG_BLOCK, &signals, &original_mask);
    fd = signalfd(-1, &signals, SFD_CLOEXEC);
    if (fd < 0)
        die("cannot wait for signals: %s", strerror(errno));
    return fd;
}

static int open_capture(void)
{
    int fd = memory_file_create(&(bool){false});
    if (fd < 0)
        die("cannot keep a run's output: %s", strerror(errno));
    return fd;
}

static void become_run(const struct rerun *run, pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    input_repeat_take();
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        dup2(run->outputs[channel], STDOUT_FILENO + channel);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

static void pass_signal_on(struct rerun *run, pid_t child, const struct signalfd_siginfo *info)
{
    int signal = (int)info->ssi_signo;
    /* The terminal's signal misses a run that had not begun, and a second one does no harm. */
    kill(child, signal);
    if (signal_ends_job(signal) && !run->was_interrupted) {
        run->was_interrupted = true;
        run->exit_status = 128 + signal;
    }
}

static void await_end(struct rerun *run, pid_t child, int signals)
{
    int status;
    while (waitpid(child, &status, WNOHANG) != child) {
        struct signalfd_siginfo info;
        input_repeat_feed_until(signals);
        if (read(signals, &info, sizeof info) == sizeof info && info.ssi_signo != SIGCHLD)
            pass_signal_on(run, child, &info);
    }
    if (!run->was_interrupted)
        run->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

struct rerun rerun_job(int (*run_job)(void *subject), void *subject)
{
    int signals = open_signals();
    struct rerun run = {.outputs = {open_capture(), open_capture()}};
    input_repeat_begin();
    fflush(NULL);
    int64_t start = clock_nanoseconds();
    pid_t parent = getpid();
    pid_t child = fork();
    if (child < 0)
        die("cannot start the job: %s", strerror(errno));
    if (child == 0) {
        become_run(&run, parent);
        exit(run_job(subject));
    }
    await_end(&run, child, signals);
    run.nanoseconds = clock_nanoseconds() - start;
    input_repeat_end();
    return run;
}

static void copy_out(int capture, FILE *out)
{
    char bytes[16 * KIB];
    ssize_t length;
    for (off_t at = 0; (length = pread(capture, bytes, sizeof bytes, at)) > 0; at += length)
        fwrite(bytes, 1, (size_t)length, out);
    if (fflush(out) != 0 || ferror(out))
        die("cannot write output: %s", strerror(errno));
}

void rerun_show_output(const struct rerun *run)
{
    copy_out(run->outputs[CHANNEL_OUT], stdout);
    copy_out(run->outputs[CHANNEL_ERROR], stderr);
}

void rerun_close(struct rerun *run)
{
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        close(run->outputs[channel]);
}
