#include "tools/mpiexec/plan/plan.h"

#include "shm/settings/settings.h"
#include "tools/mpiexec/reading/refusal.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

void plan_init(struct plan *plan)
{
    *plan = (struct plan){.debugged_rank = NO_RANK, .timeout_seconds = -1};
}

static void options_free(struct program_options *options)
{
    free(options->directory);
    words_free(&options->variables);
}

void program_free(struct program *program)
{
    words_free(&program->command);
    free(program->search_path);
    options_free(&program->own);
}

void application_free(struct application *application)
{
    for (int i = 0; i < application->program_count; i++)
        program_free(&application->programs[i]);
    free(application->programs);
    options_free(&application->common);
}

void plan_free(struct plan *plan)
{
    application_free(&plan->application);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        free(plan->output.tag_patterns[channel]);
        free(plan->output.file_patterns[channel]);
    }
    placement_free(&plan->placement);
    free(plan->bindings);
    free(plan->trace_file);
    free(plan->report_file);
    free(plan->pid_file);
    scaling_free(&plan->scaling);
}

void application_add(struct application *application, struct program *program)
{
    size_t bytes = (size_t)(application->program_count + 1) * sizeof *program;
    application->programs = reallocate(application->programs, bytes);
    application->programs[application->program_count++] = *program;
    *program = (struct program){0};
}

int64_t application_size(const struct application *application)
{
    int64_t size = 0;
    for (int i = 0; i < application->program_count; i++)
        size += application->programs[i].count;
    return size;
}

bool application_check_size(const struct application *application)
{
    int64_t size = application_size(application);
    if (size < 1 || size > JOB_MAX_RANKS)
        return refuse("%" PRId64 " ranks were asked for, and a world has from 1 to %d", size,
                      JOB_MAX_RANKS);
    return true;
}

int plan_slots(const struct plan *plan)
{
    int64_t slots = 0;
    bool is_stated = false;
    for (int i = 0; i < plan->application.program_count; i++) {
        slots += plan->application.programs[i].hosts.slots;
        is_stated |= plan->application.programs[i].hosts.states_slots;
    }
    slots = min64(max64(slots, plan->hosts.slots), INT_MAX);
    if (is_stated || plan->hosts.states_slots)
        return (int)slots;
    return (int)max64(slots, topology_count(placement_cpu_level(&plan->placement)));
}

/* Each pretend node is like this machine. */
static int for_all_nodes(int64_t count)
{
    return (int)min64(count * max64(setting_number(SETTING_NODES), 1), INT_MAX);
}

static bool give_default_count(const struct plan *plan, struct program *program)
{
    program->count = plan->ranks_per_host;
    if (!program->count && !placement_count_ranks(&plan->placement, &program->count))
        return false;
    if (!program->count)
        program->count = program->hosts.slots;
    if (!program->count)
        program->count = (int)max64(plan->hosts.slots, 1);
    program->count = for_all_nodes(program->count);
    return true;
}

static bool check_fit(const struct plan *plan, int size)
{
    return !plan->placement.must_fit || size <= for_all_nodes(plan_slots(plan)) ||
           refuse("%d ranks would oversubscribe this machine's slots, of which there are %d. Run "
                  "fewer, or leave out nooversubscribe.",
                  size, for_all_nodes(plan_slots(plan)));
}

static bool check_rank(const char *flag, int rank, int64_t size)
{
    return rank < size ||
           refuse("%s names rank %d, but the last rank is %" PRId64, flag, rank, size - 1);
}

static bool place_ranks(struct plan *plan)
{
    if (!application_check_size(&plan->application))
        return false;
    int size = (int)application_size(&plan->application);
    free(plan->bindings);
    plan->bindings = NULL;
    return check_rank("--stdin", plan->input_rank, size) &&
           check_rank("--gdb", plan->debugged_rank, size) && check_fit(plan, size) &&
           placement_assign(&plan->placement, size, &plan->bindings);
}

bool plan_resize(struct plan *plan, int size)
{
    struct program *program = &plan->application.programs[plan->scaling.program];
    int64_t others = application_size(&plan->application) - program->count;
    if (size <= others)
        return refuse("--scale %d leaves no rank for %s, because the other programs take %" PRId64,
                      size, program->command.items[0], others);
    program->count = size - (int)others;
    return place_ranks(plan);
}

static bool check_formulas(const struct program *program, struct scaling *scaling)
{
    struct words command = {0};
    words_add_all(&command, program->command.items);
    bool accepted = scaling_fill_in(&command, 1, &scaling->is_weak);
    words_free(&command);
    return accepted;
}

/* Whatever would stop a later run is refused before the first. */
static bool complete_scaling(struct plan *plan)
{
    struct scaling *scaling = &plan->scaling;
    int uncounted = 0;
    for (int i = 0; i < plan->application.program_count; i++) {
        const struct program *program = &plan->application.programs[i];
        if (!check_formulas(program, scaling))
            return false;
        if (!program->count) {
            scaling->program = i;
            uncounted++;
        }
    }
    if (uncounted == 0)
        return refuse("--scale and -n both give the number of ranks. Leave out -n.");
    if (uncounted > 1)
        return refuse("--scale varies the ranks of one program. Give each of the others a -n.");
    if (plan->trace_file || plan->debugged_rank != NO_RANK || plan->debugs_failure)
        return refuse("%s is for a single run. Give -n in place of --scale.",
                      plan->trace_file ? "--trace" : "gdb");
    for (int i = 0; i < scaling->size_count; i++)
        if (!plan_resize(plan, scaling->sizes[i]))
            return false;
    return true;
}

bool plan_complete(struct plan *plan)
{
    struct application *application = &plan->application;
    if (application->program_count == 0)
        return refuse("no program to run. Try `mpiexec -n 4 ./program`, or `mpiexec --help`.");
    const struct placement *placement = &plan->placement;
    if (placement->file && !placement->follows_rank_file &&
        !hosts_read_file(placement->file, &plan->hosts))
        return false;
    if (plan->scaling.size_count > 0)
        return complete_scaling(plan);
    if (plan->scaling.csv_file)
        return refuse("--csv writes the table of --scale. Add a list such as --scale 1,2,4.");
    for (int i = 0; i < application->program_count; i++)
        if (!application->programs[i].count && !give_default_count(plan, &application->programs[i]))
            return false;
    return place_ranks(plan);
}
