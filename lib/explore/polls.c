#include "lib/explore/polls.h"

#include "shm/base/map.h"
#include "shm/settings/settings.h"

#include <stdlib.h>
#include <time.h>

enum {
    /* For a poll that could succeed, with other communication in between. */
    MOST_DENIALS = 8,
    MOST_SKIPPED_ROUNDS = 64,
    PATIENCE_SECONDS = 10,
    /* A loop that needs more CPU time than this for each poll is computing. */
    BUSIEST_POLL_NANOSECONDS = 200 * 1000,
};

struct poll {
    struct map_node node;
    bool only_yields, has_failed;
    uint64_t history; /* when it last failed */
    uint32_t denied_step;
    int denials;
    uint64_t vain_moment;
};

static struct map polls;

/* The time since this rank's polls and all other ranks last got anywhere. */
static struct {
    uint64_t history, own_history;
    int64_t began_at, cpu_time_before, poll_count, skips_left;
    bool is_blocked;
} idleness;

struct poll *poll_of(const struct site *site, uint64_t subject, bool only_yields)
{
    static THREAD_LOCAL char thread;
    struct map_key key = number_key(mix64(mix64(subject) + site->self) + (uintptr_t)&thread);
    struct poll *poll = MAP_ITEM(map_find(&polls, key), struct poll, node);
    if (!poll) {
        poll = allocate_zeroed(1, sizeof *poll);
        poll->denied_step = NO_STEP;
        map_insert(&polls, &poll->node, key);
    }
    poll->only_yields = only_yields;
    return poll;
}

static bool is_repeated(const struct poll *poll)
{
    return poll->has_failed && poll->history == own_exploration()->history;
}

static void note_failure(struct poll *poll)
{
    if (!is_repeated(poll))
        poll->denied_step = NO_STEP;
    poll->has_failed = true;
    poll->history = own_exploration()->history;
}

bool poll_may_be_denied(const struct poll *poll, bool could_succeed)
{
    return !exploration->keeps_habits && !poll->only_yields && !is_repeated(poll) &&
           (!could_succeed || poll->denials < MOST_DENIALS);
}

void poll_was_denied(struct poll *poll, uint32_t step, bool could_succeed)
{
    note_failure(poll);
    poll->denied_step = step;
    poll->denials += could_succeed;
}

void poll_succeeded(struct poll *poll)
{
    if (is_repeated(poll) && poll->denied_step != NO_STEP)
        log_add((struct entry){ENTRY_STUTTER, .step = poll->denied_step});
    map_remove(&polls, &poll->node);
    free(poll);
}

/* It has only what stays the same while other ranks run, so a bid does not depend on timing. */
static uint64_t moment(void)
{
    uint64_t rounds = (uint64_t)exploration->epoch << 32 | exploration->step_count;
    return (mix64(rounds) + own_exploration()->history) | 1;
}

bool poll_is_idle(const struct poll *poll)
{
    return poll->vain_moment == moment();
}

static int64_t cpu_time(void)
{
    return nanoseconds_of_clock(CLOCK_PROCESS_CPUTIME_ID);
}

static bool has_lost_patience(void)
{
    return clock_nanoseconds() - idleness.began_at > PATIENCE_SECONDS * (int64_t)1000000000 &&
           cpu_time() - idleness.cpu_time_before < idleness.poll_count * BUSIEST_POLL_NANOSECONDS &&
           !(exploration->doubts & (DOUBT_THREADS | DOUBT_OTHER_JOBS)) &&
           setting_number(SETTING_DEADLOCK);
}

static void count_idle_round(void)
{
    if (idleness.history != log_history()) {
        idleness.history = log_history();
        idleness.own_history = own_exploration()->history;
        idleness.began_at = clock_nanoseconds();
        idleness.cpu_time_before = cpu_time();
        idleness.poll_count = 0;
        idleness.is_blocked = false;
    }
    idleness.skips_left = min64(idleness.poll_count++, MOST_SKIPPED_ROUNDS);
}

bool poll_goes_in_vain(struct poll *poll, const struct site *site)
{
    if (poll_is_idle(poll)) {
        count_idle_round();
        idleness.is_blocked = !poll->only_yields && has_lost_patience();
    }
    if (polls_are_blocked()) {
        log_deed(ENTRY_POLLED_IN_VAIN, site, -1);
        return false;
    }
    note_failure(poll);
    poll->vain_moment = moment();
    return true;
}

bool polls_are_blocked(void)
{
    return idleness.is_blocked && idleness.history == log_history();
}

bool polls_may_skip_round(void)
{
    if (idleness.skips_left == 0 || idleness.own_history != own_exploration()->history)
        return false;
    idleness.skips_left--;
    idleness.poll_count++;
    return true;
}
