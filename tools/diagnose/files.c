#include "tools/diagnose/files.h"

#include "tools/diagnose/formats.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct recording recording;
static const char *trace_file, *report_file;

/* 0, or why the file could not be written. */
static int obstacle_to_writing(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ? EISDIR : access(path, W_OK) == 0 ? 0 : errno;
    if (errno != ENOENT || !path[0] || path[strlen(path) - 1] == '/')
        return errno;
    char *copy = copy_string(path);
    int error = access(dirname(copy), W_OK) == 0 ? 0 : errno;
    free(copy);
    return error;
}

static void require_writable(const char *flag, const char *path)
{
    int error = path ? obstacle_to_writing(path) : 0;
    if (error)
        die("%s cannot write %s: %s", flag, path, strerror(error));
}

void files_start(const struct diagnose_options *options)
{
    trace_file = options->trace_file;
    report_file = options->report_file;
    require_writable("--trace", trace_file);
    require_writable("--report", report_file);
    if (trace_file && report_file && strcmp(trace_file, report_file) == 0)
        die("--trace and --report both name %s\n  Give each a file of its own.", trace_file);
    recording.started_at = clock_nanoseconds();
}

void files_watch_world(const struct world *world)
{
    if (!trace_file && !report_file)
        return;
    world->diagnosis->wants_trace = true;
    if (!recording.command)
        recording.command = copy_string(job_of(world->segment)->command);
}

void files_take_world(const struct world *world)
{
    if (trace_file || report_file)
        recording_add_world(&recording, world);
}

static bool write_file(const char *path, void (*write_format)(FILE *, const struct recording *))
{
    if (!path)
        return true;
    FILE *out = fopen(path, "we");
    if (out) {
        write_format(out, &recording);
        bool has_failed = ferror(out);
        if (fclose(out) == 0 && !has_failed)
            return true;
    }
    fprintf(stderr, "ringmpi: cannot write %s: %s\n", path, strerror(errno));
    return false;
}

bool files_write(const char *failure)
{
    recording.failure = failure;
    recording_finish(&recording);
    if (recording_losses(&recording))
        fprintf(stderr, "ringmpi: %s\n", recording_losses(&recording));
    bool wrote_trace = write_file(trace_file, trace_file_write);
    return write_file(report_file, report_file_write) && wrote_trace;
}
