#include "tools/diagnose/recording.h"

#include "shm/text.h"
#include "tools/diagnose/places.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

/* However many worlds a job spawns, it keeps no more calls than this, and no more messages. */
enum { JOB_CAPACITY = 2 * TRACE_WORLD_CAPACITY };

/* One rank's log, on its way into a track. */
struct source {
    struct recording *recording;
    struct segment *segment;
    const struct trace_log *log;
};

static int compare_sites(const void *left, const void *right)
{
    const struct site *a = left;
    const struct site *b = right;
    if (a->code.address != b->code.address)
        return a->code.address < b->code.address ? -1 : 1;
    int order = strncmp(a->call, b->call, sizeof a->call - 1);
    return order ? order : strncmp(a->code.module, b->code.module, sizeof a->code.module);
}

static struct recorded_site *site_at(const struct source *source, shm_offset offset)
{
    struct recording *recording = source->recording;
    const struct trace_site *logged = segment_at(source->segment, offset);
    void **node = tfind(&logged->site, &recording->site_tree, compare_sites);
    if (node)
        return *node;
    struct recorded_site *site = allocate(sizeof *site);
    *site = (struct recorded_site){.site = logged->site, .index = recording->site_count++};
    site->site.call[NAME_BYTES - 1] = '\0';
    tsearch(site, &recording->site_tree, compare_sites);
    recording->sites = reallocate(recording->sites, (size_t)recording->site_count * sizeof site);
    recording->sites[site->index] = site;
    places_expect(&site->site.code);
    return site;
}

static void add_totals(const struct source *source)
{
    for (shm_offset offset = source->log->sites; offset;) {
        const struct trace_site *logged = segment_at(source->segment, offset);
        struct recorded_site *site = site_at(source, offset);
        site->calls += logged->calls;
        site->nanoseconds += logged->nanoseconds;
        site->waiting += logged->waiting;
        offset = logged->next;
    }
}

static struct recorded_call copy_call(const struct source *source, const struct trace_call *logged)
{
    const struct recording *recording = source->recording;
    struct recorded_site *site = site_at(source, logged->site);
    int64_t end = logged->end ? logged->end : recording->started_at + recording->duration;
    struct recorded_call call = {
        .start = logged->start - recording->started_at,
        .duration = end - logged->start,
        .waiting = logged->waiting,
        .site = site->index,
        .thread = logged->thread,
        .repeats = logged->repeats,
        .is_unfinished = !logged->end,
    };
    if (call.is_unfinished && logged->idle_since)
        call.waiting += end - logged->idle_since;
    /* A rank adds a call to the totals only when it returns. */
    if (call.is_unfinished && call.repeats == 1) {
        site->calls++;
        site->nanoseconds += call.duration;
        site->waiting += call.waiting;
    }
    return call;
}

/* Where there is no room for all, keeps the first calls and the very last. */
static void copy_calls(struct track *track, const struct source *source)
{
    struct recording *recording = source->recording;
    const struct trace_call *logged = segment_at(source->segment, source->log->calls);
    int64_t present = min64(source->log->call_count, source->log->capacity);
    int64_t kept = min64(present, max64(JOB_CAPACITY - recording->kept_calls, 1));
    track->calls = allocate_zeroed((size_t)kept + 1, sizeof *track->calls);
    track->call_count = kept;
    for (int64_t i = 0; i < kept; i++) {
        track->calls[i] = copy_call(source, &logged[i == kept - 1 ? present - 1 : i]);
        track->thread_count = (uint32_t)max64(track->thread_count, track->calls[i].thread + 1);
    }
    if (kept < source->log->call_count)
        track->complete_until = kept > 1 ? track->calls[kept - 2].start : 0;
    recording->kept_calls += kept;
    recording->dropped_calls += source->log->call_count - kept;
}

static void copy_messages(struct track *track, const struct source *source)
{
    struct recording *recording = source->recording;
    const struct trace_message *logged = segment_at(source->segment, source->log->messages);
    int64_t present = min64(source->log->message_count, source->log->capacity);
    track->message_count = min64(present, JOB_CAPACITY - recording->kept_messages);
    track->messages = allocate_zeroed((size_t)track->message_count + 1, sizeof *logged);
    for (int64_t i = 0; i < track->message_count; i++) {
        track->messages[i] = logged[i];
        track->messages[i].sent_at -= recording->started_at;
        track->messages[i].received_at -= recording->started_at;
    }
    recording->kept_messages += track->message_count;
    recording->dropped_messages += source->log->message_count - track->message_count;
}

static void copy_comms(struct track *track, const struct source *source)
{
    track->comm_count = min64(source->log->comm_count, TRACE_COMMS);
    track->comms = allocate_zeroed((size_t)track->comm_count + 1, sizeof *track->comms);
    for (int64_t i = 0; i < track->comm_count; i++) {
        struct recorded_comm *copy = &track->comms[i];
        copy->comm = source->log->comms[i];
        copy->comm.name[TRACE_NAME_BYTES - 1] = '\0';
        copy->site = copy->comm.site ? site_at(source, copy->comm.site)->index : NO_SITE;
    }
    source->recording->dropped_comms += source->log->comm_count - track->comm_count;
}

static void copy_log(struct track *track, const struct source *source)
{
    add_totals(source);
    copy_calls(track, source);
    copy_messages(track, source);
    copy_comms(track, source);
    size_t bytes = (size_t)track->world_size * sizeof *track->sent;
    track->sent = memcpy(allocate(bytes), source->log->sent, bytes);
}

void recording_add_world(struct recording *recording, const struct world *world)
{
    recording->duration = clock_nanoseconds() - recording->started_at;
    size_t track_count = (size_t)recording->track_count + (size_t)world->size;
    recording->tracks = reallocate(recording->tracks, track_count * sizeof *recording->tracks);
    for (int rank = 0; rank < world->size; rank++) {
        struct track *track = &recording->tracks[recording->track_count++];
        *track = (struct track){.job = job_of(world->segment)->id,
                                .rank = rank,
                                .world_size = world->size,
                                .thread_count = 1,
                                .complete_until = INT64_MAX};
        struct text name = TEXT_IN(track->name);
        if (world->number > 0)
            text_add(&name, "world %d ", world->number);
        text_add(&name, "rank %d", rank);

        shm_offset log = world->diagnosis->ranks[rank].trace;
        if (log)
            copy_log(track,
                     &(struct source){recording, world->segment, segment_at(world->segment, log)});
    }
}

int recording_sender_of(const struct recording *recording, const struct trace_message *message)
{
    for (int first = 0; first < recording->track_count;
         first += recording->tracks[first].world_size)
        if (recording->tracks[first].job == message->sender_job)
            return first + message->sender;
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

const char *recording_losses(const struct recording *recording)
{
    static char sentence[320];
    struct text text = TEXT_IN(sentence);
    if (recording->dropped_calls || recording->dropped_messages)
        text_add(&text,
                 "The timeline is full: %" PRId64 " calls and %" PRId64 " messages were dropped. "
                 "It keeps each rank's first calls and its last; the report's totals count all.",
                 recording->dropped_calls, recording->dropped_messages);
    if (recording->dropped_comms)
        text_add(&text, "%sCommunicators past each rank's first %d were dropped.",
                 sentence[0] ? " " : "", TRACE_COMMS);
    return sentence[0] ? sentence : NULL;
}
