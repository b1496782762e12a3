#include "tools/mpiexec/flags.h"

#include "shm/settings.h"
#include "tools/mpiexec/command_line.h"
#include "tools/mpiexec/hosts.h"
#include "tools/mpiexec/pattern.h"
#include "tools/mpiexec/refusal.h"
#include "tools/mpiexec/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool keep(char **place, char *text)
{
    free(*place);
    *place = text;
    return true;
}

static bool read_rank_count(const struct use *use, int *count)
{
    return text_to_number(use->value, 1, JOB_MAX_RANKS, count) ||
           refuse("%s needs a number of ranks from 1 to the limit of %d, not '%s'", use->name,
                  JOB_MAX_RANKS, use->value);
}

/* MPICH's flags for all programs are those for one with a "g" in front. */
static struct surroundings *surroundings_of(const struct use *use)
{
    bool is_global = use->name[strspn(use->name, "-")] == 'g';
    return is_global ? &use->plan->lineup.common : &use->program->own;
}

static bool set_count(const struct use *use)
{
    return read_rank_count(use, &use->program->count);
}

static bool set_directory(const struct use *use)
{
    return keep(&surroundings_of(use)->directory, copy_string(use->value));
}

static bool set_search_path(const struct use *use)
{
    return keep(&use->program->search_path, copy_string(use->value));
}

static bool read_config(const struct use *use)
{
    return command_line_read_config(use->plan, use->value);
}

static bool set_abi(const struct use *use)
{
    for (enum abi abi = ABI_UNSTATED; abi <= ABI_OPENMPI; abi++) {
        if (strcasecmp(use->value, settings[SETTING_ABI].choices[abi]) == 0) {
            use->plan->abi = abi;
            use->plan->has_abi = true;
            return true;
        }
    }
    return refuse("%s is standard, mpich, openmpi or auto, not '%s'", use->name, use->value);
}

static bool ask_for_help(const struct use *use)
{
    use->plan->errand = ERRAND_HELP;
    return true;
}

static bool ask_for_version(const struct use *use)
{
    use->plan->errand = ERRAND_VERSION;
    return true;
}

/* `text` is NAME=VALUE, or the NAME of a variable of our own. */
static bool pass_on(struct surroundings *surroundings, const char *text)
{
    if (!*text || *text == '=')
        return refuse("'%s' does not start with the name of a variable", text);
    if (strchr(text, '='))
        words_add(&surroundings->variables, text);
    else if (getenv(text))
        words_take(&surroundings->variables, format_string("%s=%s", text, getenv(text)));
    return true;
}

static bool export_variable(const struct use *use)
{
    struct lineup *lineup = &use->plan->lineup;
    return pass_on(lineup->program_count == 0 ? &lineup->common : &use->program->own, use->value);
}

static bool set_variable(const struct use *use)
{
    if (!use->second_value)
        return pass_on(surroundings_of(use), use->value);
    char *assignment = format_string("%s=%s", use->value, use->second_value);
    bool accepted = pass_on(surroundings_of(use), assignment);
    free(assignment);
    return accepted;
}

static bool inherit_nothing(const struct use *use)
{
    surroundings_of(use)->inherits_nothing = true;
    return true;
}

static bool inherit_listed(const struct use *use)
{
    char *names = copy_string(use->value);
    bool accepted = inherit_nothing(use);
    char *rest = names;
    for (char *name; accepted && (name = strtok_r(rest, ",", &rest));)
        accepted = pass_on(surroundings_of(use), name);
    free(names);
    return accepted;
}

static bool pass_setting(const struct use *use, enum setting_id id, const char *value)
{
    words_take(&use->plan->lineup.common.variables,
               format_string("%s=%s", settings[id].name, value));
    return true;
}

static bool pass_number_setting(const struct use *use, enum setting_id id)
{
    int number;
    if (!text_to_number(use->value, 0, INT_MAX, &number))
        return refuse("%s needs a whole number from 0 to %d, not '%s'", use->name, INT_MAX,
                      use->value);
    return pass_setting(use, id, use->value);
}

static bool set_universe_size(const struct use *use)
{
    return pass_number_setting(use, SETTING_UNIVERSE_SIZE);
}

static bool set_initial_errhandler(const struct use *use)
{
    return pass_setting(use, SETTING_INITIAL_ERRHANDLER, use->value);
}

static bool read_host_list(const struct use *use)
{
    return hosts_read_list(use->value, &use->program->host_slots);
}

