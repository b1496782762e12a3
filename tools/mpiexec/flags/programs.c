/* The flags that say what to run, where, and with which help for debugging. */
#include "tools/mpiexec/flags/flags.h"

#include "shm/settings/settings.h"
#include "tools/mpiexec/flags/command_line.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool read_rank_count(const struct use *use, int *count)
{
    return text_to_number(use->value, 1, JOB_MAX_RANKS, count) ||
           refuse("%s needs a number of ranks from 1 to the limit of %d, not '%s'", use->name,
                  JOB_MAX_RANKS, use->value);
}

static bool set_count(const struct use *use)
{
    return read_rank_count(use, &use->program->count);
}

static bool set_directory(const struct use *use)
{
    return flag_keep(&flag_options(use)->directory, copy_string(use->value));
}

static bool set_search_path(const struct use *use)
{
    return flag_keep(&use->program->search_path, copy_string(use->value));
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

static bool pass_setting(const struct use *use, enum setting_id id, const char *value)
{
    words_take(&use->plan->application.common.variables,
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
    if (strcasecmp(use->value, "system") == 0 || strcasecmp(use->value, "infinite") == 0)
        return pass_setting(use, SETTING_UNIVERSE_SIZE, settings[SETTING_UNIVERSE_SIZE].initial);
    return pass_number_setting(use, SETTING_UNIVERSE_SIZE);
}

static bool set_initial_errhandler(const struct use *use)
{
    return pass_setting(use, SETTING_INITIAL_ERRHANDLER, use->value);
}

static bool outlive_failures(const struct use *use)
{
    use->plan->outlives_failures = true;
    return true;
}

static bool is_false(const char *value)
{
    return value && *value && strchr("0fFnN", *value);
}

/* Nearly every one of Open MPI's runtime options has the name of a flag. */
static bool apply_runtime_option(const struct use *use, char *value)
{
    char *name = strsep(&value, "=");
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (strstr(name, "-nonzero"))
        return !is_false(value) || outlive_failures(use);
    bool is_off = is_false(value) && !strstr(name, "timeout");
    return is_off || flag_delegate(use, name, value);
}

static bool set_runtime_options(const struct use *use)
{
    if (strcasestr(use->value, "runtime-options"))
        return refuse("%s cannot name itself", use->name);
    char *options = copy_string(use->value);
    bool accepted = true;
    for (char *rest = options; accepted && rest;)
        accepted = apply_runtime_option(use, strsep(&rest, ","));
    free(options);
    return accepted;
}

static bool ask_for_help(const struct use *use)
{
    use->plan->action = ACTION_HELP;
    return true;
}

static bool ask_for_version(const struct use *use)
{
    use->plan->action = ACTION_VERSION;
    return true;
}

const struct flag program_flags[] = {
    {"-n -np -c", "RANKS", set_count, "How many ranks run the program"},
    {"-wdir -wd -gwdir", "FOLDER", set_directory, "Where the program runs; -gwdir for all"},
    {"-path", "FOLDERS", set_search_path, "Where to look for the program before PATH"},
    {"-configfile --app", "FILE", read_config, "Read flags and a program from each line"},
    {"--abi", "NAME", set_abi, "Stand in for one MPI: standard, mpich or openmpi"},
    {"-usize", "SIZE", set_universe_size, "Set MPI_UNIVERSE_SIZE"},
    {"-initial-errhandler", "NAME", set_initial_errhandler, "Such as mpi_errors_return"},
    {"-disable-auto-cleanup", "", outlive_failures, "Let the other ranks go on when one fails"},
    {"--runtime-options", "NAME[=VALUE],...", set_runtime_options,
     "The flags of these names, such as timeout=60"},
    {"-h --help", "", ask_for_help, "Print the common flags, or those of a topic"},
    {"-V --version -info", "", ask_for_version, "Print the version"},
    {0},
};

static bool turn_on_check(const struct use *use)
{
    return pass_setting(use, SETTING_CHECK, "1");
}

static bool set_shuffle_seed(const struct use *use)
{
    return pass_number_setting(use, SETTING_SHUFFLE);
}

static bool turn_on_exploring(const struct use *use)
{
    return pass_setting(use, SETTING_EXPLORE, "on");
}

static bool set_explore_limit(const struct use *use)
{
    if (!text_to_number(use->value, 1, INT_MAX, &(int){0}))
        return refuse("%s needs a number of runs from 1 to %d, not '%s'", use->name, INT_MAX,
                      use->value);
    return turn_on_exploring(use) && pass_setting(use, SETTING_EXPLORE_LIMIT, use->value);
}

static bool set_replay_token(const struct use *use)
{
    if (!*use->value)
        return refuse("%s needs a token that --explore printed", use->name);
    return pass_setting(use, SETTING_REPLAY, use->value);
}

static bool set_timeout(const struct use *use)
{
    return command_line_read_seconds(use->name, use->value, &use->plan->timeout_seconds);
}

static bool set_trace_file(const struct use *use)
{
    return flag_keep(&use->plan->trace_file, copy_string(use->value));
}

static bool set_report_file(const struct use *use)
{
    return flag_keep(&use->plan->report_file, copy_string(use->value));
}

static bool set_debugged_rank(const struct use *use)
{
    return text_to_number(use->value, 0, INT_MAX, &use->plan->debugged_rank) ||
           refuse("%s needs a rank, not '%s'", use->name, use->value);
}

static bool debug_failure(const struct use *use)
{
    use->plan->debugs_failure = true;
    return true;
}

static bool hold_ranks(const struct use *use)
{
    return pass_setting(use, SETTING_HOLD, "on");
}

static bool print_exit_codes(const struct use *use)
{
    use->plan->prints_exit_codes = true;
    return true;
}

static bool set_pid_file(const struct use *use)
{
    return flag_keep(&use->plan->pid_file, copy_string(use->value));
}

const struct flag debugging_flags[] = {
    {"--check", "", turn_on_check, "Fail the job on incorrect use of MPI"},
    {"--shuffle", "SEED", set_shuffle_seed, "Vary what wildcards match, repeatably"},
    {"--explore", "", turn_on_exploring, "Rerun through every outcome, until one fails"},
    {"--explore-limit", "RUNS", set_explore_limit, "The same, with at most so many runs"},
    {"--replay", "TOKEN", set_replay_token, "Repeat one run of --explore"},
    {"--timeout", "SECONDS", set_timeout, "Then show where each rank is, and end the job"},
    {"--trace", "FILE", set_trace_file, "Write a trace that Perfetto opens"},
    {"--report", "FILE", set_report_file, "Write a web page about the run"},
    {"--gdb", "RANK", set_debugged_rank, "Run one rank under gdb in this terminal"},
    {"--gdb-on-failure", "", debug_failure, "Run gdb on the rank that crashes, fails or deadlocks"},
    {"--hold", "", hold_ranks, "Print each rank's pid, and wait for a debugger"},
    {"-print-all-exitcodes", "", print_exit_codes, "At the end, print each rank's wait status"},
    {"--report-pid", "FILE", set_pid_file, "Write mpiexec's process id; - is standard output"},
    {0},
};

static bool read_host_list(const struct use *use)
{
    return hosts_read_list(use->value, &use->program->hosts);
}

static bool read_host_file(const struct use *use)
{
    return hosts_read_file(use->value, &use->plan->hosts);
}

static bool set_ranks_per_host(const struct use *use)
{
    return read_rank_count(use, &use->plan->ranks_per_host);
}

const struct flag host_flags[] = {
    {"-H --host -hosts", "HOST[:SLOTS],...", read_host_list, "Without -n, run a rank per slot"},
    {"-f --hostfile -machinefile", "FILE", read_host_file, "The same, with a host on each line"},
    {"-ppn -npernode -N -perhost", "RANKS", set_ranks_per_host,
     "Ranks on each node; without -n, run so many"},
    {0},
};
