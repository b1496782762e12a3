#include "tools/diagnose/log_copy.h"

#include "tools/diagnose/untrusted.h"

#include <stdlib.h>
#include <unistd.h>

struct reader {
    struct log_copy *copy;
    const struct segment *segment;
    struct log_bounds bounds;
    int64_t capacity;
};

/* Returns `is_sound`. */
static bool expect(const struct reader *reader, bool is_sound)
{
    reader->copy->is_damaged |= !is_sound;
    return is_sound;
}

static bool read_at(const struct reader *reader, shm_offset offset, void *place, size_t bytes)
{
    return expect(reader,
                  offset > 0 && offset <= (shm_offset)LARGEST_TOTAL &&
                      pread(reader->segment->fd, place, bytes, (off_t)offset) == (ssize_t)bytes);
}

/* Returns an allocated array. Sets `*count` to 0 if it cannot be read. */
static void *read_array(const struct reader *reader, shm_offset offset, int64_t *count,
                        size_t item_bytes)
{
    void *items = allocate_zeroed((size_t)*count + 1, item_bytes);
    if (!read_at(reader, offset, items, (size_t)*count * item_bytes))
        *count = 0;
    return items;
}

static bool is_total(int64_t number)
{
    return number >= 0 && number <= LARGEST_TOTAL;
}

static bool is_time(const struct reader *reader, int64_t time)
{
    return time >= reader->bounds.started_at && time <= reader->bounds.ended_at;
}

/* Readers make a lane for each number up to the largest, so threads past the capacity share one. */
static uint32_t thread_within(const struct reader *reader, uint32_t thread)
{
    return (uint32_t)min64(thread, reader->capacity);
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *one = left;
    const struct site *other = right;
    return (one->self > other->self) - (one->self < other->self);
}

static bool read_site(const struct reader *reader, shm_offset offset, struct site *site)
{
    return expect(reader, untrusted_read_site(site, reader->segment, offset) &&
                              is_total(site->calls) && is_total(site->nanoseconds) &&
                              is_total(site->waiting) && is_total(site->bytes));
}

/* A list that loops comes back to a site that was marked at a power of two (Brent's method). */
static void read_sites(const struct reader *reader, shm_offset offset)
{
    struct log_copy *copy = reader->copy;
    int64_t count = 0;
    shm_offset mark = 0;
    for (struct site site;
         offset && expect(reader, offset != mark) && read_site(reader, offset, &site);
         offset = site.next) {
        if ((count & (count - 1)) == 0) {
            mark = offset;
            copy->sites = reallocate(copy->sites, (size_t)(2 * count + 1) * sizeof site);
        }
        copy->sites[count++] = site;
    }
    if (count > 0)
        qsort(copy->sites, (size_t)count, sizeof *copy->sites, compare_sites);
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || copy->sites[i].self != copy->sites[i - 1].self)
            copy->sites[copy->site_count++] = copy->sites[i];
}

int64_t log_copy_find_site(const struct log_copy *copy, shm_offset offset)
{
    if (copy->site_count == 0)
        return -1;
    struct site key;
    key.self = offset;
    const struct site *site =
        bsearch(&key, copy->sites, (size_t)copy->site_count, sizeof key, compare_sites);
    return site ? site - copy->sites : -1;
}

static bool is_sound_call(const struct reader *reader, const struct trace_call *call)
{
    return is_time(reader, call->start) && (!call->end || is_time(reader, call->end)) &&
           (!call->idle_since || is_time(reader, call->idle_since)) && call->waiting >= 0 &&
           call->waiting <= reader->bounds.ended_at - reader->bounds.started_at &&
           log_copy_find_site(reader->copy, call->site) >= 0;
}