static bool read_host_file(const struct use *use)
{
    return hosts_read_file(use->value, &use->plan->host_slots);
}

static bool set_ranks_per_host(const struct use *use)
{
    return read_rank_count(use, &use->plan->ranks_per_host);
}

static bool set_binding(const struct use *use)
{
    return placement_read_binding(&use->plan->placement, use->value);
}

static bool set_map(const struct use *use)
{
    return placement_read_map(&use->plan->placement, use->value);
}

static bool report_bindings(const struct use *use)
{
    use->plan->placement.report = true;
    return true;
}

static bool set_tags(const struct use *use, const char *out, const char *error)
{
    char **patterns = use->plan->output.tag_patterns;
    return keep(&patterns[CHANNEL_OUT], copy_string(out)) &&
           keep(&patterns[CHANNEL_ERROR], copy_string(error));
}

static bool tag_with_rank(const struct use *use)
{
    return set_tags(use, "[%r] ", "[%r] ");
}

static bool tag_with_channel(const struct use *use)
{
    return set_tags(use, "[%w,%r]<stdout>: ", "[%w,%r]<stderr>: ");
}

static bool tag_with_pattern(const struct use *use)
{
    return set_tags(use, use->value, use->value);
}

static bool set_out_file(const struct use *use)
{
    return keep(&use->plan->output.file_patterns[CHANNEL_OUT], copy_string(use->value));
}

static bool set_error_file(const struct use *use)
{
    return keep(&use->plan->output.file_patterns[CHANNEL_ERROR], copy_string(use->value));
}

static bool set_output_folder(const struct use *use)
{
    char **patterns = use->plan->output.file_patterns;
    return keep(&patterns[CHANNEL_OUT], pattern_after(use->value, "/%w/rank.%r/stdout")) &&
           keep(&patterns[CHANNEL_ERROR], pattern_after(use->value, "/%w/rank.%r/stderr"));
}

static bool merge_output(const struct use *use)
{
    use->plan->output.merged = true;
    return true;
}

static bool set_output_stem(const struct use *use)
{
    char **patterns = use->plan->output.file_patterns;
    return keep(&patterns[CHANNEL_OUT], pattern_after(use->value, ".%r.out")) &&
           keep(&patterns[CHANNEL_ERROR], pattern_after(use->value, ".%r.err"));
}

static bool apply_output_directive(struct plan *plan, char *directive)
{
    static const struct flag directives[] = {
        {"tag", "", tag_with_channel, ""},     {"rank", "", tag_with_rank, ""},
        {"merge", "", merge_output, ""},       {"merge-stderr-to-stdout", "", merge_output, ""},
        {"file", "NAME", set_output_stem, ""}, {"dir", "FOLDER", set_output_folder, ""},
    };
    /* Qualifiers such as :NOCOPY have nothing to do here. */
    char *value = strsep(&directive, ":");
    const char *name = strsep(&value, "=");
    for (const struct flag *each = directives; each < directives + ARRAY_LENGTH(directives); each++)
        if (strcasecmp(name, each->names) == 0 && (value && *value) == (*each->values != '\0'))
            return each->apply(&(struct use){.plan = plan, .name = name, .value = value});
    return refuse("--output takes tag, rank, merge, file=NAME or dir=FOLDER, not '%s'", name);
}

static bool direct_output(const struct use *use)
{
    char *directives = copy_string(use->value);
    bool accepted = true;
    for (char *rest = directives; accepted && rest;)
        accepted = apply_output_directive(use->plan, strsep(&rest, ","));
    free(directives);
    return accepted;
}

static bool set_input_rank(const struct use *use)
{
    bool is_all = strcasecmp(use->value, "all") == 0;
    use->plan->input_rank = is_all ? ALL_RANKS : NO_RANK;
    return is_all || strcasecmp(use->value, "none") == 0 ||
           text_to_number(use->value, 0, INT_MAX, &use->plan->input_rank) ||
           refuse("%s needs a rank, all or none, not '%s'", use->name, use->value);
}

static bool set_timeout(const struct use *use)
{
    return command_line_read_seconds(use->name, use->value, &use->plan->timeout_seconds);
}

static bool turn_on_check(const struct use *use)
{
    return pass_setting(use, SETTING_CHECK, "1");
}

static bool set_shuffle_seed(const struct use *use)
{
    return pass_number_setting(use, SETTING_SHUFFLE);
}

static bool set_trace_file(const struct use *use)
{
    return keep(&use->plan->trace_file, copy_string(use->value));
}

