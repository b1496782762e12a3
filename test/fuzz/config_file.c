/* A config file gives a plan that can be placed and run, or a refusal. */
#include "test/fuzz/fuzz.h"
#include "tools/mpiexec/flags/command_line.h"
#include "tools/mpiexec/plan/pattern.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

#include <assert.h>
#include <stdlib.h>

static void check_plan(const struct plan *plan)
{
    int size = (int)application_size(&plan->application);
    assert(size >= 1 && size <= JOB_MAX_RANKS);
    for (int i = 0; i < plan->application.program_count; i++)
        assert(plan->application.programs[i].count > 0 &&
               plan->application.programs[i].command.count > 0);

    for (int rank = 0; plan->bindings && rank < size; rank++)
        assert(CPU_COUNT(&plan->bindings[rank]) > 0);

    if (plan->output.tag_patterns[CHANNEL_OUT])
        free(pattern_expand(plan->output.tag_patterns[CHANNEL_OUT], 0, size - 1));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct plan plan;
    plan_init(&plan);
    if (text_read_lines("apps", (const char *)data, bytes, command_line_read_config_line, &plan) &&
        plan_complete(&plan))
        check_plan(&plan);
    else
        assert(*refusal_text() && refusal_status() == EXIT_USAGE);
    plan_free(&plan);
    return 0;
}
