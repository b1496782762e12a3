#include "tools/mpiexec/hold.h"

#include "shm/job/slot.h"
#include "shm/os/kernel_file.h"
#include "shm/os/self.h"
#include "tools/diagnose/proc.h"
#include "tools/mpiexec/output.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { HOLD_TICK = 100 * MILLISECOND };

static struct held_rank {
    int pid, connection;
    bool ran_under_debugger; /* at the last look */
} * held;
static int held_count;
static bool is_over;

static void say(char *line)
{
    output_say(line);
    free(line);
}

static void release_all(void)
{
    for (; held_count > 0; held_count--) {
        send(held[held_count - 1].connection, &(int32_t){0}, sizeof(int32_t), MSG_NOSIGNAL);
        close(held[held_count - 1].connection);
    }
    is_over = true;
}

void hold_rank(const struct rank *rank, int connection)
{
    int pid = slot_holder(&rank->world->segment, rank->number);
    held = reallocate(held, (size_t)(held_count + 1) * sizeof *held);
    held[held_count++] = (struct held_rank){pid, fcntl(connection, F_DUPFD_CLOEXEC, 0), false};
    if (is_over) {
        release_all();
        return;
    }
    say(format_string("%s: rank %d (%s) is held as pid %d\n", program_name(), rank->number,
                      rank->name, pid));
    if (held_count == rank->world->size)
        say(format_string("%s: attach a debugger, and then %s\n", program_name(),
                          isatty(STDIN_FILENO) ? "press Enter" : "let it continue or send a line"));
}

/* A byte at a time, since the rest of the input is a rank's. */
static bool has_line(void)
{
    char letter = 0;
    while (letter != '\n' && poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) > 0 &&
           read(STDIN_FILENO, &letter, 1) == 1)
        continue;
    return letter == '\n';
}

/* One look could fall between a debugger's attaching and its stopping the rank. */
static bool has_debugger_continued(void)
{
    for (struct held_rank *rank = held; rank < held + held_count; rank++) {
        bool runs = kernel_number("TracerPid:", "/proc/%d/status", process_number(rank->pid)) &&
                    !process_is_stopped(rank->pid);
        if (runs && rank->ran_under_debugger)
            return true;
        rank->ran_under_debugger = runs;
    }
    return false;
}

int64_t hold_look(void)
{
    static int64_t next_tick;
    if (held_count == 0)
        return NEVER;
    if (clock_nanoseconds() >= next_tick) {
        if (has_line() || (!isatty(STDIN_FILENO) && has_debugger_continued()))
            release_all();
        next_tick = clock_nanoseconds() + HOLD_TICK;
    }
    return next_tick;
}
