#include "tools/mpiexec/scale_runs.h"

#include "shm/os/cpus.h"
#include "shm/os/self.h"
#include "shm/settings/settings.h"
#include "tools/mpiexec/launcher.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/rerun.h"
#include "tools/scale/formats.h"
#include "tools/writing/result_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Shared with each run's launcher, which writes it before it exits. */
static struct timing *last_timing;

static void keep_timing(const struct recording *recording)
{
    *last_timing = timing_of(recording);
}

/* All programs with their arguments, filled in for `size` ranks unless that is 0. */
static char *command_of(const struct application *application, int size)
{
    char *text;
    size_t length;
    FILE *out = string_open(&text, &length);
    for (int i = 0; i < application->program_count; i++) {
        struct words command = {0};
        words_add_all(&command, application->programs[i].command.items);
        if (size > 0)
            scaling_fill_in(&command, size, &(bool){false});
        for (int word = 0; word < command.count; word++)
            fprintf(out, "%s%s", word > 0 ? " " : i > 0 ? " : " : "", command.items[word]);
        words_free(&command);
    }
    string_close(out, &text);
    return make_printable(text);
}

static int launch(void *subject)
{
    struct plan *plan = subject;
    struct application *application = &plan->application;
    int size = (int)application_size(application);
    for (int i = 0; i < application->program_count; i++)
        scaling_fill_in(&application->programs[i].command, size, &(bool){false});
    plan->read_recording = keep_timing;
    free(plan->report_file);
    plan->report_file = NULL;
    return launcher_run(plan);
}

/* Returns the run's exit status. */
static int add_run(struct study *study, struct plan *plan, int size)
{
    if (!plan_resize(plan, size))
        return refusal_report();
    char *command = command_of(&plan->application, size);
    fprintf(stderr, "%s: -n %d %s\n", program_name(), size, command);
    struct rerun run = rerun_job(launch, plan);
    rerun_show_output(&run);
    rerun_close(&run);
    if (run.exit_status == 0) {
        study->samples[study->count++] = (struct sample){size, command, *last_timing};
        return 0;
    }
    study->failure = format_string("The run with -n %d %s, so the study ends there.", size,
                                   run.was_interrupted ? "was interrupted" : "failed");
    free(command);
    return run.exit_status;
}

static bool report(const struct study *study, const struct plan *plan)
{
    if (study->failure)
        fprintf(stderr, "%s: %s\n", program_name(), study->failure);
    if (study->count == 0)
        return true;
    putchar('\n');
    study_print_table(stdout, study);
    bool is_printed = fflush(stdout) == 0 && !ferror(stdout);
    if (!is_printed)
        fprintf(stderr, "%s: cannot write output: %s\n", program_name(), strerror(errno));
    char *crowding = study_describe_crowding(study);
    if (crowding)
        fprintf(stderr, "%s: warning: %s\n", program_name(), crowding);
    free(crowding);
    bool wrote_csv = result_file_write(plan->scaling.csv_file, study_write_csv, study);
    return result_file_write(plan->report_file, study_write_page, study) && wrote_csv && is_printed;
}

static void require_files(const char *csv_file, const char *report_file)
{
    result_file_require("--csv", csv_file);
    result_file_require("--report", report_file);
    if (csv_file && report_file && strcmp(csv_file, report_file) == 0)
        die("--csv and --report both name %s\n  Give each a file of its own.", csv_file);
}

int scale_run(struct plan *plan)
{
    static struct study study;
    const struct scaling *scaling = &plan->scaling;
    require_files(scaling->csv_file, plan->report_file);
    last_timing =
        mmap(NULL, sizeof *last_timing, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (last_timing == MAP_FAILED)
        die("cannot get shared memory: %s", strerror(errno));
    study = (struct study){
        .command = command_of(&plan->application, 0),
        .network = copy_string(setting_text(SETTING_NETWORK)),
        .cores = (int)min64(cpu_usable_count(), topology_count(LEVEL_CORE)),
        .is_weak = scaling->is_weak,
        .samples = allocate_zeroed((size_t)scaling->size_count, sizeof *study.samples),
    };
    int status = 0;
    for (int i = 0; i < scaling->size_count && status == 0; i++)
        status = add_run(&study, plan, scaling->sizes[i]);
    return report(&study, plan) || status ? status : EXIT_FAILURE;
}
