#include "tools/mpiexec/plan.h"

#include "tools/mpiexec/refusal.h"

#include <inttypes.h>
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
    free(plan->placement.listed_cpus);
    free(plan->bindings);
    free(plan->trace_file);
    free(plan->report_file);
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

static int default_count(const struct plan *plan, const struct program *program)
{
    if (plan->ranks_per_host)
        return plan->ranks_per_host;
    if (plan->placement.ranks_per_domain)
        return plan->placement.ranks_per_domain * placement_domain_count(&plan->placement);
    if (program->host_slots)
        return program->host_slots;
    return plan->host_slots ? plan->host_slots : 1;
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
    for (int i = 0; i < lineup->program_count; i++)
        if (!lineup->programs[i].count)
            lineup->programs[i].count = default_count(plan, &lineup->programs[i]);
    if (!lineup_check_size(lineup))
        return false;
    int size = (int)lineup_size(lineup);
    plan->bindings = placement_assign(&plan->placement, size);
    return check_rank("--stdin", plan->input_rank, size) &&
           check_rank("--gdb", plan->debugged_rank, size);
}
