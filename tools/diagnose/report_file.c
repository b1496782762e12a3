/* Writes the report: the page in page/, with the recording inside it as JSON. */
#include "tools/diagnose/delays.h"
#include "tools/diagnose/formats.h"
#include "tools/writing/quoting.h"

#include <inttypes.h>
#include <stdlib.h>

/* From page.S. The data goes between them. */
extern const char page_opening[], page_closing[];

static void write_stack(FILE *out, const struct stack *stack)
{
    char *lines;
    size_t length;
    FILE *plain = string_open(&lines, &length);
    stack_print(plain, stack, 0, 0);
    string_close(plain, &lines);
    fputs(",\"stack\":", out);
    json_string(out, lines);
    free(lines);
}

static void write_sites(FILE *out, const struct recording *recording)
{
    fputs(",\n\"sites\":[", out);
    for (int i = 0; i < recording->site_count; i++) {
        const struct recorded_site *site = recording->sites[i];
        fprintf(out, "%s\n{\"call\":", json_comma(i));
        json_string(out, site->call);
        fputs(",\"place\":", out);
        json_string(out, site->stack->place);
        write_stack(out, site->stack);
        fprintf(out, ",\"bytes\":%" PRId64, site->bytes);
        fprintf(out, ",\"calls\":%" PRId64 ",\"time\":%" PRId64 ",\"waiting\":%" PRId64 "}",
                site->calls, site->nanoseconds, site->waiting);
    }
    fputc(']', out);
}

static void write_calls(FILE *out, const struct track *track)
{
    fputs(",\n\"calls\":[", out);
    for (int64_t i = 0; i < track->call_count; i++) {
        const struct recorded_call *call = &track->calls[i];
        fprintf(out, "%s[%" PRId64 ",%" PRId64 ",%" PRId64 ",%d,%" PRIu32 ",%" PRIu32 ",%d]",
                json_comma(i), call->start, call->duration, call->waiting, call->site, call->thread,
                call->repeats, call->is_unfinished);
    }
    fputc(']', out);
}

static void write_messages(FILE *out, const struct recording *recording, const struct track *track)
{
    fputs(",\n\"messages\":[", out);
    for (int64_t i = 0; i < track->message_count; i++) {
        const struct trace_message *message = &track->messages[i];
        fprintf(out, "%s[%" PRId64 ",%" PRId64 ",%d,%" PRIu32 ",%" PRIu32 ",%" PRId64 ",%d]",
                json_comma(i), message->sent_at, message->received_at,
                recording_sender_of(recording, message), message->sender_thread, message->thread,
                message->bytes, message->tag);
    }
    fputc(']', out);
}

static void write_traffic(FILE *out, const struct track *track, int first_of_world, int kind)
{
    static const char *const keys[] = {"sent", "collective", "rma"};
    int64_t written = 0;
    fprintf(out, ",\n\"%s\":[", keys[kind]);
    for (int rank = 0; track->sent && rank < track->world_size; rank++)
        if (track->sent[rank].messages[kind] > 0)
            fprintf(out, "%s[%d,%" PRId64 ",%" PRId64 "]", json_comma(written++),
                    first_of_world + rank, track->sent[rank].messages[kind],
                    track->sent[rank].bytes[kind]);
    fputc(']', out);
}

static void write_delays(FILE *out, const struct recording *recording)
{
    struct delays delays = delays_find(recording);
    fputs(",\n\"delays\":[", out);
    for (int64_t i = 0; i < delays.count; i++) {
        const struct delay *delay = &delays.items[i];
        fprintf(out, "%s[\"%s\",%d,%d,%d,%" PRId64 ",%" PRId64 "]", json_comma(i),
                lateness_name(delay->kind), delay->late_track, delay->late_site,
                delay->waiting_site, delay->nanoseconds, delay->calls);
    }
    fputs("],\n\"criticalPath\":[", out);
    for (int64_t i = 0; i < delays.stretch_count; i++) {
        const struct stretch *stretch = &delays.critical_path[delays.stretch_count - 1 - i];
        fprintf(out, "%s[%d,%" PRId64 ",%" PRId64 "]", json_comma(i), stretch->track,
                stretch->start, stretch->end);
    }
    fputc(']', out);
    delays_free(&delays);
}

static void write_shape(FILE *out, const struct trace_comm *comm)
{
    fprintf(out, ",\"ndims\":%d,\"shape\":[", comm->ndims);
    for (int i = 0; i < min64(comm->ndims, TRACE_DIMENSIONS); i++)
        fprintf(out, "%s{\"length\":%d,\"periodic\":%s}", json_comma(i), comm->dims[i],
                json_bool(comm->periods[i]));
    fputc(']', out);
}

static void write_comm(FILE *out, const struct recorded_comm *recorded)
{
    const struct trace_comm *comm = &recorded->comm;
    fprintf(out, "{\"id\":\"%" PRIx64 "\",\"parent\":\"%" PRIx64 "\",\"name\":", comm->identity,
            comm->parent);
    json_string(out, comm->name);
    fprintf(out, ",\"label\":\"" UNNAMED_COMM_FORMAT "\"", context_number(comm->context));
    fprintf(out, ",\"site\":%d,\"rank\":%d,\"size\":%d,\"remoteSize\":%d", recorded->site,
            comm->rank, comm->size, comm->remote_size);
    if (comm->ndims >= 0)
        write_shape(out, comm);
    fputc('}', out);
}

static void write_track(FILE *out, const struct recording *recording, int index)
{
    const struct track *track = &recording->tracks[index];
    fprintf(out, "{\"name\":\"%s\",\"rank\":%d,\"threads\":%" PRIu32, track->name, track->rank,
            track->thread_count);
    if (track->complete_until != INT64_MAX)
        fprintf(out, ",\"completeUntil\":%" PRId64, track->complete_until);
    write_calls(out, track);
    write_messages(out, recording, track);
    for (int kind = 0; kind < TRAFFIC_KINDS; kind++)
        write_traffic(out, track, index - track->rank, kind);
    fputs(",\n\"comms\":[", out);
    for (int64_t i = 0; i < track->comm_count; i++) {
        fputs(json_comma(i), out);
        write_comm(out, &track->comms[i]);
    }
    fputs("]}", out);
}

void report_file_write(FILE *out, const struct recording *recording)
{
    fputs(page_opening, out);
    fprintf(out, "{\"format\":\"ringmpi-report\",\"version\":%d,\"duration\":%" PRId64,
            REPORT_FORMAT_VERSION, recording->duration);
    if (recording->is_virtual)
        fputs(",\"virtual\":true", out);
    if (recording->shared_cpu_count)
        fprintf(out, ",\"sharedCpus\":%d", recording->shared_cpu_count);
    fputs(",\n\"command\":", out);
    json_string(out, recording->command);
    fputs(",\n\"failure\":", out);
    json_string(out, recording->failure);
    fputs(",\n\"losses\":", out);
    json_string(out, recording_losses(recording));
    write_sites(out, recording);
    write_delays(out, recording);
    fputs(",\n\"tracks\":[", out);
    for (int index = 0; index < recording->track_count; index++) {
        fprintf(out, "%s\n", json_comma(index));
        write_track(out, recording, index);
    }
    fputs("]}\n", out);
    fputs(page_closing, out);
}
