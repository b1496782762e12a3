#include "tools/mpiexec/output.h"

#include "shm/os/self.h"
#include "tools/mpiexec/events.h"
#include "tools/mpiexec/plan/pattern.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/relay.h"
#include "tools/mpiexec/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* One distinct file that output goes to. Ranks never write to it themselves, because few programs
 * notice a write that fails. */
struct destination {
    struct sink sink;
    struct list link;
    dev_t device;
    ino_t inode;
    char *path;        /* NULL for our own standard output or error */
    bool is_of_a_rank; /* so it is closed when its writers are gone */
};

static const struct output_options *options;
static const char *tag_patterns[CHANNEL_COUNT];
static struct list destinations = LIST_INITIALIZER(destinations);
static struct destination *standard_error;

/* NULL for a channel on which each rank has a file of its own. */
static struct destination *shared_destinations[CHANNEL_COUNT];

/* The first file that lost output, and how many did. */
static struct {
    int error, count;
    char *name;
} loss;
static bool reader_has_left;

static struct destination *destination_at(struct list *link)
{
    return CONTAINER_OF(link, struct destination, link);
}

/* Takes over `path` and, if that is not NULL, `fd`. */
static struct destination *destination_for(int fd, char *path, bool is_of_a_rank)
{
    struct stat file = {0};
    fstat(fd, &file);
    LIST_FOR_EACH (link, &destinations) {
        struct destination *known = destination_at(link);
        if (file.st_dev != known->device || file.st_ino != known->inode)
            continue;
        if (path)
            close(fd);
        free(path);
        return known;
    }
    struct destination *destination = allocate(sizeof *destination);
    *destination = (struct destination){
        .device = file.st_dev, .inode = file.st_ino, .path = path, .is_of_a_rank = is_of_a_rank};
    sink_init(&destination->sink, fd);
    list_append(&destinations, &destination->link);
    return destination;
}

/* Some file systems report a full disk only when the file is closed. */
static void close_file(struct destination *destination)
{
    int error = destination->sink.error;
    if (destination->path && close(destination->sink.fd) != 0 && !error)
        error = errno;
    reader_has_left |= error == EPIPE;
    if (error && error != EPIPE && loss.count++ == 0) {
        loss.error = error;
        loss.name = copy_string(destination->path ? destination->path : "output");
    }
}

