#include "tools/diagnose/delays.h"

#include <stdlib.h>

/* How far back to look among the calls of a rank's other threads. */
enum { MOST_INTERLEAVED_CALLS = 256 };

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

const char *lateness_name(enum lateness kind)
{
    return kind == LATE_SENDER     ? "late sender"
           : kind == LATE_RECEIVER ? "late receiver"
                                   : "late arrival";
}

/* The index of the last call that had begun by then, or -1. */
static int64_t last_begun(const struct track *track, int64_t time)
{
    int64_t low = 0;
    for (int64_t high = track->call_count; low < high;) {
        int64_t middle = (low + high) / 2;
        if (track->calls[middle].start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

static struct recorded_call *call_at(const struct track *track, uint32_t thread, int64_t time)
{
    int64_t last = last_begun(track, time);
    for (int64_t i = last; i >= 0 && i > last - MOST_INTERLEAVED_CALLS; i--) {
        struct recorded_call *call = &track->calls[i];
        if (call->thread == thread)
            return time <= call->start + call->duration ? call : NULL;
    }
    return NULL;
}

/* Of all that a call waited for, the last to come is what held it up. */
static void blame(struct recorded_call *call, struct cause cause)
{
    if (cause.at > call->start && cause.at <= call->start + call->duration &&
        cause.at > call->cause.at)
        call->cause = cause;
}

static void follow_message(const struct recording *recording, int receiver,
                           const struct trace_message *message)
{
    int sender = recording_sender_of(recording, message);
    struct recorded_call *send =
        call_at(&recording->tracks[sender], message->sender_thread, message->sent_at);
    struct recorded_call *receive =
        call_at(&recording->tracks[receiver], message->thread, message->received_at);
    /* A collective completes messages only in passing. */
    if (!send || !receive || sender == receiver || receive->collective)
        return;
    blame(receive, (struct cause){LATE_SENDER, sender, send->site, message->sent_at});
    if (send->waiting > 0)
        blame(send, (struct cause){LATE_RECEIVER, receiver, receive->site, receive->start});
}

/* One rank's part in a collective. */
struct arrival {
    struct recorded_call *call;
    int track;
    int64_t turn; /* among the collectives of its communicator */
};

static int by_track(const void *left, const void *right)
{
    const struct arrival *a = left;
    const struct arrival *b = right;
    int order = ORDER(a->call->collective, b->call->collective);
    return order ? order : a->track != b->track ? a->track - b->track : ORDER(a->call, b->call);
}

static int by_turn(const void *left, const void *right)
{
    const struct arrival *a = left;
    const struct arrival *b = right;
    int order = ORDER(a->call->collective, b->call->collective);
    return order ? order : ORDER(a->turn, b->turn);
}

static int64_t list_arrivals(const struct recording *recording, struct arrival *arrivals)
{
    int64_t count = 0;
    for (int index = 0; index < recording->track_count; index++) {
        const struct track *track = &recording->tracks[index];
        for (int64_t i = 0; i < track->call_count; i++)
            if (track->calls[i].collective && track->calls[i].start <= track->complete_until)
                arrivals[count++] = (struct arrival){&track->calls[i], index, 0};
    }
    qsort(arrivals, (size_t)count, sizeof *arrivals, by_track);
    for (struct arrival *next = arrivals + 1; next < arrivals + count; next++)
        if (next->track == next[-1].track && next->call->collective == next[-1].call->collective)
            next->turn = next[-1].turn + 1;
    qsort(arrivals, (size_t)count, sizeof *arrivals, by_turn);
    return count;
}

static void follow_collectives(const struct recording *recording)
{
    struct arrival *arrivals = allocate_zeroed((size_t)recording->kept_calls + 1, sizeof *arrivals);
    struct arrival *stop = arrivals + list_arrivals(recording, arrivals);
    for (struct arrival *first = arrivals, *end; first < stop; first = end) {
        const struct arrival *last = first;
        for (end = first; end < stop && by_turn(first, end) == 0; end++)
            if (end->call->start > last->call->start)
                last = end;
        for (const struct arrival *each = first; each < end; each++)
            blame(each->call,
                  (struct cause){LATE_ARRIVAL, last->track, last->call->site, last->call->start});
    }
    free(arrivals);
}

static int by_places(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct delay, nanoseconds));
}

static int by_length(const void *left, const void *right)
{
    return ORDER(((const struct delay *)right)->nanoseconds,
                 ((const struct delay *)left)->nanoseconds);
}

static void add_up(struct delays *delays, const struct recording *recording)
{
    struct delay *items = allocate_zeroed((size_t)recording->kept_calls + 1, sizeof *items);
    struct delay *end = items;
    for (int index = 0; index < recording->track_count; index++) {
        const struct track *track = &recording->tracks[index];
        for (int64_t i = 0; i < track->call_count; i++) {
            const struct recorded_call *call = &track->calls[i];
            if (call->cause.at)
                *end++ = (struct delay){call->cause.kind,
                                        call->cause.track,
                                        call->cause.site,
                                        call->site,
                                        call->cause.at - call->start,
                                        1};
        }
    }
    qsort(items, (size_t)(end - items), sizeof *items, by_places);
    for (const struct delay *one = items; one < end; one++) {
        if (delays->count > 0 && by_places(&items[delays->count - 1], one) == 0) {
            items[delays->count - 1].nanoseconds += one->nanoseconds;
            items[delays->count - 1].calls++;
        } else {
            items[delays->count++] = *one;
        }
    }
    qsort(items, (size_t)delays->count, sizeof *items, by_length);
    delays->items = items;
}

static int64_t end_of(const struct track *track)
{
    const struct recorded_call *last =
        track->call_count ? &track->calls[track->call_count - 1] : NULL;
    return last ? last->start + last->duration : 0;
}

/* The end of the track's last wait before `time`, or NULL. */
static const struct cause *last_cause(const struct track *track, int64_t time)
{
    for (int64_t i = last_begun(track, time); i >= 0; i--)
        if (track->calls[i].cause.at && track->calls[i].cause.at < time)
            return &track->calls[i].cause;
    return NULL;
}

static void trace_critical_path(struct delays *delays, const struct recording *recording)
{
    delays->critical_path =
        allocate_zeroed((size_t)recording->kept_calls + 1, sizeof(struct stretch));
    struct stretch stretch = {0};
    for (int index = 0; index < recording->track_count; index++)
        if (end_of(&recording->tracks[index]) > stretch.end)
            stretch = (struct stretch){index, 0, end_of(&recording->tracks[index])};
    /* Nothing is known of the waits in calls that were dropped. */
    for (int index = 0; index < recording->track_count; index++)
        stretch.end = min64(stretch.end, recording->tracks[index].complete_until);
    while (stretch.end > 0) {
        const struct cause *cause = last_cause(&recording->tracks[stretch.track], stretch.end);
        stretch.start = cause ? cause->at : 0;
        delays->critical_path[delays->stretch_count++] = stretch;
        stretch = (struct stretch){cause ? cause->track : 0, 0, stretch.start};
    }
}

struct delays delays_find(const struct recording *recording)
{
    struct delays delays = {0};
    for (int index = 0; index < recording->track_count; index++)
        for (int64_t i = 0; i < recording->tracks[index].message_count; i++)
            follow_message(recording, index, &recording->tracks[index].messages[i]);
    follow_collectives(recording);
    add_up(&delays, recording);
    trace_critical_path(&delays, recording);
    return delays;
}

void delays_free(struct delays *delays)
{
    free(delays->items);
    free(delays->critical_path);
}
