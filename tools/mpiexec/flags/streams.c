/* The flags for standard input, output and error. */
#include "tools/mpiexec/flags/flags.h"

#include "tools/mpiexec/plan/pattern.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool set_input_rank(const struct use *use)
{
    bool is_all = strcasecmp(use->value, "all") == 0;
    const char *hint = strcmp(use->name, "-s") == 0
                           ? ". Leave out Open MPI's -s: one machine has nothing to preload."
                           : "";
    use->plan->input_rank = is_all ? ALL_RANKS : NO_RANK;
    return is_all || strcasecmp(use->value, "none") == 0 ||
           text_to_number(use->value, 0, INT_MAX, &use->plan->input_rank) ||
           refuse("%s needs a rank, all or none, not '%s'%s", use->name, use->value, hint);
}

static bool set_tags(const struct use *use, const char *out, const char *error)
{
    char **patterns = use->plan->output.tag_patterns;
    return flag_keep(&patterns[CHANNEL_OUT], copy_string(out)) &&
           flag_keep(&patterns[CHANNEL_ERROR], copy_string(error));
}

static bool tag_with_rank(const struct use *use)
{
    return set_tags(use, "[%r] ", "[%r] ");
}

static bool tag_with_channel(const struct use *use)
{
    return set_tags(use, "[%w,%r]<stdout>: ", "[%w,%r]<stderr>: ");
}

static bool tag_with_host(const struct use *use)
{
    return set_tags(use, "[%w,%r][%h]<stdout>: ", "[%w,%r][%h]<stderr>: ");
}

static bool tag_with_pattern(const struct use *use)
{
    return set_tags(use, use->value, use->value);
}

static bool tag_with_time(const struct use *use)
{
    use->plan->output.has_timestamps = true;
    return true;
}

static bool set_out_file(const struct use *use)
{
    return flag_keep(&use->plan->output.file_patterns[CHANNEL_OUT], copy_string(use->value));
}

static bool set_error_file(const struct use *use)
{
    return flag_keep(&use->plan->output.file_patterns[CHANNEL_ERROR], copy_string(use->value));
}

static bool set_files(const struct use *use, const char *start, const char *out, const char *error)
{
    char **patterns = use->plan->output.file_patterns;
    return flag_keep(&patterns[CHANNEL_OUT], pattern_after(start, out)) &&
           flag_keep(&patterns[CHANNEL_ERROR], pattern_after(start, error));
}

static bool set_output_stem(const struct use *use)
{
    return set_files(use, use->value, ".%r.out", ".%r.err");
}

/* Open MPI 4 takes FOLDER:nojobid,nocopy. Any other colon is part of the name. */
static bool set_output_folder(const struct use *use)
{
    char *folder = copy_string(use->value);
    char *colon = strrchr(folder, ':');
    bool has_no_world = colon && strcasestr(colon, "nojobid");
    if (has_no_world || (colon && strcasecmp(colon, ":nocopy") == 0))
        *colon = '\0';
    if (has_no_world)
        set_files(use, folder, "/rank.%r/stdout", "/rank.%r/stderr");
    else
        set_files(use, folder, "/%w/rank.%r/stdout", "/%w/rank.%r/stderr");
    free(folder);
    return true;
}

static bool merge_output(const struct use *use)
{
    use->plan->output.merged = true;
    return true;
}

static bool direct_output(const struct use *use)
{
    static const struct flag directives[] = {
        {"tag", "", tag_with_channel, ""},         {"tag-fullname", "", tag_with_channel, ""},
        {"tag-detailed", "", tag_with_host, ""},   {"rank", "", tag_with_rank, ""},
        {"timestamp", "", tag_with_time, ""},      {"merge-stderr-to-stdout", "", merge_output, ""},
        {"filename", "NAME", set_output_stem, ""}, {"directory", "FOLDER", set_output_folder, ""},
    };
    return flag_apply_directives(use, directives, ARRAY_LENGTH(directives),
                                 "tag, rank, timestamp, merge, file=NAME or dir=FOLDER");
}

const struct flag stream_flags[] = {
    {"--stdin -s", "RANK", set_input_rank, "Who reads standard input: a rank, all or none"},
    {"-l -prepend-rank", "", tag_with_rank, "Start each line with [RANK]"},
    {"--tag-output", "", tag_with_channel, "Start each line with [WORLD,RANK]<stdout>:"},
    {"--timestamp-output", "", tag_with_time, "Start each line with the date and time"},
    {"-prepend-pattern", "TEXT", tag_with_pattern, "Start each line with TEXT; %r is the rank"},
    {"-outfile-pattern -outfile", "FILE", set_out_file, "Send output to FILE; %r is the rank"},
    {"-errfile-pattern -errfile", "FILE", set_error_file, "The same for standard error"},
    {"--output-filename --output-directory", "FOLDER", set_output_folder,
     "Write FOLDER/1/rank.N/stdout and stderr"},
    {"--merge-stderr-to-stdout", "", merge_output, "Send standard error where output goes"},
    {"--output", "HOW,...", direct_output, "Of tag, rank, timestamp, merge, file=NAME, dir=FOLDER"},
    {0},
};