static void make_parent_folders(char *path)
{
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

static const char *advice_on(int error)
{
    return error == EMFILE ? ". Each rank needs two, and its files as many: raise `ulimit -Hn`."
                           : "";
}

/* A spawned world adds to the files of the first. Returns NULL with a refusal. */
static struct destination *open_file(const char *pattern, int world, int rank)
{
    char *path = pattern_expand(pattern, world, rank);
    make_parent_folders(path);
    int mode = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | (world == 0 ? O_TRUNC : 0);
    int fd = open(path, mode, 0666);
    if (fd >= 0)
        return destination_for(fd, path, pattern_depends_on_rank(pattern));
    refusal_set(EXIT_FAILURE, "cannot write %s: %s%s", path, strerror(errno), advice_on(errno));
    free(path);
    return NULL;
}

static bool resize_terminals(void)
{
    bool any_changed = false;
    LIST_FOR_EACH (link, &destinations)
        any_changed |= sink_resize_terminals(&destination_at(link)->sink);
    return any_changed;
}

static const char *tag_pattern_of(int channel)
{
    const char *given = options->tag_patterns[channel];
    if (!options->has_timestamps)
        return given;
    const char *channel_name = channel == CHANNEL_OUT ? "<stdout>: " : "<stderr>: ";
    return format_string("[%%T]%s", given ? given : channel_name);
}

/* A write past `ulimit -f` then fails like one to a full disk. Ranks get their own mask back. */
static void survive_file_size_limit(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

bool output_start(const struct output_options *chosen)
{
    options = chosen;
    survive_file_size_limit();
    if (isatty(STDOUT_FILENO) || isatty(STDERR_FILENO))
        terminal_watch_size(resize_terminals);
    standard_error = destination_for(STDERR_FILENO, NULL, false);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        tag_patterns[channel] = tag_pattern_of(channel);
        const char *pattern = options->file_patterns[channel];
        if (pattern && pattern_depends_on_rank(pattern))
            continue;
        shared_destinations[channel] = pattern
                                           ? open_file(pattern, 0, 0)
                                           : destination_for(STDOUT_FILENO + channel, NULL, false);
        if (!shared_destinations[channel])
            return false;
    }
    return true;
}

static struct destination *destination_of(int channel, int world, int rank)
{
    struct destination *shared = shared_destinations[channel];
    return shared ? shared : open_file(options->file_patterns[channel], world, rank);
}

/* Returns the end that the rank writes to, or -1 with a refusal. */
static int open_stream(struct destination *destination, struct tag tag)
{
    int ends[2];
    if (!terminal_open(destination->sink.fd, ends) && pipe2(ends, O_CLOEXEC) != 0) {
        refusal_set(EXIT_FAILURE, "cannot make a pipe for rank %d: %s%s", tag.rank, strerror(errno),
                    advice_on(errno));
        return -1;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    sink_add_stream(&destination->sink, ends[0], tag);
    return ends[1];
}

static bool tags_are_alike(void)
{
    return !tag_patterns[CHANNEL_OUT] ||
           strcmp(tag_patterns[CHANNEL_OUT], tag_patterns[CHANNEL_ERROR]) == 0;
}

bool output_open(int world, int rank, int fds[CHANNEL_COUNT])
{
    struct destination *out = destination_of(CHANNEL_OUT, world, rank);
    struct destination *error =
        out && !options->merged ? destination_of(CHANNEL_ERROR, world, rank) : out;
    if (!error)
        return false;
    fds[CHANNEL_OUT] = open_stream(out, (struct tag){tag_patterns[CHANNEL_OUT], world, rank});
    fds[CHANNEL_ERROR] = fds[CHANNEL_OUT];
    /* One pipe keeps a rank's output and errors in the order that it wrote them. */
    if (fds[CHANNEL_OUT] < 0 || options->merged || (out == error && tags_are_alike()))
        return fds[CHANNEL_OUT] >= 0;
    fds[CHANNEL_ERROR] = open_stream(error, (struct tag){tag_patterns[CHANNEL_ERROR], world, rank});
    if (fds[CHANNEL_ERROR] < 0)
        close(fds[CHANNEL_OUT]);
    return fds[CHANNEL_ERROR] >= 0;
}

int64_t output_keep_moving(void)
{
    int64_t deadline = NEVER;
    for (struct list *link = destinations.next, *next; link != &destinations; link = next) {
        struct destination *destination = destination_at(link);
        next = link->next;
        deadline = min64(deadline, sink_keep_moving(&destination->sink));
        if (!destination->is_of_a_rank || !list_is_empty(&destination->sink.streams))
            continue;
        close_file(destination);
        list_remove(link);
        free(destination->path);
        free(destination);
    }
    return deadline;
}

bool output_is_open(void)
{
    LIST_FOR_EACH (link, &destinations)
        if (!list_is_empty(&destination_at(link)->sink.streams))
            return true;
    return false;
}

void output_say(const char *lines)
{
    LIST_FOR_EACH (link, &destinations)
        sink_drain(&destination_at(link)->sink, false);
    sink_say(&standard_error->sink, lines);
}

static void report_loss(void)
{
    char *others = loss.count > 1 ? format_string(" and %d more", loss.count - 1) : copy_string("");
    char *line = format_string("%s: cannot write %s%s: %s\n", program_name(), loss.name, others,
                               strerror(loss.error));
    sink_say(&standard_error->sink, line);
    free(line);
    free(others);
}

int output_finish(void)
{
    LIST_FOR_EACH (link, &destinations) {
        sink_drain(&destination_at(link)->sink, true);
        close_file(destination_at(link));
    }
    if (loss.count > 0)
        report_loss();
    return loss.count > 0 ? loss.error : reader_has_left ? EPIPE : 0;
}
