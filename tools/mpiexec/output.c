#include "tools/mpiexec/output.h"

#include "tools/mpiexec/events.h"
#include "tools/mpiexec/pattern.h"
#include "tools/mpiexec/refusal.h"
#include "tools/mpiexec/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct output_options *options;

/* One for each distinct file, out of standard error and the two channels' destinations. */
static struct sink sinks[1 + CHANNEL_COUNT];
static struct stat sink_files[ARRAY_LENGTH(sinks)];
static int sink_count;

/* NULL for a channel on which each rank has a file of its own. */
static struct sink *channel_sinks[CHANNEL_COUNT];

static struct sink *sink_for(int fd)
{
    struct stat file = {0};
    fstat(fd, &file);
    for (int i = 0; i < sink_count; i++)
        if (file.st_dev == sink_files[i].st_dev && file.st_ino == sink_files[i].st_ino)
            return &sinks[i];
    sink_files[sink_count] = file;
    sink_init(&sinks[sink_count], fd);
    return &sinks[sink_count++];
}

static void make_parent_folders(char *path)
{
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, ACCESSPERMS);
        *slash = '/';
    }
}

/* A spawned world adds to the files of the first. Returns -1 with a refusal. */
static int open_file(const char *pattern, int world, int rank)
{
    char *path = pattern_expand(pattern, world, rank);
    make_parent_folders(path);
    int mode = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (world == 0 ? O_TRUNC : 0);
    int fd = open(path, mode, DEFFILEMODE);
    if (fd < 0)
        refusal_set(EXIT_FAILURE, "cannot write %s: %s", path, strerror(errno));
    free(path);
    return fd;
}

bool output_start(const struct output_options *chosen)
{
    options = chosen;
    sink_for(STDERR_FILENO);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        const char *pattern = options->file_patterns[channel];
        if (pattern && pattern_depends_on_rank(pattern))
            continue;
        int fd = pattern ? open_file(pattern, 0, 0) : STDOUT_FILENO + channel;
        if (fd < 0)
            return false;
        channel_sinks[channel] = sink_for(fd);
    }
    return true;
}

static int open_channel(int channel, int world, int rank)
{
    if (!channel_sinks[channel])
        return open_file(options->file_patterns[channel], world, rank);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        refusal_set(EXIT_FAILURE, "cannot make a pipe for rank %d: %s%s", rank, strerror(errno),
                    errno == EMFILE ? ". Each rank needs two: raise `ulimit -Hn`." : "");
        return -1;
    }
    const char *tag = options->tag_patterns[channel];
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    sink_add_stream(channel_sinks[channel], ends[0], tag ? pattern_expand(tag, world, rank) : NULL);
    return ends[1];
}

/* One pipe keeps a rank's output and errors in the order that it wrote them. */
static bool channels_share_a_pipe(void)
{
    char *const *tags = options->tag_patterns;
    bool same_tags = !tags[CHANNEL_OUT] || strcmp(tags[CHANNEL_OUT], tags[CHANNEL_ERROR]) == 0;
    struct sink *sink = channel_sinks[CHANNEL_OUT];
    return options->merged || (same_tags && sink && sink == channel_sinks[CHANNEL_ERROR]);
}

bool output_open(int world, int rank, int fds[CHANNEL_COUNT])
{
    fds[CHANNEL_OUT] = open_channel(CHANNEL_OUT, world, rank);
    if (fds[CHANNEL_OUT] < 0)
        return false;
    fds[CHANNEL_ERROR] =
        channels_share_a_pipe() ? fds[CHANNEL_OUT] : open_channel(CHANNEL_ERROR, world, rank);
    if (fds[CHANNEL_ERROR] < 0)
        close(fds[CHANNEL_OUT]);
    return fds[CHANNEL_ERROR] >= 0;
}

int64_t output_keep_moving(void)
{
    int64_t deadline = NEVER;
    for (int i = 0; i < sink_count; i++)
        deadline = min64(deadline, sink_keep_moving(&sinks[i]));
    return deadline;
}

bool output_is_open(void)
{
    for (int i = 0; i < sink_count; i++)
        if (!list_is_empty(&sinks[i].streams))
            return true;
    return false;
}

void output_say(const char *lines)
{
    for (int i = 0; i < sink_count; i++)
        sink_drain(&sinks[i], false);
    sink_say(&sinks[0], lines);
}

int output_finish(void)
{
    int error = 0;
    for (int i = 0; i < sink_count; i++) {
        sink_drain(&sinks[i], true);
        if (sinks[i].error)
            error = sinks[i].error;
    }
    if (error && error != EPIPE)
        fprintf(stderr, "%s: cannot write output: %s\n", program_invocation_short_name,
                strerror(error));
    return error;
}
