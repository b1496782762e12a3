#include "tools/mpiexec/relay.h"

#include "shm/settings/settings.h"
#include "tools/mpiexec/events.h"
#include "tools/mpiexec/plan/pattern.h"
#include "tools/mpiexec/terminal.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    LONGEST_HOLD = 900 * MILLISECOND,
    READ_BYTES = 64 * KIB,
    /* Past this a queued stream is not read, so its rank waits instead of filling our memory. */
    LARGEST_BACKLOG = 256 * KIB,
};

struct text {
    char *bytes;
    size_t length;
};

struct stream {
    struct watch watch; /* its descriptor is -1 after the end of input */
    bool watched;
    struct sink *sink;
    struct list link, queue_link; /* in the queue while something is pending */
    struct tag tag;
    struct text pending;
    size_t whole_bytes; /* of `pending`, up to its last newline */
    int64_t waiting_since;
    int64_t total_bytes;
    uint64_t hash;
};

static struct tag cut_off = {.rank = -1};
static uint64_t *digest_of_all;

static void append(struct text *text, const char *bytes, size_t length)
{
    text->bytes = reallocate(text->bytes, text->length + length);
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

static void write_all(struct sink *sink, const char *bytes, size_t length)
{
    while (length > 0 && !sink->error) {
        ssize_t written = write(sink->fd, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = sink->fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            sink->error = errno;
        }
    }
}

static void write_tagged(struct sink *sink, struct tag form, const char *bytes, size_t length)
{
    char *tag = pattern_expand(form.pattern, form.world, form.rank);
    struct text tagged = {0};
    for (const char *line = bytes, *end = bytes + length; line < end;) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        const char *next = newline ? newline + 1 : end;
        if (line > bytes || !sink->mid_line)
            append(&tagged, tag, strlen(tag));
        append(&tagged, line, (size_t)(next - line));
        line = next;
    }
    write_all(sink, tagged.bytes, tagged.length);
    free(tagged.bytes);
    free(tag);
}

static void end_line(struct sink *sink)
{
    if (sink->mid_line)
        write_all(sink, "\n", 1);
    sink->mid_line = false;
}

static bool is_open(const struct stream *stream)
{
    return stream->watch.fd >= 0;
}

static void update_watch(struct stream *stream, bool wanted)
{
    if (wanted != stream->watched)
        (wanted ? events_add : events_remove)(&stream->watch);
    stream->watched = wanted;
}

/* Frees a stream that has nothing more to give. */
static void retire_if_done(struct stream *stream)
{
    struct sink *sink = stream->sink;
    if (is_open(stream) || stream->pending.length > 0)
        return;
    if (sink->owner == stream)
        sink->owner = NULL;
    if (sink->last_writer == stream)
        sink->last_writer = NULL;
    list_remove(&stream->link);
    free(stream);
}

/* Writes the stream's whole lines, or failing that its unfinished one. May free the stream. */
static void emit(struct stream *stream)
{
    struct sink *sink = stream->sink;
    struct text *pending = &stream->pending;
    size_t length = stream->whole_bytes ? stream->whole_bytes : pending->length;
    if (sink->last_writer != stream)
        end_line(sink);
    if (stream->tag.pattern)
        write_tagged(sink, stream->tag, pending->bytes, length);
    else
        write_all(sink, pending->bytes, length);
    sink->last_writer = stream;
    sink->mid_line = stream->whole_bytes == 0;
    sink->owner = sink->mid_line ? stream : NULL;

    pending->length -= length;
    memmove(pending->bytes, pending->bytes + length, pending->length);
    stream->whole_bytes = 0;
    stream->waiting_since = clock_nanoseconds();
    if (pending->length > 0)
        return;
    free(pending->bytes);
    pending->bytes = NULL;
    list_remove(&stream->queue_link);
    update_watch(stream, is_open(stream));
    retire_if_done(stream);
}

static struct stream *queued_stream(struct list *link)
{
    return CONTAINER_OF(link, struct stream, queue_link);
}

/* Goes through the queue until an unfinished line takes the sink. */
static void emit_queued(struct sink *sink, bool only_whole_lines)
{
    struct list *link = sink->queue.next;
    while (!sink->owner && link != &sink->queue) {
        struct stream *stream = queued_stream(link);
        link = link->next;
        if (stream->whole_bytes || !only_whole_lines)
            emit(stream);
    }
}

static void serve_queue(struct sink *sink)
{
    if (sink->owner && sink->owner->pending.length > 0)
        emit(sink->owner);
    emit_queued(sink, true);
    emit_queued(sink, false);
}

static void enqueue(struct stream *stream, const char *bytes, size_t length)
{
    if (stream->pending.length == 0) {
        list_append(&stream->sink->queue, &stream->queue_link);
        stream->waiting_since = clock_nanoseconds();
    }
    const char *newline = memrchr(bytes, '\n', length);
    if (newline)
        stream->whole_bytes = stream->pending.length + (size_t)(newline + 1 - bytes);
    append(&stream->pending, bytes, length);
    if (stream->pending.length >= LARGEST_BACKLOG)
        update_watch(stream, false);
}

