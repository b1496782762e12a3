#include "tools/diagnose/deadlock.h"

#include "shm/job/slot.h"
#include "tools/diagnose/threads.h"

#include <stdlib.h>

/* A loop that sleeps between polls may miss this many looks. */
enum { LOOKS_BETWEEN_POLLS = 25 };

void deadlock_note_sleeps(struct world *world)
{
    for (int rank = 0; rank < world->size; rank++) {
        struct seen_sleep *seen = &world->sleeps[rank];
        uint64_t sleep = diagnosis_unbroken_sleep(world_view(world), rank);
        *seen = (struct seen_sleep){sleep, sleep && sleep == seen->record ? seen->looks + 1 : 0};
    }
    atomic_fetch_add(&world->diagnosis->look, 1);
}

static bool sleeps_as_noted(const struct world *world, int rank)
{
    return diagnosis_unbroken_sleep(world_view(world), rank) == world->sleeps[rank].record;
}

/* Whether the kernel agrees that a sleeping rank can do nothing until another rings its bell. */
static bool has_no_free_thread(const struct world *world, int rank)
{
    const struct rank_diagnosis *diagnosis = &world->diagnosis->ranks[rank];
    if (diagnosis->outside_help)
        return false;
    struct census census = threads_census(slot_holder(world->segment, rank), diagnosis->bell);
    if (!diagnosis->threaded)
        return census.thread_count > 0;
    return census.others_are_idle ||
           census.thread_count == sleep_thread_count(world->sleeps[rank].record);
}

static bool has_ended(const struct world *world, int rank)
{
    return world->diagnosis->ranks[rank].ended && !world_rank_runs_mpi(world, rank);
}

static bool holds_for_all(const struct world *worlds, int count,
                          bool (*holds)(const struct world *world, int rank))
{
    for (const struct world *world = worlds; world < worlds + count; world++)
        for (int rank = 0; rank < world->size; rank++)
            if (!holds(world, rank))
                return false;
    return true;
}

/* A choice that is held back is a way on. */
static bool is_still(const struct world *world, int rank)
{
    if (!world->sleeps[rank].record)
        return world->diagnosis->ranks[rank].ended;
    return world->sleeps[rank].looks > 0 && sleeps_as_noted(world, rank) &&
           !world->diagnosis->ranks[rank].bid;
}

static bool is_stuck(const struct world *world, int rank)
{
    return world->sleeps[rank].record ? has_no_free_thread(world, rank) : has_ended(world, rank);
}

static bool has_no_sleeper(const struct world *world, int rank)
{
    return !world->sleeps[rank].record;
}

bool deadlock_holds_all(const struct world *worlds, int count)
{
    return holds_for_all(worlds, count, is_still) &&
           !holds_for_all(worlds, count, has_no_sleeper) &&
           holds_for_all(worlds, count, is_stuck) && holds_for_all(worlds, count, is_still);
}

static bool depends_only_on(const struct needs *needs, const struct rank_set *stuck)
{
    bool needs_one_inside = false;
    bool needs_one_outside = false;
    for (size_t i = 0; i < ARRAY_LENGTH(stuck->words); i++) {
        needs_one_inside |= (needs->ranks.words[i] & stuck->words[i]) != 0;
        needs_one_outside |= (needs->ranks.words[i] & ~stuck->words[i]) != 0;
    }
    return needs_one_inside &&
           (needs->kind == NEEDS_EACH || (needs->kind == NEEDS_SOME && !needs_one_outside));
}

void deadlock_ask_for_tickets(const struct world *world, int looks)
{
    int sleeper_count = 0;
    for (int rank = 0; rank < world->size; rank++)
        sleeper_count += world->sleeps[rank].record != 0;
    for (int rank = 0; sleeper_count > 1 && rank < world->size; rank++) {
        struct rank_diagnosis *diagnosis = &world->diagnosis->ranks[rank];
        const struct seen_sleep *seen = &world->sleeps[rank];
        if (seen->looks >= looks && sleep_thread_count(seen->record) == 1 &&
            !diagnosis->has_tickets) {
            diagnosis->owes_tickets = true;
            doorbell_wake(&world->processes[rank].bell);
        }
    }
}

static bool holds_earlier_ticket(const struct rank_diagnosis *holder, struct ticket ticket)
{
    int64_t count = holder->has_tickets ? min64(holder->tickets.held_count, HELD_TICKETS) : 0;
    for (const struct ticket *held = holder->tickets.held; count-- > 0; held++)
        if (held->queue == ticket.queue && (int32_t)(ticket.number - held->number) > 0)
            return true;
    return false;
}

static bool queues_behind(const struct world *world, int rank, const struct rank_set *stuck)
{
    const struct rank_diagnosis *ranks = world->diagnosis->ranks;
    const struct tickets *tickets = &ranks[rank].tickets;
    for (int rival = 0; ranks[rank].has_tickets && rival < world->size; rival++)
        if (rank_set_has(&tickets->rivals, rival) && rank_set_has(stuck, rival) &&
            holds_earlier_ticket(&ranks[rival], tickets->awaited))
            return true;
    return false;
}

/* Takes out every rank that one outside the set may free, until none is left to take out. */
static void shrink_to_knot(const struct world *world, struct rank_set *stuck)
{
    for (bool has_shrunk = true; has_shrunk;) {
        has_shrunk = false;
        for (int rank = 0; rank < world->size; rank++) {
            if (rank_set_has(stuck, rank) &&
                !depends_only_on(&world->diagnosis->ranks[rank].needs, stuck) &&
                !queues_behind(world, rank, stuck)) {
                rank_set_remove(stuck, rank);
                has_shrunk = true;
            }
        }
    }
}

/* Any rank that reads its messages may make room. */
static bool awaits_room(const struct world *world, int rank)
{
    return doorbell_has(&world->processes[rank].bell, DOORBELL_WANTS_ROOM);
}

bool deadlock_holds_some(const struct world *world, int looks, struct rank_set *stuck)
{
    *stuck = (struct rank_set){0};
    for (int rank = 0; rank < world->size; rank++)
        if (world->sleeps[rank].looks >= looks && is_still(world, rank) &&
            !awaits_room(world, rank))
            rank_set_add(stuck, rank);
    shrink_to_knot(world, stuck);
    for (int rank = 0; rank < world->size; rank++)
        if (rank_set_has(stuck, rank) && !has_no_free_thread(world, rank))
            rank_set_remove(stuck, rank);
    shrink_to_knot(world, stuck);

    bool has_any = false;
    for (int rank = 0; rank < world->size; rank++) {
        if (rank_set_has(stuck, rank) && !is_still(world, rank))
            return false;
        has_any |= rank_set_has(stuck, rank);
    }
    return has_any;
}

static bool has_polled_in_vain(const struct world *world, int rank, int looks)
{
    const struct rank_diagnosis *diagnosis = &world->diagnosis->ranks[rank];
    uint32_t last = diagnosis->last_vain_poll;
    return world->diagnosis->look - last <= LOOKS_BETWEEN_POLLS &&
           (int32_t)(last - diagnosis->first_vain_poll) >= looks;
}

bool deadlock_seems_likely(const struct world *worlds, int count, int looks)
{
    bool any_polls = false;
    for (const struct world *world = worlds; world < worlds + count; world++) {
        for (int rank = 0; rank < world->size; rank++) {
            if (world->sleeps[rank].looks >= looks || world->diagnosis->ranks[rank].ended)
                continue;
            if (!has_polled_in_vain(world, rank, looks))
                return false;
            any_polls = true;
        }
    }
    return any_polls;
}
