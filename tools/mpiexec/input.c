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

enum { CHUNK = 64 * KIB };

struct copier {
    int size;
    struct pollfd *polls; /* a pipe for each rank, then standard input */
    off_t *sent;
    int spool;
    off_t spooled;
    bool at_end;
};

/* The ranks must not take the part that they got for the whole, so their pipes stay open. */
static _Noreturn void give_up(void)
{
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
            give_up();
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

/* Runs until the launcher ends it with the rest of the job. */
static _Noreturn void copy_input(struct copier *copier)
{
    struct pollfd *input = &copier->polls[copier->size];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    copier->spool = memory_file_create(&(bool){false});
    for (;;) {
        bool wanted = false;
        for (int rank = 0; rank < copier->size; rank++)
            wanted |= feed(copier, rank);
        *input = (struct pollfd){.fd = wanted ? STDIN_FILENO : -1, .events = POLLIN};
        poll(copier->polls, (nfds_t)copier->size + 1, -1);
        if (input->revents)
            read_more(copier);
    }
}

int *input_copy_for_all(int size)
{
    int *readers = allocate((size_t)size * sizeof *readers);
    struct pollfd *polls = allocate_zeroed((size_t)size + 1, sizeof *polls);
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
