#include "lib/explore/choice.h"

#include "lib/explore/demand.h"
#include "lib/p2p/progress.h"
#include "lib/steer/steer.h"

#include <stdlib.h>

/* For how many rounds of others a pinned choice waits before it acts, and an idle poll. */
enum { PIN_HANDICAP = 10000, IDLE_HANDICAP = 2 * PIN_HANDICAP };

static struct list open_choices = LIST_INITIALIZER(open_choices);

/* Those of the choice that was listed last. */
static struct {
    struct option {
        uint64_t precedence;
        int number;
    } * items;
    int count, room;
    bool could_succeed;
} options;

void option_add(int option, uint64_t precedence)
{
    if (options.count == options.room) {
        options.room = 2 * options.room + 1;
        options.items = reallocate(options.items, (size_t)options.room * sizeof *options.items);
    }
    options.items[options.count++] = (struct option){precedence, option};
}

/* A poll is denied first, which tells whether the program only repeats it. */
static void list_options(const struct choice *choice)
{
    options.count = 0;
    choice->class->list(choice);
    options.could_succeed = options.count > 0;
    if (choice->poll && !choice->is_certain &&
        poll_may_be_denied(choice->poll, options.could_succeed))
        option_add(OPTION_NOTHING, 0);
}

static int usual_option(void)
{
    struct option best = options.items[0];
    for (const struct option *next = options.items; next < options.items + options.count; next++)
        if (next->precedence < best.precedence ||
            (next->precedence == best.precedence && next->number < best.number))
            best = *next;
    return best.number;
}

static bool can_take(const struct choice *choice, int option)
{
    for (int i = 0; i < options.count; i++)
        if (options.items[i].number == option)
            return true;
    return choice->class->can_force && choice->class->can_force(choice, option);
}

void choice_open(struct choice *choice)
{
    static uint64_t serial;
    *choice = (struct choice){
        choice->class,      choice->poll,
        choice->is_certain, .site = current_call ? site_of(current_call) : NULL,
        .serial = ++serial, .since = exploration->tick,
        .step = NO_STEP,
    };
    list_append(&open_choices, &choice->link);
}

static void pin(struct choice *choice)
{
    choice->is_pinned = true;
    choice->since = exploration->tick;
    if (exploration->pinned_count++ == 0)
        wake_all_ranks();
}

static void unpin(struct choice *choice)
{
    exploration->pinned_count -= choice->is_pinned;
    choice->is_pinned = false;
}

/* What the run does from here on, another does too. */
static void stray(struct choice *choice)
{
    if (!exploration->strayed_after)
        exploration->strayed_after = exploration->step_count + 1;
    unpin(choice);
}

void choice_withdraw(struct choice *choice)
{
    if (choice->is_pinned)
        stray(choice);
    list_remove(&choice->link);
}

static void close_with(struct choice *choice, int option)
{
    unpin(choice);
    list_remove(&choice->link);
    choice->is_made = true;
    choice->option = option;
    own_exploration()->choices +=
        mix64(mix64(choice->serial * JOB_MAX_RANKS + (uint64_t)runtime.rank) + (uint64_t)option);
}

static bool is_made(void *choice)
{
    return ((const struct choice *)choice)->is_made;
}

static bool is_vain_without_round(const struct choice *choice)
{
    if (!choice->poll)
        return false;
    list_options(choice);
    return options.count == 0 && polls_may_skip_round();
}

int choice_await(struct choice *choice)
{
    choice_open(choice);
    if (is_vain_without_round(choice))
        close_with(choice, OPTION_NOTHING);
    progress_until(is_made, choice, (struct wait_options){0});
    if (choice->option != OPTION_NOTHING)
        log_act((uint64_t)choice->option);
    return choice->option;
}

static void list_nothing(const struct choice *choice)
{
    (void)choice;
}

void choice_yield(void)
{
    static const struct choice_class class = {.list = list_nothing};
    choice_await(
        &(struct choice){.class = &class, .poll = poll_of(site_of(current_call), 0, true)});
}

static struct entry entry_of(const struct choice *choice, uint32_t step)
{
    return (struct entry){
        choice->class->kind,
        .peer = -1,
        .step = step,
        .option = choice->option,
        .site = choice->site ? choice->site->self : 0,
    };
}

static void log_other_options(const struct choice *choice)
{
    for (int i = 0; i < options.count; i++)
        if (options.items[i].number != choice->option)
            log_option(choice->step, options.items[i].number);
}

static void take(struct choice *choice, struct entry entry)
{
    log_other_options(choice);
    if (choice->poll && choice->option == OPTION_NOTHING)
        poll_was_denied(choice->poll, choice->step, options.could_succeed);
    else if (choice->poll)
        poll_succeeded(choice->poll);
    close_with(choice, choice->option);
    entry.is_told = true;
    choice->class->take(choice, choice->option, &entry);
    log_add(entry);
}