static bool set_report_file(const struct use *use)
{
    return keep(&use->plan->report_file, copy_string(use->value));
}

static bool set_debugged_rank(const struct use *use)
{
    return text_to_number(use->value, 0, INT_MAX, &use->plan->debugged_rank) ||
           refuse("%s needs a rank, not '%s'", use->name, use->value);
}

const struct flag flags[] = {
    {.help = "Programs"},
    {"-n -np -c", "RANKS", set_count, "How many ranks run the program"},
    {"-wdir -wd -gwdir", "FOLDER", set_directory, "Where the program runs; -gwdir for all"},
    {"-path", "FOLDERS", set_search_path, "Where to look for the program before PATH"},
    {"-configfile --app", "FILE", read_config, "Read flags and a program from each line"},
    {"--abi", "NAME", set_abi, "Stand in for one MPI: standard, mpich or openmpi"},
    {"-usize", "SIZE", set_universe_size, "Set MPI_UNIVERSE_SIZE"},
    {"-initial-errhandler", "NAME", set_initial_errhandler, "Such as mpi_errors_return"},
    {"-h --help", "", ask_for_help, "Print this text"},
    {"-V --version", "", ask_for_version, "Print the version"},

    {.help = "Debugging"},
    {"--check", "", turn_on_check, "Fail the job on incorrect use of MPI"},
    {"--shuffle", "SEED", set_shuffle_seed, "Vary what wildcards match, repeatably"},
    {"--timeout", "SECONDS", set_timeout, "Then show where each rank is, and end the job"},
    {"--trace", "FILE", set_trace_file, "Write a trace that Perfetto opens"},
    {"--report", "FILE", set_report_file, "Write a web page about the run"},
    {"--gdb", "RANK", set_debugged_rank, "Run one rank under gdb in this terminal"},

    {.help = "Input and output"},
    {"--stdin -s", "RANK", set_input_rank, "Who reads standard input: a rank, all or none"},
    {"-l -prepend-rank", "", tag_with_rank, "Start each line with [RANK]"},
    {"--tag-output", "", tag_with_channel, "Start each line with [WORLD,RANK]<stdout>:"},
    {"-prepend-pattern", "TEXT", tag_with_pattern, "Start each line with TEXT; %r is the rank"},
    {"-outfile-pattern -outfile", "FILE", set_out_file, "Send output to FILE; %r is the rank"},
    {"-errfile-pattern -errfile", "FILE", set_error_file, "The same for standard error"},
    {"--output-filename", "FOLDER", set_output_folder, "Write FOLDER/1/rank.N/stdout and stderr"},
    {"--merge-stderr-to-stdout", "", merge_output, "Send standard error where output goes"},
    {"--output", "HOW,...", direct_output, "Any of tag, rank, merge, file=NAME and dir=FOLDER"},

    {.help = "Environment"},
    {"-x", "NAME[=VALUE]", export_variable, "Set a variable; after a ':', for one program"},
    {"-env -genv", "NAME VALUE", set_variable, "Set a variable for one program, or for all"},
    {"-envall -genvall", "", NULL, "Pass on every variable, which is the default"},
    {"-envlist -genvlist", "NAME,...", inherit_listed, "Pass on only these variables"},
    {"-envnone -genvnone", "", inherit_nothing, "Pass on no variable"},

    {.help = "Placement"},
    {"--bind-to", "PART", set_binding, "Bind each rank to a hwthread, core, l3cache, numa..."},
    {"--map-by", "PART", set_map, "Deal ranks out over parts; also ppr:N:PART and :PE=N"},
    {"--report-bindings", "", report_bindings, "Print the CPUs of each rank"},

    {.help = "Hosts, which must all be this machine"},
    {"-H --host -hosts", "HOST[:SLOTS],...", read_host_list, "Without -n, run a rank per slot"},
    {"-f --hostfile -machinefile", "FILE", read_host_file, "The same, with a host on each line"},
    {"-ppn -npernode -N -perhost", "RANKS", set_ranks_per_host, "Without -n, run this many"},

    {.help = "Accepted, with nothing to do"},
    {"--oversubscribe --allow-run-as-root --use-hwthread-cpus -q --quiet -v --verbose", "", NULL,
     ""},
    {"--mca --gmca --prtemca --pmixmca", "KEY VALUE", NULL, ""},
    {"-launcher -launcher-exec -bootstrap -rmk -demux", "VALUE", NULL, ""},
    {"-localhost -iface --prefix --rank-by", "VALUE", NULL, ""},
    {0},
};