static void read_calls(const struct reader *reader, const struct trace_log *log)
{
    struct log_copy *copy = reader->copy;
    int64_t count = min64(log->call_count, reader->capacity);
    int64_t beyond_capacity = log->call_count - count;
    copy->calls = read_array(reader, log->calls, &count, sizeof *copy->calls);
    for (int64_t i = 0; i < count; i++) {
        struct trace_call call = copy->calls[i];
        /* A rank that is killed may leave the last slot with parts of two calls. */
        if (call.end < call.start)
            call.end = 0;
        call.thread = thread_within(reader, call.thread);
        if (call.start && expect(reader, is_sound_call(reader, &call)))
            copy->calls[copy->call_count++] = call;
    }
    copy->calls_made = copy->call_count + beyond_capacity;
}

static void read_messages(const struct reader *reader, const struct trace_log *log)
{
    struct log_copy *copy = reader->copy;
    int64_t count = min64(log->message_count, reader->capacity);
    int64_t beyond_capacity = log->message_count - count;
    copy->messages = read_array(reader, log->messages, &count, sizeof *copy->messages);
    for (int64_t i = 0; i < count; i++) {
        struct trace_message message = copy->messages[i];
        message.thread = thread_within(reader, message.thread);
        message.sender_thread = thread_within(reader, message.sender_thread);
        if (expect(reader, is_time(reader, message.sent_at) &&
                               is_time(reader, message.received_at) && is_total(message.bytes) &&
                               message.sender >= 0 && message.sender < JOB_MAX_RANKS))
            copy->messages[copy->message_count++] = message;
    }
    copy->messages_received = copy->message_count + beyond_capacity;
}

static bool is_sound_comm(const struct trace_comm *comm)
{
    bool is_sound = comm->rank >= 0 && comm->rank < comm->size && comm->size <= JOB_MAX_LANES &&
                    comm->remote_size >= 0 && comm->remote_size <= JOB_MAX_LANES &&
                    comm->ndims >= -1;
    for (int i = 0; i < TRACE_DIMENSIONS; i++)
        is_sound &= comm->dims[i] >= 0 && comm->dims[i] <= comm->size;
    return is_sound;
}

static void take_comms(const struct reader *reader, const struct trace_log *log)
{
    struct log_copy *copy = reader->copy;
    int64_t count = min64(log->comm_count, TRACE_COMMS);
    copy->comms = allocate_zeroed((size_t)count + 1, sizeof *copy->comms);
    for (const struct trace_comm *comm = log->comms; comm < log->comms + count; comm++) {
        if (!comm->identity || !expect(reader, is_sound_comm(comm)))
            continue;
        struct trace_comm *kept = &copy->comms[copy->comm_count++];
        *kept = *comm;
        kept->name[sizeof kept->name - 1] = '\0';
    }
    copy->comms_made = copy->comm_count + log->comm_count - count;
}

static void read_traffic(const struct reader *reader, shm_offset log)
{
    int64_t count = reader->bounds.world_size;
    struct trace_traffic *sent =
        read_array(reader, log + offsetof(struct trace_log, sent), &count, sizeof *sent);
    for (int rank = 0; rank < reader->bounds.world_size; rank++)
        for (int kind = 0; kind < TRAFFIC_KINDS; kind++)
            if (!expect(reader,
                        is_total(sent[rank].messages[kind]) && is_total(sent[rank].bytes[kind])))
                sent[rank] = (struct trace_traffic){0};
    reader->copy->sent = sent;
}

void log_copy_read(struct log_copy *copy, const struct segment *segment, shm_offset offset,
                   shm_offset sites, struct log_bounds bounds)
{
    *copy = (struct log_copy){0};
    const struct reader reader = {copy, segment, bounds, trace_capacity(bounds.world_size)};
    struct trace_log log;
    if (!read_at(&reader, offset, &log, sizeof log) ||
        !expect(&reader, log.capacity == reader.capacity && is_total(log.call_count) &&
                             is_total(log.message_count) && is_total(log.comm_count)))
        return;
    read_sites(&reader, sites);
    read_calls(&reader, &log);
    read_messages(&reader, &log);
    take_comms(&reader, &log);
    read_traffic(&reader, offset);
}

void log_copy_free(struct log_copy *copy)
{
    free(copy->sites);
    free(copy->calls);
    free(copy->messages);
    free(copy->comms);
    free(copy->sent);
}
