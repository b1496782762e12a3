#include "tools/diagnose/recording.h"

#include "tools/diagnose/log_copy.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* However many worlds a job spawns, it keeps no more calls than this, and no more messages. */
#define LONGEST_VIRTUAL_RUN ((int64_t)1 << 52) /* 52 days */

enum { JOB_CAPACITY = 2 * TRACE_WORLD_CAPACITY };

/* One rank's log, on its way into a track. */
struct source {
    struct recording *recording;
    struct log_copy log;
    struct recorded_site **sites; /* for each of the log's */
};

static void add_to(int64_t *total, int64_t more)
{
    *total = min64(*total + more, LARGEST_TOTAL);
}

static int compare_sites(const void *left, const void *right)
{
    const struct recorded_site *a = left;
    const struct recorded_site *b = right;
    int order = strcmp(a->call, b->call);
    return order ? order : strcmp(a->stack->node.key.text, b->stack->node.key.text);
}

static struct recorded_site *record_site(struct recording *recording, const struct site *logged)
{
    struct recorded_site key = {.stack = stack_of(logged->stack), .index = recording->site_count};
    memcpy(key.call, logged->call, sizeof key.call);
    void **node = tfind(&key, &recording->site_tree, compare_sites);
    if (node)
        return *node;
    struct recorded_site *site = memcpy(allocate(sizeof key), &key, sizeof key);
    recording->site_count++;
    tsearch(site, &recording->site_tree, compare_sites);
    recording->sites = reallocate(recording->sites, (size_t)recording->site_count * sizeof site);
    recording->sites[site->index] = site;
    return site;
}

static void add_totals(struct source *source)
{
    source->sites = allocate_zeroed((size_t)source->log.site_count + 1, sizeof *source->sites);
    for (int64_t i = 0; i < source->log.site_count; i++) {
        const struct site *logged = &source->log.sites[i];
        struct recorded_site *site = record_site(source->recording, logged);
        add_to(&site->calls, logged->calls);
        add_to(&site->nanoseconds, logged->nanoseconds);
        add_to(&site->waiting, logged->waiting);
        add_to(&site->bytes, logged->bytes);
        source->sites[i] = site;
    }
}

static struct recorded_call copy_call(const struct source *source, const struct trace_call *logged)
{
    const struct recording *recording = source->recording;
    struct recorded_site *site = source->sites[log_copy_find_site(&source->log, logged->site)];
    int64_t end = logged->end ? logged->end : recording->started_at + recording->duration;
    struct recorded_call call = {
        .start = logged->start - recording->started_at,
        .duration = end - logged->start,
        .waiting = logged->waiting,
        .site = site->index,
        .thread = logged->thread,
        .repeats = logged->repeats,
        .is_unfinished = !logged->end,
        .collective = logged->collective,
    };
    if (call.is_unfinished && logged->idle_since)
        call.waiting += end - logged->idle_since;
    /* A rank adds a call to the totals only when it returns. */
    if (call.is_unfinished && call.repeats == 1) {
        add_to(&site->calls, 1);
        add_to(&site->nanoseconds, call.duration);
        add_to(&site->waiting, call.waiting);
    }
    return call;
}

/* Where there is no room for all, keeps the first calls and the very last. */
static void copy_calls(struct track *track, const struct source *source)
{
    struct recording *recording = source->recording;
    const struct trace_call *logged = source->log.calls;
    int64_t present = source->log.call_count;
    int64_t kept = min64(present, max64(JOB_CAPACITY - recording->kept_calls, 1));
    track->calls = allocate_zeroed((size_t)kept + 1, sizeof *track->calls);
    track->call_count = kept;
    for (int64_t i = 0; i < kept; i++) {
        track->calls[i] = copy_call(source, &logged[i == kept - 1 ? present - 1 : i]);
        track->thread_count = (uint32_t)max64(track->thread_count, track->calls[i].thread + 1);
    }
    if (kept < source->log.calls_made)
        track->complete_until = kept > 1 ? track->calls[kept - 2].start : 0;
    recording->kept_calls += kept;
    add_to(&recording->dropped_calls, source->log.calls_made - kept);
}

static void copy_messages(struct track *track, const struct source *source)
{
    struct recording *recording = source->recording;
    const struct trace_message *logged = source->log.messages;
    track->message_count =
        min64(source->log.message_count, JOB_CAPACITY - recording->kept_messages);
    track->messages = allocate_zeroed((size_t)track->message_count + 1, sizeof *logged);
    for (int64_t i = 0; i < track->message_count; i++) {
        track->messages[i] = logged[i];
        track->messages[i].sent_at -= recording->started_at;
        track->messages[i].received_at -= recording->started_at;
    }
    recording->kept_messages += track->message_count;
    add_to(&recording->dropped_messages, source->log.messages_received - track->message_count);
}

