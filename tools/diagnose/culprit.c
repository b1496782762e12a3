#include "tools/diagnose/culprit.h"

#include "tools/findings/findings.h"

/* A rank in MPI_Finalize only waits for those with work left. */
static int interest_of(const struct world *world, int rank)
{
    const struct activity *activity = world_activity(world, rank);
    if (!activity)
        return world->diagnosis->ranks[rank].has_stack ? 3 : 0;
    return strcmp(activity->calls[0].name, "MPI_Finalize") == 0 ? 1 : 2;
}

static void place_at(struct finding *finding, const struct world *world, int rank)
{
    const struct activity *activity = world_activity(world, rank);
    struct site site = {0};
    world_interruption(world, rank, &site);
    finding->world = world->number;
    finding->rank = rank;
    finding->stack =
        activity ? world_stack_at(world, activity->calls[0].site) : stack_of(site.stack);
    memcpy(finding->call, activity ? activity->calls[0].name : site.call, sizeof finding->call);
}

struct culprit culprit_record(const char *kind, const char *report, const struct world *worlds,
                              int count, const struct rank_set *suspects)
{
    struct finding finding = {kind_named(kind), .rank = -1, .stack = stack_of("")};
    struct culprit culprit = {0};
    int best = 0;
    for (const struct world *world = worlds; world < worlds + count; world++) {
        for (int rank = 0; rank < world->size; rank++) {
            if (interest_of(world, rank) <= best || (suspects && !rank_set_has(suspects, rank)))
                continue;
            best = interest_of(world, rank);
            culprit = (struct culprit){world->id, rank};
            place_at(&finding, world, rank);
        }
    }
    report += strlen("ringmpi: ");
    finding.text = format_string("%.*s", (int)strlen(report) - 1, report);
    findings_record(finding);
    return culprit;
}
