#include "lib/network/timeline.h"

#include "lib/network/simulator.h"
#include "lib/p2p/progress.h"

enum {
    LONGEST_NEGLECT = 10 * 1000, /* in nanoseconds */
    UNRUNG_MESSAGES = 8,
    MOST_SKIPS = 256, /* so that a sender cannot run away from its receiver */
};

news_handler *news_handlers[NEWS_KINDS];
int64_t expected_news;

static int64_t now, goal;
static int64_t attended_until; /* no earlier news is waiting for an open transfer */
static bool is_catching_up;

/* Has come, and has yet to be handled. */
static struct event news;

/* The goal with which the rank last blocked, or NEVER. */
static int64_t blocked_until;

int64_t timeline_now(void)
{
    return now;
}

int64_t timeline_goal(void)
{
    return max64(now, goal);
}

void timeline_add(int64_t nanoseconds)
{
    goal = timeline_goal() + nanoseconds;
}

void timeline_spend(int64_t nanoseconds)
{
    goal = timeline_goal() + nanoseconds;
    now += nanoseconds;
}

uint64_t timeline_next_order(void)
{
    static uint64_t count;
    return (uint64_t)runtime.rank << 48 | ++count;
}

void timeline_post(struct event event)
{
    now = simulator_post(now, event);
}

void timeline_idle_until(int64_t time)
{
    ANNOUNCE(wait_stalled, true, true);
    now = max64(now, time);
    ANNOUNCE(wait_paused);
}

void timeline_resume(void)
{
    if (simulator_is_blocked())
        now = simulator_resume(now);
}

static bool handle_news(void)
{
    if (!news_handlers[news.news](&news))
        return false;
    news.news = NEWS_NONE;
    return true;
}

static bool is_woken(void *unused)
{
    (void)unused;
    return !simulator_is_blocked() || lock_is_wanted();
}

bool timeline_advance(bool is_first, bool is_internal)
{
    (void)is_first;
    if (is_internal)
        return false;
    if (news.news != NEWS_NONE)
        return handle_news();
    int64_t until = is_catching_up ? timeline_goal() : NEVER;
    if (until == blocked_until && simulator_is_blocked() && !cluster_self()->is_excused)
        return false;
    blocked_until = until;
    enum outlook outlook = simulator_look(now, until, &news);
    if (outlook == OUTLOOK_CLEAR) {
        attended_until = now = until;
        is_catching_up = false;
    } else if (outlook == OUTLOOK_NEWS) {
        now = max64(now, news.since);
        ANNOUNCE(wait_paused);
        now = max64(now, news.time);
        attended_until = max64(attended_until, news.time);
        handle_news();
    } else {
        cluster_self()->unrung_allowance = UNRUNG_MESSAGES;
        return wait_in_crowd_until(is_woken, NULL);
    }
    return true;
}

void timeline_await(wait_condition *is_over, void *subject)
{
    expected_news++;
    progress_until(is_over, subject, (struct wait_options){0});
    expected_news--;
}

static bool has_caught_up(void *unused)
{
    (void)unused;
    return !is_catching_up;
}

void timeline_catch_up(void)
{
    is_catching_up = true;
    timeline_await(has_caught_up, NULL);
}

void timeline_catch_up_loosely(bool has_open_transfers)
{
    static int skipped;
    if (!has_open_transfers)
        attended_until = timeline_goal();
    if (timeline_goal() - attended_until <= LONGEST_NEGLECT && ++skipped < MOST_SKIPS) {
        now = timeline_goal();
        return;
    }
    skipped = 0;
    timeline_catch_up();
}

static bool has_turn(void *unused)
{
    (void)unused;
    return !cluster_self()->wants_turn;
}

void timeline_take_turn(void)
{
    simulator_ask_for_turn(now);
    expected_news++;
    progress_until(has_turn, NULL, (struct wait_options){.is_internal = true});
    expected_news--;
}