static int compare_steps(const void *step, const void *departure)
{
    uint32_t sought = *(const uint32_t *)step;
    uint32_t other = ((const struct departure *)departure)->step;
    return (sought > other) - (sought < other);
}

static const struct departure *departure_at(uint32_t step)
{
    return bsearch(&step, segment_at(&runtime.segment, exploration->departures),
                   exploration->departure_count, sizeof(struct departure), compare_steps);
}

static uint64_t situation_of(const struct choice *choice)
{
    uint64_t hash = mix64(log_history() + (uint64_t)runtime.rank) + choice->class->kind;
    for (int i = 0; i < options.count; i++)
        hash += mix64((uint64_t)options.items[i].number + 2);
    return hash;
}

static void make_step(struct choice *choice)
{
    uint64_t situation = situation_of(choice);
    uint32_t step = exploration->step_count++;
    const struct departure *departure = departure_at(step);
    bool is_searched = !exploration->keeps_habits && !exploration->strayed_after &&
                       exploration->entry_count < LOG_ENTRIES;
    choice->step = is_searched ? step : NO_STEP;
    choice->option = departure ? departure->option : usual_option();
    struct entry entry = entry_of(choice, step);
    entry.is_step = true;
    entry.is_departure = departure != NULL;
    entry.situation = situation;
    if (can_take(choice, choice->option)) {
        take(choice, entry);
        return;
    }
    log_add(entry);
    log_other_options(choice);
    pin(choice);
}

/* Nothing else could go on, or all else has for long. */
static void act_for_pinned(struct choice *choice)
{
    bool is_overdue = exploration->tick - choice->since >= PIN_HANDICAP;
    choice->since = exploration->tick;
    if (demand_progress())
        return;
    if (is_overdue)
        log_doubt(DOUBT_LENGTH);
    stray(choice);
}

static void act_on(struct choice *choice)
{
    list_options(choice);
    if (choice->is_pinned && can_take(choice, choice->option)) {
        struct entry entry = entry_of(choice, choice->step);
        entry.is_departure = true;
        take(choice, entry);
    } else if (choice->is_pinned) {
        act_for_pinned(choice);
    } else if (options.count > 0) {
        make_step(choice);
    } else if (poll_goes_in_vain(choice->poll, choice->site)) {
        close_with(choice, OPTION_NOTHING);
    }
}

#define NOT_DUE UINT64_MAX

static uint64_t due_tick(const struct choice *choice)
{
    list_options(choice);
    if (choice->is_pinned)
        return can_take(choice, choice->option) ? 0 : choice->since + PIN_HANDICAP;
    if (options.count > 0)
        return choice->since;
    if (!choice->poll || polls_are_blocked())
        return NOT_DUE;
    return choice->since + (poll_is_idle(choice->poll) ? IDLE_HANDICAP : 0);
}

static struct choice *first_due(uint64_t *tick)
{
    struct choice *first = NULL;
    *tick = NOT_DUE;
    LIST_FOR_EACH (link, &open_choices) {
        struct choice *choice = CONTAINER_OF(link, struct choice, link);
        uint64_t due = choice->is_pinned || choice->since < *tick ? due_tick(choice) : NOT_DUE;
        if (due < *tick) {
            *tick = due;
            first = choice;
        }
    }
    return first;
}

/* A receive that names its source has no choice, though it may be held behind one that has. */
static struct proxy *first_plain_match(void)
{
    LIST_FOR_EACH (link, &held_receives) {
        struct envelope pattern = held_at(link)->transfer.node.key;
        if (pattern.source != MPI_ANY_SOURCE && steer_candidate(pattern, held_at(link)))
            return held_at(link);
    }
    return NULL;
}

static void publish_demand(void)
{
    struct demand demand = {.awaited = -1};
    LIST_FOR_EACH (link, &open_choices) {
        const struct choice *choice = CONTAINER_OF(link, struct choice, link);
        demand.is_polling |= choice->poll && !choice->is_pinned;
        if (choice->is_pinned && !demand.is_pinned && choice->class->awaited)
            demand.awaited = choice->class->awaited(choice, choice->option);
        demand.is_pinned |= choice->is_pinned;
    }
    demand_publish(demand);
}

uint64_t choices_bid(void)
{
    if (exploration->pinned_count > 0)
        publish_demand();
    uint64_t tick = 0;
    if (!own_exploration()->is_asked && !first_plain_match() && !first_due(&tick))
        return 0;
    return (tick + 1) * JOB_MAX_RANKS + (uint64_t)runtime.rank;
}

void choices_make_one(void)
{
    exploration->tick++;
    if (demand_serve())
        return;
    struct proxy *receive = first_plain_match();
    const struct arrival *arrival =
        receive ? steer_candidate(receive->transfer.node.key, receive) : NULL;
    struct choice *choice = arrival ? NULL : first_due(&(uint64_t){0});
    if (arrival)
        steer_match(receive, arrival);
    else if (choice)
        act_on(choice);
}
