#include "tools/diagnose/diagnose.h"

#include "shm/settings/settings.h"
#include "tools/diagnose/culprit.h"
#include "tools/diagnose/deadlock.h"
#include "tools/diagnose/files.h"
#include "tools/diagnose/picture.h"
#include "tools/diagnose/relief.h"
#include "tools/findings/findings.h"

#include <string.h>

enum {
    MILLISECOND = 1000 * 1000,
    LOOK_MILLISECONDS = 100,
    ANSWER_MILLISECONDS = 200,
    POLLERS_ANSWER_MILLISECONDS = 2500,
    /* How long a choice is held back for ranks that neither wait nor poll. */
    CHOICE_PATIENCE_LOOKS = 100,
    /* Meanwhile the other ranks often get stuck too, which makes for a fuller report. */
    PARTIAL_DEADLOCK_LOOKS = 10,
    TICKET_LOOKS = 2,
    VAIN_POLLING_LOOKS = 100,
};

static struct diagnose_options options;
static struct world *worlds;
static int world_count;
static int64_t next_look, deadline;
static bool looks_for_deadlock, looks_for_vain_polling = true;
static char *last_report;

void diagnose_start(const struct diagnose_options *given)
{
    options = *given;
    files_start(given);
    findings_start();
    looks_for_deadlock = setting_number(SETTING_DEADLOCK);
    int64_t now = clock_nanoseconds();
    next_look = now + (int64_t)LOOK_MILLISECONDS * MILLISECOND;
    double limit = (double)now + options.timeout_seconds * 1e9;
    deadline = options.timeout_seconds > 0 && limit < 0x1p62 ? (int64_t)limit : INT64_MAX;
}

void diagnose_add_world(struct segment *segment)
{
    static int next_number;
    struct world world = world_of(segment, next_number++);
    if (options.timeout_seconds > 0)
        world.diagnosis->wants_stacks = true;
    files_watch_world(&world);
    if (options.prepare_world)
        options.prepare_world(segment, world.diagnosis);
    worlds = reallocate(worlds, (size_t)(world_count + 1) * sizeof *worlds);
    worlds[world_count++] = world;
}

void diagnose_rank_ended(struct segment *segment, int rank)
{
    for (int i = 0; i < world_count; i++)
        if (worlds[i].segment == segment)
            worlds[i].diagnosis->ranks[rank].ended = true;
}

bool diagnose_rank_sleeps(const struct segment *segment, int rank)
{
    for (int i = 0; i < world_count; i++)
        if (worlds[i].segment == segment)
            return diagnosis_sleeper_count(world_view(&worlds[i]), rank) > 0;
    return false;
}

static void take_leave_of(const struct world *world)
{
    files_take_world(world);
    if (options.read_world)
        options.read_world(world->segment, world->diagnosis);
    findings_add_repeats(world->diagnosis->repeats, COUNTED_FINDINGS);
    if (world->diagnosis->shuffling && world->diagnosis->chose_by_clock)
        fputs("ringmpi: --shuffle had to choose by the clock, so this run may not repeat\n"
              "  A rank polled, used threads or stayed outside MPI while a choice was due.\n",
              stderr);
}

void diagnose_remove_world(struct segment *segment)
{
    int kept = 0;
    for (int i = 0; i < world_count; i++) {
        if (worlds[i].segment != segment) {
            worlds[kept++] = worlds[i];
            continue;
        }
        take_leave_of(&worlds[i]);
        world_forget_activities(&worlds[i]);
    }
    world_count = kept;
}

int32_t diagnose_finding(struct finding_message *message, char **report)
{
    int world = -1;
    for (int i = 0; i < world_count; i++)
        if (worlds[i].id == message->job_id)
            world = worlds[i].number;
    size_t length;
    FILE *out = string_open(report, &length);
    int32_t reply = findings_receive(message, world, out);
    string_close(out, report);
    return reply;
}

int diagnose_patience_milliseconds(void)
{
    int64_t left = min64(next_look, deadline) - clock_nanoseconds();
    return (int)max64(0, (left + MILLISECOND - 1) / MILLISECOND);
}

/* Ranks end their rounds of choices themselves, unless the last to stop ends or stays away. */
static void help_with_choices(const struct world *world)
{
    static uint32_t overdue_round;
    static int overdue_looks;
    uint32_t round = world->diagnosis->round_count;
    if (!diagnosis_lowest_bid(world_view(world)))
        return;
    overdue_looks = round == overdue_round ? overdue_looks + 1 : 0;
    overdue_round = round;

    diagnosis_end_round_if_still(world_view(world));
    if (overdue_looks >= CHOICE_PATIENCE_LOOKS && round == world->diagnosis->round_count &&
        !options.under_debugger && diagnosis_end_round(world_view(world)))
        world->diagnosis->chose_by_clock = true;
}

