#include "lib/explore/turns.h"

#include "lib/explore/causes.h"
#include "lib/explore/choice.h"
#include "lib/rma/window.h"

enum { EVERYWHERE = -1 };

struct claim {
    uint64_t resource; /* the locks of a window, or its memory */
    int64_t target, displacement;
    bool is_exclusive;
};

/* In the segment, for good. Only the rank that was called in a round adds one. */
struct turn {
    shm_offset previous, previous_exclusive;
    struct claim claim;
    int rank;
    uint32_t step;
    cause_count causes[];
};

struct contender {
    struct choice choice;
    struct claim claim;
    uint32_t deferred_step; /* the latest that chose OPTION_LATER, or NO_STEP */
    int target;             /* in the world */
};

static const struct turn *turn_at(shm_offset offset)
{
    return offset ? segment_at(&runtime.segment, offset) : NULL;
}

static bool overlap(int64_t one, int64_t other)
{
    return one == other || one == EVERYWHERE || other == EVERYWHERE;
}

/* The latest turn before `later` that conflicts with the claim, or for NULL the latest of all. */
static const struct turn *previous_conflict(const struct claim *claim, const struct turn *later)
{
    const struct turn *turn = later;
    do {
        if (claim->is_exclusive)
            turn = turn_at(turn ? turn->previous : exploration->last_turn);
        else
            turn = turn_at(turn ? turn->previous_exclusive : exploration->last_exclusive_turn);
    } while (turn && (turn->claim.resource != claim->resource ||
                      !overlap(turn->claim.target, claim->target) ||
                      !overlap(turn->claim.displacement, claim->displacement)));
    return turn;
}

static void list_now(const struct choice *choice)
{
    (void)choice;
    option_add(OPTION_NOW, 0);
}

static bool has_been_overtaken(const struct choice *choice, int option)
{
    const struct contender *contender = CONTAINER_OF(choice, struct contender, choice);
    const struct turn *turn = previous_conflict(&contender->claim, NULL);
    return option == OPTION_LATER && turn && turn->step > choice->step;
}

/* Everything before such a turn that conflicts with the claim conflicts with that turn too. */
static bool shields(const struct turn *turn, const struct claim *claim)
{
    return turn->claim.is_exclusive && turn->claim.target == claim->target &&
           turn->claim.displacement == claim->displacement;
}

/* The one turn that this one was deferred for need not be deferred for it in return. */
static const struct turn *sole_overtaker(const struct contender *contender)
{
    const struct turn *last = previous_conflict(&contender->claim, NULL);
    if (contender->deferred_step == NO_STEP || !last)
        return NULL;
    const struct turn *before = previous_conflict(&contender->claim, last);
    return !before || before->step < contender->deferred_step ? last : NULL;
}

static void note_races(const struct contender *contender)
{
    const struct claim *claim = &contender->claim;
    const struct turn *overtaker = sole_overtaker(contender);
    for (const struct turn *turn = NULL; (turn = previous_conflict(claim, turn));) {
        if (own_causes[turn->rank] < turn->causes[turn->rank] && turn != overtaker)
            log_option(turn->step, OPTION_LATER);
        causes_join(own_causes, turn->causes);
        if (shields(turn, claim))
            break;
    }
}

static void add_turn(const struct contender *contender)
{
    shm_offset offset = heap_allocate(&runtime.segment, sizeof(struct turn) + causes_bytes());
    struct turn *turn = segment_at(&runtime.segment, offset);
    *turn = (struct turn){exploration->last_turn, exploration->last_exclusive_turn,
                          contender->claim, runtime.rank, contender->choice.step};
    causes_count_choice();
    causes_join(turn->causes, own_causes);
    exploration->last_turn = offset;
    if (turn->claim.is_exclusive)
        exploration->last_exclusive_turn = offset;
}

static void take_turn(struct choice *choice, int option, struct entry *entry)
{
    struct contender *contender = CONTAINER_OF(choice, struct contender, choice);
    if (option == OPTION_LATER) {
        entry->is_told = false;
        return;
    }
    entry->peer = (int16_t)contender->target;
    entry->is_departure = contender->deferred_step != NO_STEP;
    /* Every turn takes the same option in the end, so its place tells runs apart. */
    own_exploration()->choices +=
        mix64((uint64_t)exploration->step_count * JOB_MAX_RANKS + (uint64_t)runtime.rank);
    if (exploration->keeps_habits || exploration->entry_count >= LOG_ENTRIES)
        return;
    note_races(contender);
    add_turn(contender);
    if (exploration->pinned_count > 0)
        wake_all_ranks();
}

/* Returns false if the call contends with nobody, or is going to fail. */
static bool read_claim(struct claim *claim, const struct call *call, const struct win *win)
{
    bool is_lock = call_is(call, "Win_lock*");
    int rank = (int)call_number(call, is_lock ? "rank" : "target_rank");
    if (!win_has_rank(win, rank))
        return false;
    *claim = (struct claim){win->comm->context + is_lock, rank, EVERYWHERE, true};
    if (call_is(call, "Win_lock_all"))
        claim->target = EVERYWHERE;
    if (call_is(call, "Fetch_and_op Compare_and_swap"))
        claim->displacement = call_number(call, "target_disp");
    if (is_lock)
        claim->is_exclusive =
            call_number(call, "lock_type") == MPI_LOCK_EXCLUSIVE && call_has(call, "lock_type");
    else if (call_has(call, "op"))
        claim->is_exclusive = HANDLE_BITS(call_number(call, "op")) != HANDLE_BITS(MPI_NO_OP);
    return is_lock ? !call_number(call, "assert") : win->targets[rank].lock != HELD_EXCLUSIVE;
}

void turns_enter(const struct call *call)
{
    static const struct choice_class classes[] = {
        {ENTRY_ATOMIC, list_now, has_been_overtaken, NULL, take_turn},
        {ENTRY_LOCK, list_now, has_been_overtaken, NULL, take_turn},
    };
    const struct win *win = call_object(call, OBJECT_WIN);
    struct contender contender = {.choice.class = &classes[call_is(call, "Win_lock*")],
                                  .deferred_step = NO_STEP};
    if (!win || comm_spans_jobs(win->comm) || !read_claim(&contender.claim, call, win))
        return;
    int64_t target = contender.claim.target;
    contender.target = target == EVERYWHERE ? -1 : win->comm->peers[target]->rank;
    while (choice_await(&contender.choice) == OPTION_LATER)
        contender.deferred_step = contender.choice.step;
}
