#include "tools/mpiexec/input.h"

#include "shm/base/base.h"
#include "shm/os/memory.h"
#include "shm/os/self.h"
#include "tools/mpiexec/reading/refusal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { CHUNK = 64 * KIB, BACKGROUND_MICROSECONDS = 1000 };

struct copier {
    int size;
    struct pollfd *polls; /* a pipe for each reader, standard input, and what ends the copying */
    off_t *sent;
    int spool;
    off_t spooled;
    bool at_end;
};

/* For the runs of one job. A file needs no copy, and each run starts at `file_start`. */
static struct {
    struct copier copier;
    struct pollfd polls[3];
    off_t sent, file_start;
    int reader;
} repeat;

/* The ranks must not take the part that they got for the whole, so their pipes stay open. */
static _Noreturn void give_up(const struct copier *copier)
{
    if (copier == &repeat.copier)
        die("cannot keep standard input for all runs: %s", strerror(errno));
    fprintf(stderr, "%s: cannot keep standard input for all ranks: %s\n", program_name(),
            strerror(errno));
    kill(getppid(), SIGTERM);
    for (;;)
        pause();
}

static void read_more(struct copier *copier)
{
    static char bytes[CHUNK];
    ssize_t length = read(STDIN_FILENO, bytes, sizeof bytes);
    copier->at_end = length == 0 || (length < 0 && errno != EAGAIN);
    for (ssize_t done = 0, written; done < length; done += written) {
        written = write(copier->spool, bytes + done, (size_t)(length - done));
        if (written < 0)
            give_up(copier);
        copier->spooled += written;
    }
}

/* Returns whether the rank has had all input so far, and wants more. */
static bool feed(struct copier *copier, int rank)
{
    struct pollfd *pipe = &copier->polls[rank];
    if (pipe->fd < 0)
        return false;
    if (pipe->revents & POLLOUT)
        sendfile(pipe->fd, copier->spool, &copier->sent[rank],
                 (size_t)(copier->spooled - copier->sent[rank]));
    bool caught_up = copier->sent[rank] == copier->spooled;
    pipe->events = caught_up ? 0 : POLLOUT;
    if ((pipe->revents & POLLERR) || (caught_up && copier->at_end)) {
        close(pipe->fd);
        pipe->fd = -1;
    }
    return caught_up && pipe->fd >= 0;
}

/* To read the terminal from the background would stop the job. */
static bool may_read(void)
{
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return foreground < 0 || foreground == getpgrp();
}

static void copy_until(struct copier *copier, int wake_fd)
{
    struct pollfd *input = &copier->polls[copier->size];
    struct pollfd *wake = input + 1;
    for (*wake = (struct pollfd){.fd = wake_fd, .events = POLLIN}; !wake->revents;) {
        bool wanted = false;
        for (int rank = 0; rank < copier->size; rank++)
            wanted |= feed(copier, rank);
        *input = (struct pollfd){.fd = wanted ? STDIN_FILENO : -1, .events = POLLIN};
        poll(copier->polls, (nfds_t)copier->size + 2, -1);
        if (input->revents && may_read())
            read_more(copier);
        else if (input->revents)
            sleep_microseconds(BACKGROUND_MICROSECONDS);
    }
}

/* Runs until the launcher ends it with the rest of the job. */
static _Noreturn void copy_input(struct copier *copier)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    copier->spool = memory_file_create(&(bool){false});
    for (;;)
        copy_until(copier, -1);
}

int *input_copy_for_all(int size)
{
    int *readers = allocate((size_t)size * sizeof *readers);
    struct pollfd *polls = allocate_zeroed((size_t)size + 2, sizeof *polls);
    int made = 0;
    for (int ends[2]; made < size && pipe2(ends, O_CLOEXEC) == 0; made++) {
        readers[made] = ends[0];
        polls[made].fd = ends[1];
        fcntl(ends[1], F_SETFL, O_NONBLOCK);
    }
    pid_t helper = made == size ? fork() : -1;
    if (helper == 0) {
        for (int rank = 0; rank < size; rank++)
            close(readers[rank]);
        off_t *sent = allocate_zeroed((size_t)size, sizeof *sent);
        copy_input(&(struct copier){.size = size, .polls = polls, .sent = sent});
    }
    if (helper < 0) {
        refusal_set(EXIT_FAILURE, "cannot copy standard input: %s", strerror(errno));
        free(readers);
        readers = NULL;
    }
    for (int rank = 0; rank < made; rank++)
        close(polls[rank].fd);
    free(polls);
    return readers;
}

void input_repeat_begin(void)
{
    if (!repeat.copier.size) {
        repeat.copier = (struct copier){.size = 1, .polls = repeat.polls, .sent = &repeat.sent};
        repeat.copier.spool = memory_file_create(&(bool){false});
        repeat.file_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    }
    int ends[2] = {-1, -1};
    if (repeat.file_start >= 0)
        lseek(STDIN_FILENO, repeat.file_start, SEEK_SET);
    else if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[1], F_SETFL, O_NONBLOCK) != 0)
        give_up(&repeat.copier);
    repeat.reader = ends[0];
    repeat.polls[0] = (struct pollfd){.fd = ends[1]};
    repeat.sent = 0;
}

void input_repeat_take(void)
{
    if (repeat.reader >= 0)
        dup2(repeat.reader, STDIN_FILENO);
    input_repeat_end();
}

void input_repeat_feed_until(int wake_fd)
{
    copy_until(&repeat.copier, wake_fd);
}

void input_repeat_end(void)
{
    if (repeat.reader >= 0)
        close(repeat.reader);
    if (repeat.polls[0].fd >= 0)
        close(repeat.polls[0].fd);
}
