#include "tools/mpiexec/explore_runs.h"

#include "shm/os/self.h"
#include "tools/explore/search.h"
#include "tools/explore/story.h"
#include "tools/explore/tally.h"
#include "tools/mpiexec/events.h"
#include "tools/mpiexec/launcher.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/relay.h"
#include "tools/mpiexec/rerun.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { PROGRESS_INTERVAL = 100 * MILLISECOND };

static struct run *run;
static struct search search;
static struct tally tally;

bool explore_is_wanted(void)
{
    return setting_number(SETTING_EXPLORE) || *setting_text(SETTING_REPLAY);
}

static int launch(void *subject)
{
    struct plan *plan = subject;
    plan->prepare_world = run_prepare_world;
    plan->read_world = run_read_world;
    relay_keep_digest(&run->output);
    return launcher_run(plan);
}

static int replay(struct plan *plan, const char *token)
{
    static struct script script;
    if (!script_read(&script, token)) {
        refusal_set(EXIT_USAGE, "--replay needs a token that --explore printed, not '%s'", token);
        return refusal_report();
    }
    run_begin(run, &script);
    int status = launch(plan);
    if (run->has_strayed)
        fprintf(stderr,
                "%s: warning: the run could not make every choice of the token\n"
                "  It is for the same program, arguments, input and number of ranks.\n",
                program_name());
    return status;
}

/* With no `index`, clears the line. */
static void show_progress(const int64_t *index)
{
    static int64_t next_time;
    if (!isatty(STDERR_FILENO) || (index && clock_nanoseconds() < next_time))
        return;
    next_time = clock_nanoseconds() + PROGRESS_INTERVAL;
    fputs("\r\033[K", stderr);
    if (index)
        fprintf(stderr, "%s: exploring: run %" PRId64 " of %" PRId64 " so far", program_name(),
                *index + 1, search.count);
}

static int report_failure(const struct rerun *job, const struct script *script)
{
    show_progress(NULL);
    rerun_show_output(job);
    if (!run->has_started)
        return job->exit_status;
    char *token = script_token(script);
    fprintf(stderr, "%s: run %" PRId64 " %s%s\n", program_name(), tally.run_count + 1,
            job->was_interrupted ? "was interrupted" : "failed",
            run->story_count > 0 ? ", after these choices:" : "");
    story_print(stderr, run, script);
    fprintf(stderr, "  To repeat it, give --replay %s in place of --explore.\n", token);
    free(token);
    return job->exit_status ? job->exit_status : EXIT_FAILURE;
}

/* Returns the exit status of a run that failed, or 0. */
static int make_run(struct plan *plan, int64_t index, struct rerun *first)
{
    struct script script = search_script(&search, index);
    show_progress(&index);
    run_begin(run, &script);
    struct rerun job = rerun_job(launch, plan);
    int status = job.exit_status || run->was_aborted ? report_failure(&job, &script) : 0;
    if (status == 0) {
        tally_add(&tally, run, &script);
        tally.is_nondeterministic |= !search_learn(&search, index, run);
    }
    if (index == 0)
        *first = job;
    else
        rerun_close(&job);
    free(script.departures);
    return status;
}

static int explore(struct plan *plan)
{
    struct rerun first = {0};
    int status = 0;
    search_start(&search, setting_number(SETTING_EXPLORE_LIMIT));
    for (int64_t index = 0; index < search.count && status == 0; index++)
        status = make_run(plan, index, &first);
    if (status == 0) {
        show_progress(NULL);
        rerun_show_output(&first);
        tally_print(stderr, &tally, search.exceeds_limit);
    }
    rerun_close(&first);
    return status;
}

static bool check_flags(const struct plan *plan, bool replays)
{
    const char *flag = replays ? "--replay" : "--explore";
    if (setting_number(SETTING_SHUFFLE) >= 0 || setting_has_network())
        return refuse("%s and %s both decide which messages match. Give one of them.", flag,
                      setting_has_network() ? "--network" : "--shuffle");
    if (plan->scaling.size_count > 0)
        return refuse("%s is for one number of ranks. Give -n in place of --scale.", flag);
    if (!replays &&
        (plan->debugged_rank != NO_RANK || plan->debugs_failure || setting_number(SETTING_HOLD)))
        return refuse("a debugger is for a single run. Explore without it, and then add it to the "
                      "--replay that a failure prints.");
    return true;
}

int explore_run(struct plan *plan)
{
    const char *token = setting_text(SETTING_REPLAY);
    if (!check_flags(plan, *token))
        return refusal_report();
    run = run_create();
    return *token ? replay(plan, token) : explore(plan);
}
