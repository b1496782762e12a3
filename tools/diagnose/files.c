#include "tools/diagnose/files.h"

#include "tools/diagnose/formats.h"
#include "tools/writing/result_file.h"

#include <string.h>

static struct recording recording;
static const char *trace_file, *report_file;
static void (*read_recording)(const struct recording *recording);

static bool is_recording(void)
{
    return trace_file || report_file || read_recording || setting_number(SETTING_SUMMARY);
}

void files_start(const struct diagnose_options *options)
{
    trace_file = options->trace_file;
    report_file = options->report_file;
    read_recording = options->read_recording;
    result_file_require("--trace", trace_file);
    result_file_require("--report", report_file);
    if (trace_file && report_file && strcmp(trace_file, report_file) == 0)
        die("--trace and --report both name %s\n  Give each a file of its own.", trace_file);
    recording.started_at = clock_nanoseconds();
}

void files_watch_world(const struct world *world)
{
    if (!is_recording())
        return;
    world->diagnosis->wants_trace = true;
    world->diagnosis->trace_origin = recording.started_at;
    if (!recording.command)
        recording.command = copy_string(job_of(world->segment)->command);
}

void files_take_world(const struct world *world)
{
    if (is_recording())
        recording_add_world(&recording, world);
}

static void write_trace(FILE *out, const void *content)
{
    trace_file_write(out, content);
}

static void write_report(FILE *out, const void *content)
{
    report_file_write(out, content);
}

bool files_write(const char *failure)
{
    recording.failure = failure;
    recording_finish(&recording);
    if (read_recording)
        read_recording(&recording);
    if (setting_number(SETTING_SUMMARY) && recording.track_count > 0)
        summary_print(stderr, &recording);
    if ((trace_file || report_file) && recording_losses(&recording))
        fprintf(stderr, "ringmpi: %s\n", recording_losses(&recording));
    bool wrote_trace = result_file_write(trace_file, write_trace, &recording);
    return result_file_write(report_file, write_report, &recording) && wrote_trace;
}
