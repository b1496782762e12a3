#include "tools/explore/tally.h"

#include "shm/os/self.h"

#include <inttypes.h>

/* What the first run with some choices did. */
struct outcome {
    struct map_node node;
    uint64_t behaviour;
};

static void compare_with_same_choices(struct tally *tally, const struct run *run)
{
    uint64_t behaviour = mix64(run->history) + run->output;
    struct outcome *known =
        MAP_ITEM(map_find(&tally->outcomes, number_key(run->choices)), struct outcome, node);
    if (known) {
        tally->is_nondeterministic |= known->behaviour != behaviour;
        return;
    }
    known = allocate(sizeof *known);
    known->behaviour = behaviour;
    map_insert(&tally->outcomes, &known->node, number_key(run->choices));
}

void tally_add(struct tally *tally, const struct run *run, const struct script *script)
{
    tally->run_count++;
    tally->doubts |= run->doubts;
    compare_with_same_choices(tally, run);
    if (map_find(&tally->outputs, number_key(run->output)))
        return;
    map_insert(&tally->outputs, allocate(sizeof(struct map_node)), number_key(run->output));
    if (map_size(&tally->outputs) == 2) {
        tally->other_run = tally->run_count;
        tally->other_token = script_token(script);
    }
}

static void print_doubts(FILE *out, unsigned doubts)
{
    if (doubts & DOUBT_THREADS)
        fputs("  Several threads of a rank communicate, and their order is not explored.\n", out);
    if (doubts & DOUBT_OTHER_JOBS)
        fputs("  The choices of spawned and connected processes are not explored.\n", out);
    if (doubts & DOUBT_LENGTH)
        fputs("  A run made too many choices to follow them all. Try a smaller input.\n", out);
    if (doubts & DOUBT_CLOCK)
        fputs("  A rank stayed outside MPI while a choice was due, so the clock had to decide.\n",
              out);
}

void tally_print(FILE *out, const struct tally *tally, bool exceeds_limit)
{
    const char *extent = "and that was all of them";
    if (exceeds_limit)
        extent = "but there are more";
    else if (tally->doubts || tally->is_nondeterministic)
        extent = "but there may be more";
    fprintf(out, "%s: %" PRId64 " run%s passed, %s\n", program_name(), tally->run_count,
            tally->run_count == 1 ? "" : "s", extent);
    if (exceeds_limit)
        fputs("  That is the limit. Raise it with --explore-limit, or use fewer ranks.\n", out);
    if (tally->is_nondeterministic)
        fputs("  The program is not deterministic: runs with the same choices communicated or\n"
              "  printed differently. It may depend on the time, on random numbers or on files.\n",
              out);
    print_doubts(out, tally->doubts);
    if (tally->other_run)
        fprintf(out,
                "  The output differed between runs, in %" PRId64 " variants. Above is the first.\n"
                "  For that of run %" PRId64 ", give --replay %s in place of --explore.\n",
                map_size(&tally->outputs), tally->other_run, tally->other_token);
}
