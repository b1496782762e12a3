#include "tools/mpiexec/plan.h"

#include "tools/mpiexec/refusal.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

void plan_init(struct plan *plan)
{
    *plan = (struct plan){.debugged_rank = NO_RANK, .timeout_seconds = -1};
}

static void surroundings_free(struct surroundings *surroundings)
{
    free(surroundings->directory);
    words_free(&surroundings->variables);
}

void program_free(struct program *program)
{
    words_free(&program->command);
    free(program->search_path);
    surroundings_free(&program->own);
}

void lineup_free(struct lineup *lineup)
{
    for (int i = 0; i < lineup->program_count; i++)
        program_free(&lineup->programs[i]);
    free(lineup->programs);
    surroundings_free(&lineup->common);
}

void plan_free(struct plan *plan)
{
    lineup_free(&plan->lineup);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        free(plan->output.tag_patterns[channel]);
        free(plan->output.file_patterns[channel]);
    }
    placement_free(&plan->placement);
    free(plan->bindings);
    free(plan->trace_file);
    free(plan->report_file);
    free(plan->pid_file);
}

void lineup_add(struct lineup *lineup, struct program *program)
{
    size_t bytes = (size_t)(lineup->program_count + 1) * sizeof *program;
    lineup->programs = reallocate(lineup->programs, bytes);
    lineup->programs[lineup->program_count++] = *program;
    *program = (struct program){0};
}

int64_t lineup_size(const struct lineup *lineup)
{
    int64_t size = 0;
    for (int i = 0; i < lineup->program_count; i++)
        size += lineup->programs[i].count;
    return size;
}

bool lineup_check_size(const struct lineup *lineup)
{
    int64_t size = lineup_size(lineup);
    if (size < 1 || size > JOB_MAX_RANKS)
        return refuse("%" PRId64 " ranks were asked for, and a world has from 1 to %d", size,
                      JOB_MAX_RANKS);
    return true;
}

int plan_slots(const struct plan *plan)
{
    int64_t slots = 0;
    bool is_stated = false;
    for (int i = 0; i < plan->lineup.program_count; i++) {
        slots += plan->lineup.programs[i].hosts.slots;
        is_stated |= plan->lineup.programs[i].hosts.states_slots;
    }
    slots = min64(max64(slots, plan->hosts.slots), INT_MAX);
    if (is_stated || plan->hosts.states_slots)
        return (int)slots;
    return (int)max64(slots, topology_count(placement_cpu_level(&plan->placement)));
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
    return true;
}

static bool check_fit(const struct plan *plan, int size)
{
    return !plan->placement.must_fit || size <= plan_slots(plan) ||
           refuse("%d ranks would oversubscribe this machine's slots, of which there are %d. Run "
                  "fewer, or leave out nooversubscribe.",
                  size, plan_slots(plan));
}

static bool check_rank(const char *flag, int rank, int64_t size)
{
    return rank < size ||
           refuse("%s names rank %d, but the last rank is %" PRId64, flag, rank, size - 1);
}

bool plan_complete(struct plan *plan)
{
    struct lineup *lineup = &plan->lineup;
    if (lineup->program_count == 0)
        return refuse("no program to run. Try `mpiexec -n 4 ./program`, or `mpiexec --help`.");
    const struct placement *placement = &plan->placement;
    if (placement->file && !placement->follows_rank_file &&
        !hosts_read_file(placement->file, &plan->hosts))
        return false;
    for (int i = 0; i < lineup->program_count; i++)
        if (!lineup->programs[i].count && !give_default_count(plan, &lineup->programs[i]))
            return false;
    if (!lineup_check_size(lineup))
        return false;
    int size = (int)lineup_size(lineup);
    return check_rank("--stdin", plan->input_rank, size) &&
           check_rank("--gdb", plan->debugged_rank, size) && check_fit(plan, size) &&
           placement_assign(placement, size, &plan->bindings);
}