static int64_t count_within_limit(struct stream *stream, int64_t length)
{
    int64_t limit = setting_number(SETTING_OUTPUT_LIMIT);
    int64_t kept = limit ? min64(length, limit - stream->total_bytes) : length;
    if (kept < length && cut_off.rank < 0)
        cut_off = stream->tag;
    stream->total_bytes += kept;
    return kept;
}

const struct tag *relay_first_cut_off(void)
{
    return cut_off.rank < 0 ? NULL : &cut_off;
}

void relay_keep_digest(uint64_t *digest)
{
    digest_of_all = digest;
}

static void add_to_digest(struct stream *stream, const char *bytes, int64_t length)
{
    *digest_of_all -= stream->hash;
    for (int64_t i = 0; i < length; i++)
        stream->hash =
            mix64(stream->hash + ((uint64_t)(stream->tag.rank + 1) << 8) + (unsigned char)bytes[i]);
    *digest_of_all += stream->hash;
}

/* Returns 0 at the end of input, which a terminal reports as an error. */
static ssize_t read_some(struct stream *stream)
{
    static char bytes[READ_BYTES];
    ssize_t length = read(stream->watch.fd, bytes, sizeof bytes);
    int64_t kept = count_within_limit(stream, max64(length, 0));
    if (digest_of_all)
        add_to_digest(stream, bytes, kept);
    if (kept > 0)
        enqueue(stream, bytes, (size_t)kept);
    return length < 0 && errno == EIO ? 0 : length;
}

/* May free the stream. */
static void close_stream(struct stream *stream)
{
    update_watch(stream, false);
    close(stream->watch.fd);
    stream->watch.fd = -1;
    retire_if_done(stream);
}

static void on_input(struct watch *watch)
{
    struct stream *stream = CONTAINER_OF(watch, struct stream, watch);
    struct sink *sink = stream->sink;
    /* When our reader has gone, the rank gets the SIGPIPE that it would have got without us. */
    if (sink->error == EPIPE || read_some(stream) == 0)
        close_stream(stream);
    serve_queue(sink);
}

void sink_init(struct sink *sink, int fd)
{
    *sink = (struct sink){.fd = fd};
    list_init(&sink->streams);
    list_init(&sink->queue);
}

void sink_add_stream(struct sink *sink, int fd, struct tag tag)
{
    struct stream *stream = allocate(sizeof *stream);
    *stream = (struct stream){.watch = {fd, on_input}, .sink = sink, .tag = tag};
    list_append(&sink->streams, &stream->link);
    update_watch(stream, true);
}

static int64_t hold_deadline(struct sink *sink)
{
    int64_t deadline = NEVER;
    LIST_FOR_EACH (link, &sink->queue)
        deadline = min64(deadline, queued_stream(link)->waiting_since + LONGEST_HOLD);
    return deadline;
}

int64_t sink_keep_moving(struct sink *sink)
{
    while (sink->owner && hold_deadline(sink) <= clock_nanoseconds()) {
        /* The time may have gone on a slow reader of ours, with the line's end in the pipe. */
        struct stream *owner = sink->owner;
        if (read_some(owner) > 0 && owner->pending.length > 0)
            emit(owner);
        sink->owner = NULL;
        serve_queue(sink);
    }
    return hold_deadline(sink);
}

/* Takes little more than is there now, because the rank may still be writing. A terminal holds
 * more than it admits to. */
static void read_available(struct stream *stream)
{
    int available = 0;
    ioctl(stream->watch.fd, FIONREAD, &available);
    available += READ_BYTES;
    for (ssize_t got; available > 0 && (got = read_some(stream)) > 0;)
        available -= (int)got;
}

void sink_drain(struct sink *sink, bool for_good)
{
    for (struct list *link = sink->streams.next, *next; link != &sink->streams; link = next) {
        struct stream *stream = CONTAINER_OF(link, struct stream, link);
        next = link->next;
        if (is_open(stream))
            read_available(stream);
        if (is_open(stream) && for_good)
            close_stream(stream);
    }
    for (serve_queue(sink); !list_is_empty(&sink->queue); serve_queue(sink))
        sink->owner = NULL;
}

void sink_say(struct sink *sink, const char *lines)
{
    end_line(sink);
    write_all(sink, lines, strlen(lines));
    sink->owner = NULL;
    serve_queue(sink);
}

bool sink_resize_terminals(struct sink *sink)
{
    bool any_changed = false;
    LIST_FOR_EACH (link, &sink->streams)
        any_changed |=
            terminal_copy_size(sink->fd, CONTAINER_OF(link, struct stream, link)->watch.fd);
    return any_changed;
}
