#include "tools/mpiexec/terminal.h"

#include "shm/os/kernel_file.h"
#include "tools/mpiexec/events.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

static bool (*on_resize)(void);

/* All users share the machine's terminals, so a job leaves half of those that are free. */
static bool can_spare_one(void)
{
    static int allowance = -1;
    if (allowance < 0) {
        int64_t most = kernel_number("", "/proc/sys/kernel/pty/max");
        int64_t taken = kernel_number("", "/proc/sys/kernel/pty/reserve") +
                        kernel_number("", "/proc/sys/kernel/pty/nr");
        allowance = (int)max64(0, ((most ? most : INT_MAX) - taken) / 2);
    }
    return allowance > 0 && allowance-- > 0;
}

bool terminal_copy_size(int model, int master)
{
    struct winsize wanted;
    struct winsize present;
    return ioctl(model, TIOCGWINSZ, &wanted) == 0 && ioctl(master, TIOCGWINSZ, &present) == 0 &&
           memcmp(&wanted, &present, sizeof wanted) != 0 && ioctl(master, TIOCSWINSZ, &wanted) == 0;
}

bool terminal_open(int model, int ends[2])
{
    struct termios modes;
    if (tcgetattr(model, &modes) != 0 || !can_spare_one())
        return false;
    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[0] < 0)
        return false;
    const char *path = unlockpt(ends[0]) == 0 ? ptsname(ends[0]) : NULL;
    ends[1] = path ? open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC) : -1;
    if (ends[1] < 0) {
        close(ends[0]);
        return false;
    }
    /* No key is ever typed here. A pager that cannot read it turns to /dev/tty. */
    fchmod(ends[1], S_IWUSR);
    /* The user's terminal adds the carriage returns. */
    modes.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(ends[1], TCSANOW, &modes);
    terminal_copy_size(model, ends[0]);
    return true;
}

/* The kernel signals the ranks along with us, before their terminals have the new size, so they
 * need the signal again. They and their children are in our process group. */
static void on_signal(struct watch *watch)
{
    struct signalfd_siginfo signal;
    if (read(watch->fd, &signal, sizeof signal) > 0 && on_resize())
        kill(0, SIGWINCH);
}

void terminal_watch_size(bool (*resized)(void))
{
    static struct watch watch = {.ready = on_signal};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGWINCH);
    sigaddset(&signals, SIGCONT); /* a job hears of no resize while it is not in the foreground */
    sigprocmask(SIG_BLOCK, &signals, NULL);
    on_resize = resized;
    watch.fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (watch.fd >= 0)
        events_add(&watch);
}
