/* Writes Chrome's trace-event JSON: a process for each rank, a slice for each call, and a flow
 * for each message. */
#include "tools/diagnose/formats.h"
#include "tools/writing/quoting.h"

#include <inttypes.h>

/* Perfetto takes process 0 for the kernel's idle task. */
enum { FIRST_PID = 10000 };

struct lane {
    int pid;
    int64_t tid;
};

/* Viewers take thread ids to be unique across processes. */
static struct lane lane_of(const struct recording *recording, int track, uint32_t thread)
{
    int pid = FIRST_PID + track;
    return (struct lane){pid, pid + (int64_t)thread * recording->track_count};
}

static void write_microseconds(FILE *out, const char *key, int64_t nanoseconds)
{
    fprintf(out, ",\"%s\":%" PRId64 ".%03d", key, nanoseconds / 1000, (int)(nanoseconds % 1000));
}

/* Leaves the event's object open. */
static void begin_event(FILE *out, const char *name, char phase, struct lane lane, int64_t time)
{
    fputs("{\"name\":", out);
    json_string(out, name);
    fprintf(out, ",\"ph\":\"%c\",\"pid\":%d,\"tid\":%" PRId64, phase, lane.pid, lane.tid);
    write_microseconds(out, "ts", time);
}

static void write_names(FILE *out, const struct recording *recording, int index)
{
    const struct track *track = &recording->tracks[index];
    begin_event(out, "process_name", 'M', lane_of(recording, index, 0), 0);
    fprintf(out, ",\"args\":{\"name\":\"%s\"}},\n", track->name);
    begin_event(out, "process_sort_index", 'M', lane_of(recording, index, 0), 0);
    fprintf(out, ",\"args\":{\"sort_index\":%d}}", index);
    for (uint32_t thread = 0; thread < track->thread_count; thread++) {
        fputs(",\n", out);
        begin_event(out, "thread_name", 'M', lane_of(recording, index, thread), 0);
        fprintf(out, ",\"args\":{\"name\":\"%s", track->name);
        if (thread > 0)
            fprintf(out, " thread %" PRIu32, thread);
        fputs("\"}}", out);
    }
}

static void write_call(FILE *out, const struct recording *recording, int track,
                       const struct recorded_call *call)
{
    const struct recorded_site *site = recording->sites[call->site];
    fputs(",\n", out);
    begin_event(out, site->call, 'X', lane_of(recording, track, call->thread), call->start);
    write_microseconds(out, "dur", call->duration);
    fputs(",\"cat\":\"mpi\",\"args\":{\"place\":", out);
    json_string(out, site->stack->place);
    write_microseconds(out, "waiting_us", call->waiting);
    if (call->repeats > 1)
        fprintf(out, ",\"repeats\":%" PRIu32, call->repeats);
    fputs(call->is_unfinished ? ",\"unfinished\":true}}" : "}}", out);
}

static void write_envelope(FILE *out, const struct trace_message *message)
{
    fprintf(out, ",\"args\":{\"bytes\":%" PRId64 ",\"tag\":%d}}", message->bytes, message->tag);
}

/* Perfetto joins the slices that a flow's ends lie in, from the one that began first, and ignores
 * a flow's arguments. So each end gets an instant, which begins at the right time and has them. */
static void write_instant(FILE *out, const char *name, struct lane lane, int64_t time,
                          const struct trace_message *message)
{
    fputs(",\n", out);
    begin_event(out, name, 'i', lane, time);
    fputs(",\"cat\":\"message\",\"s\":\"t\"", out);
    write_envelope(out, message);
    fputs(",\n", out);
}

static void write_message(FILE *out, const struct recording *recording, int receiver,
                          const struct trace_message *message, int64_t id)
{
    struct lane from =
        lane_of(recording, recording_sender_of(recording, message), message->sender_thread);
    struct lane to = lane_of(recording, receiver, message->thread);
    write_instant(out, "sent", from, message->sent_at, message);
    begin_event(out, "message", 's', from, message->sent_at);
    fprintf(out, ",\"cat\":\"message\",\"id\":%" PRId64, id);
    write_envelope(out, message);
    write_instant(out, "received", to, message->received_at, message);
    begin_event(out, "message", 'f', to, message->received_at);
    fprintf(out, ",\"cat\":\"message\",\"id\":%" PRId64 ",\"bp\":\"e\"}", id);
}

static void write_gap(FILE *out, const struct recording *recording, int track)
{
    fputs(",\n", out);
    begin_event(out, "later calls were dropped", 'i', lane_of(recording, track, 0),
                recording->tracks[track].complete_until);
    fputs(",\"s\":\"p\"}", out);
}

static void write_comm_names(FILE *out, const struct recording *recording, int index)
{
    const struct track *track = &recording->tracks[index];
    fputs(",\n", out);
    begin_event(out, "communicators", 'M', lane_of(recording, index, 0), 0);
    fputs(",\"args\":{\"names\":[", out);
    int64_t written = 0;
    for (int64_t i = 0; i < track->comm_count; i++) {
        if (track->comms[i].comm.name[0]) {
            fputs(json_comma(written++), out);
            json_string(out, track->comms[i].comm.name);
        }
    }
    fputs("]}}", out);
}

static void write_summary(FILE *out, const struct recording *recording)
{
    fprintf(out, "\"otherData\":{\"format\":\"ringmpi-trace\",\"version\":%d,\"command\":",
            TRACE_FORMAT_VERSION);
    json_string(out, recording->command);
    fputs(",\"failure\":", out);
    json_string(out, recording->failure);
    fprintf(out, ",\"dropped_calls\":%" PRId64 ",\"dropped_messages\":%" PRId64 "}",
            recording->dropped_calls, recording->dropped_messages);
}

void trace_file_write(FILE *out, const struct recording *recording)
{
    int64_t message_count = 0;
    fputs("{\"traceEvents\":[", out);
    for (int index = 0; index < recording->track_count; index++) {
        const struct track *track = &recording->tracks[index];
        fprintf(out, "%s\n", json_comma(index));
        write_names(out, recording, index);
        write_comm_names(out, recording, index);
        for (int64_t i = 0; i < track->call_count; i++)
            write_call(out, recording, index, &track->calls[i]);
        for (int64_t i = 0; i < track->message_count; i++)
            write_message(out, recording, index, &track->messages[i], ++message_count);
        if (track->complete_until != INT64_MAX)
            write_gap(out, recording, index);
    }
    fputs("\n],\n\"displayTimeUnit\":\"ns\",\n", out);
    write_summary(out, recording);
    fputs("}\n", out);
}
