#include "tools/symbols/addr2line.h"

#include "shm/os/self.h"
#include "shm/os/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <paths.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 30 };

/* An answer has any number of frames, so each question is followed by one about no instruction.
 * The tool repeats that address, and gives it one frame. */
#define NO_ADDRESS "0xffffffffffffffff"

bool addr2line_start(struct addr2line *tool, const char *module)
{
    int ends[2];
    if (!socket_pair(ends))
        return false;
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = PATIENCE_SECONDS},
               sizeof(struct timeval));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, _PATH_DEVNULL, O_WRONLY, 0);
    char *arguments[] = {"addr2line", "--addresses",  "--functions", "--inlines",
                         "-e",        (char *)module, NULL};
    pid_t pid;
    int error = posix_spawnp(&pid, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error)
        close(ends[0]);
    else
        *tool = (struct addr2line){pid, fdopen(ends[0], "r")};
    errno = error;
    return !error;
}

/* The launcher reaps any child that ends, and its number may then be another process's. */
static void hang_up(struct addr2line *tool)
{
    if (!tool->answers)
        return;
    if (waitpid(tool->pid, NULL, WNOHANG) == 0 && kill(tool->pid, SIGKILL) == 0)
        waitpid(tool->pid, NULL, 0);
    fclose(tool->answers);
    tool->answers = NULL;
}

void addr2line_stop(struct addr2line *tool)
{
    hang_up(tool);
    tool->pid = 0;
}

/* Returns an allocated line with no newline. A tool that does not answer is not asked again. */
static char *read_line(struct addr2line *tool)
{
    char *line = NULL;
    size_t capacity;
    if (tool->answers && getline(&line, &capacity, tool->answers) > 0) {
        line[strcspn(line, "\n")] = '\0';
        return make_printable(line);
    }
    free(line);
    hang_up(tool);
    return copy_string(NO_ADDRESS);
}

/* Takes over both lines. The second is "FILE:LINE", perhaps with " (discriminator N)". */
static bool parse_frame(struct frame *frame, char *function, char *place)
{
    char *colon = strrchr(place, ':');
    int line = colon ? (int)strtol(colon + 1, NULL, 10) : 0;
    if (!frame || line <= 0) {
        free(function);
        free(place);
        return false;
    }
    *colon = '\0';
    if (strcmp(function, "??") == 0)
        function[0] = '\0';
    *frame = (struct frame){.function = function, .file = place, .line = line};
    return true;
}

int addr2line_ask(struct addr2line *tool, uint64_t address, struct frame frames[MAX_INLINED])
{
    char question[64];
    int length = snprintf(question, sizeof question, "0x%" PRIx64 "\n" NO_ADDRESS "\n", address);
    if (!tool->answers || send(fileno(tool->answers), question, (size_t)length, MSG_NOSIGNAL) < 0)
        return 0;
    free(read_line(tool));
    int count = 0;
    char *function;
    while (strcmp(function = read_line(tool), NO_ADDRESS) != 0)
        count +=
            parse_frame(count < MAX_INLINED ? &frames[count] : NULL, function, read_line(tool));
    free(function);
    free(read_line(tool));
    free(read_line(tool));
    return count;
}
