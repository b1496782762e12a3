/* Copies many pipes or terminals to one sink without mixing their lines.
 *
 * An unfinished line goes out at once, and its stream then owns the sink until the line ends.
 * Other streams queue meanwhile. If they wait too long, the line is broken off with a newline. */
#pragma once

#include "shm/base/list.h"

struct sink {
    int fd;
    int error; /* of the write that failed; later output is dropped */
    struct stream *owner;
    struct stream *last_writer; /* NULL if it has closed */
    bool mid_line;
    struct list streams, queue;
};

/* What goes before each line of a stream. */
struct tag {
    const char *pattern; /* or NULL */
    int world, rank;
};

void sink_init(struct sink *sink, int fd);

/* Relays the nonblocking `fd` until it closes. */
void sink_add_stream(struct sink *sink, int fd, struct tag tag);

/* Breaks off lines that others have waited for long enough. Returns when to call again. */
int64_t sink_keep_moving(struct sink *sink);

/* Writes out all that is in the pipes now. With `for_good`, closes them too. */
void sink_drain(struct sink *sink, bool for_good);

/* Writes whole lines of our own at once. */
void sink_say(struct sink *sink, const char *lines);

/* If the sink is a terminal, gives its size to those of its streams. Returns whether any changed.
 */
bool sink_resize_terminals(struct sink *sink);

/* The first stream that went past RINGMPI_OUTPUT_LIMIT, or NULL. The rest of it is dropped. */
const struct tag *relay_first_cut_off(void);

/* From now on, keeps there a hash of what each rank writes, in whatever order the ranks do. */
void relay_keep_digest(uint64_t *digest);