static void copy_comms(struct track *track, const struct source *source)
{
    track->comm_count = source->log.comm_count;
    track->comms = allocate_zeroed((size_t)track->comm_count + 1, sizeof *track->comms);
    for (int64_t i = 0; i < track->comm_count; i++) {
        int64_t site = log_copy_find_site(&source->log, source->log.comms[i].site);
        track->comms[i] = (struct recorded_comm){source->log.comms[i],
                                                 site < 0 ? NO_SITE : source->sites[site]->index};
    }
    add_to(&source->recording->dropped_comms, source->log.comms_made - track->comm_count);
}

static void copy_log(struct recording *recording, struct track *track, const struct world *world,
                     shm_offset offset)
{
    struct source source = {.recording = recording};
    /* A message may come from a world whose virtual clock went further. */
    int64_t longest =
        world->diagnosis->has_virtual_time ? LONGEST_VIRTUAL_RUN : recording->duration;
    struct log_bounds bounds = {world->size, recording->started_at,
                                recording->started_at + longest};
    log_copy_read(&source.log, world->segment, offset, world->diagnosis->ranks[track->rank].sites,
                  bounds);
    add_totals(&source);
    copy_calls(track, &source);
    copy_messages(track, &source);
    copy_comms(track, &source);
    track->sent = source.log.sent;
    source.log.sent = NULL;
    track->is_damaged = source.log.is_damaged;
    log_copy_free(&source.log);
    free(source.sites);
}

static int64_t duration_with(const struct recording *recording, const struct world *world)
{
    if (!world->diagnosis->has_virtual_time)
        return clock_nanoseconds() - recording->started_at;
    int64_t latest = max64(recording->duration, 1);
    for (int rank = 0; rank < world->size; rank++)
        latest = max64(latest, world->diagnosis->ranks[rank].virtual_time);
    return min64(latest, LONGEST_VIRTUAL_RUN);
}

void recording_add_world(struct recording *recording, const struct world *world)
{
    recording->duration = duration_with(recording, world);
    recording->is_virtual |= world->diagnosis->has_virtual_time != 0;
    size_t track_count = (size_t)recording->track_count + (size_t)world->size;
    int cpu_count = job_of(world->segment)->cpu_count;
    if (!recording->is_virtual && cpu_count > 0 && world->size > cpu_count)
        recording->shared_cpu_count = cpu_count;
    recording->tracks = reallocate(recording->tracks, track_count * sizeof *recording->tracks);
    for (int rank = 0; rank < world->size; rank++) {
        struct track *track = &recording->tracks[recording->track_count++];
        *track = (struct track){.job = world->id,
                                .rank = rank,
                                .world_size = world->size,
                                .thread_count = 1,
                                .complete_until = INT64_MAX};
        if (world->number > 0)
            snprintf(track->name, sizeof track->name, "world %d rank %d", world->number, rank);
        else
            snprintf(track->name, sizeof track->name, "rank %d", rank);

        shm_offset log = world->diagnosis->ranks[rank].trace;
        if (log)
            copy_log(recording, track, world, log);
    }
}

int recording_sender_of(const struct recording *recording, const struct trace_message *message)
{
    for (int first = 0; first < recording->track_count;
         first += recording->tracks[first].world_size)
        if (recording->tracks[first].job == message->sender_job)
            return message->sender < recording->tracks[first].world_size ? first + message->sender
                                                                         : -1;
    return -1;
}

/* A message from a job that connected to ours has no track to start from, and is no loss. */
static void drop_loose_messages(struct recording *recording, struct track *track)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < track->message_count; i++) {
        const struct trace_message *message = &track->messages[i];
        int sender = recording_sender_of(recording, message);
        if (sender < 0)
            continue;
        if (message->sent_at < recording->tracks[sender].complete_until &&
            message->received_at < track->complete_until)
            track->messages[kept++] = *message;
        else
            recording->dropped_messages++;
    }
    track->message_count = kept;
}

void recording_finish(struct recording *recording)
{
    for (int i = 0; i < recording->track_count; i++)
        drop_loose_messages(recording, &recording->tracks[i]);
}

static void describe_damage(FILE *out, const struct recording *recording)
{
    for (int i = 0; i < recording->track_count; i++) {
        if (!recording->tracks[i].is_damaged)
            continue;
        fprintf(out,
                " The record of %s was overwritten, so parts of it are missing. Look for a write "
                "outside a window or a block from MPI_Alloc_mem, on any rank.",
                recording->tracks[i].name);
        return;
    }
}

const char *recording_losses(const struct recording *recording)
{
    static char *sentences;
    size_t length;
    free(sentences);
    FILE *out = string_open(&sentences, &length);
    if (recording->dropped_calls || recording->dropped_messages)
        fprintf(out,
                " The timeline is full: %" PRId64 " calls and %" PRId64 " messages were dropped. "
                "It keeps each rank's first calls and its last; the report's totals count all.",
                recording->dropped_calls, recording->dropped_messages);
    if (recording->dropped_comms)
        fprintf(out, " Communicators past each rank's first %d were dropped.", TRACE_COMMS);
    describe_damage(out, recording);
    string_close(out, &sentences);
    return length > 0 ? sentences + strlen(" ") : NULL;
}