/* `stuck` is NULL if every rank is, and otherwise holds ranks of `home`. */
static struct verdict report_deadlock(const struct world *home, const struct rank_set *stuck)
{
    worlds_ask(worlds, world_count, ANSWER_MILLISECONDS);
    for (int i = 0; i < world_count; i++)
        if ((!stuck || home == &worlds[i]) && relief_give(&worlds[i]))
            return (struct verdict){0};
    struct verdict verdict = {.exit_status = options.under_debugger ? 0 : EXIT_DEADLOCK};
    size_t length;
    FILE *out = string_open(&verdict.report, &length);
    fputs("ringmpi: deadlock: ", out);
    if (stuck) {
        picture_print_ranks(out, stuck, home->size);
        fputs(" can never proceed, whatever the others do\n", out);
    } else {
        fputs("no rank can ever proceed\n", out);
    }
    for (const struct world *world = worlds; world < worlds + world_count; world++) {
        if (stuck && world != home)
            continue;
        picture_print(out, world);
        advice_print(out, world, stuck);
    }
    if (options.under_debugger)
        fputs("  The job is left as it is. Press Ctrl-C to look at it in the debugger.\n", out);
    string_close(out, &verdict.report);
    last_report = copy_string(verdict.report);
    verdict.culprit = culprit_record("deadlock", verdict.report, stuck ? home : worlds,
                                     stuck ? 1 : world_count, stuck);
    looks_for_deadlock = false;
    return verdict;
}

static struct verdict report_vain_polling(void)
{
    struct verdict verdict = {0};
    size_t length;
    FILE *out = string_open(&verdict.report, &length);
    fprintf(out, "ringmpi: no message has moved for %d s, and every rank waits or polls\n",
            VAIN_POLLING_LOOKS * LOOK_MILLISECONDS / 1000);
    worlds_ask(worlds, world_count, POLLERS_ANSWER_MILLISECONDS);
    for (int i = 0; i < world_count; i++)
        picture_print(out, &worlds[i]);
    fputs("  A rank that polls may yet do something else, so the job goes on.\n", out);
    string_close(out, &verdict.report);
    looks_for_vain_polling = false;
    return verdict;
}

static struct verdict look_for_deadlock(void)
{
    for (int i = 0; i < world_count; i++)
        deadlock_note_sleeps(&worlds[i]);
    if (deadlock_holds_all(worlds, world_count))
        return report_deadlock(NULL, NULL);
    for (const struct world *world = worlds; world < worlds + world_count; world++) {
        struct rank_set stuck;
        if (world->diagnosis->steering)
            continue;
        if (deadlock_holds_some(world, PARTIAL_DEADLOCK_LOOKS, &stuck))
            return report_deadlock(world, &stuck);
        deadlock_ask_for_tickets(world, TICKET_LOOKS);
    }
    if (looks_for_vain_polling && deadlock_seems_likely(worlds, world_count, VAIN_POLLING_LOOKS))
        return report_vain_polling();
    return (struct verdict){0};
}

static struct verdict report_timeout(void)
{
    struct verdict verdict = {.exit_status = EXIT_TIMEOUT};
    size_t length;
    FILE *out = string_open(&verdict.report, &length);
    fprintf(out, "ringmpi: timeout: the job is still running after %g s\n",
            options.timeout_seconds);
    worlds_ask(worlds, world_count, ANSWER_MILLISECONDS);
    worlds_gather_stacks(worlds, world_count);
    for (int i = 0; i < world_count; i++)
        picture_print(out, &worlds[i]);
    fputs("  If it only needs longer, raise --timeout or MPIEXEC_TIMEOUT.\n", out);
    string_close(out, &verdict.report);
    last_report = copy_string(verdict.report);
    verdict.culprit = culprit_record("timeout", verdict.report, worlds, world_count, NULL);
    deadline = INT64_MAX;
    return verdict;
}

struct verdict diagnose_look(void)
{
    int64_t now = clock_nanoseconds();
    if (now >= deadline)
        return report_timeout();
    if (now < next_look)
        return (struct verdict){0};
    next_look = now + (int64_t)LOOK_MILLISECONDS * MILLISECOND;
    for (int i = 0; i < world_count; i++) {
        if (worlds[i].diagnosis->steering)
            help_with_choices(&worlds[i]);
        if (worlds[i].diagnosis->allows_deadlock)
            looks_for_deadlock = false;
    }
    return looks_for_deadlock ? look_for_deadlock() : (struct verdict){0};
}

bool diagnose_finish(const char *failure)
{
    for (int i = 0; i < world_count; i++)
        take_leave_of(&worlds[i]);
    modules_release();
    bool has_passed = findings_finish(failure);
    return files_write(last_report ? last_report : failure) && has_passed;
}
