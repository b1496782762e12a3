#include "lib/explore/demand.h"

#include "lib/explore/log.h"
#include "lib/explore/withholding.h"

/* How often loops that poll in vain may go round before a choice stops waiting for them. */
enum { MOST_POLLING_TURNS = 8 };

void demand_publish(struct demand demand)
{
    struct explored_rank *own = own_exploration();
    own->is_pinned = demand.is_pinned;
    own->is_polling = demand.is_polling;
    own->awaited = demand.awaited;
    own->can_release = withholding_can_release();
}

struct chain {
    int16_t ranks[JOB_MAX_RANKS];
    int count;
    struct rank_set members;
};

static void add_rank(struct chain *chain, int rank)
{
    if (rank_set_has(&chain->members, rank))
        return;
    rank_set_add(&chain->members, rank);
    chain->ranks[chain->count++] = (int16_t)rank;
}

static void add_those_needed_by(struct chain *chain, int waiter)
{
    const struct needs *needs = &job_diagnosis()->ranks[waiter].needs;
    for (int rank = 0; rank < runtime.size; rank++)
        if (needs->kind != NEEDS_UNKNOWN && rank_set_has(&needs->ranks, rank))
            add_rank(chain, rank);
}

static bool can_release(int rank)
{
    return exploration->ranks[rank].can_release && !job_diagnosis()->ranks[rank].ended;
}

static int first_releasable_in_chain(void)
{
    struct chain chain = {.count = 0};
    for (int rank = 0; rank < runtime.size; rank++)
        if (exploration->ranks[rank].is_pinned && exploration->ranks[rank].awaited >= 0)
            add_rank(&chain, exploration->ranks[rank].awaited);
    for (int i = 0; i < chain.count; i++) {
        if (can_release(chain.ranks[i]))
            return chain.ranks[i];
        add_those_needed_by(&chain, chain.ranks[i]);
    }
    return -1;
}

static int first_releasable(void)
{
    for (int rank = 0; rank < runtime.size; rank++)
        if (can_release(rank))
            return rank;
    return -1;
}

static bool ask(int rank)
{
    if (rank < 0)
        return false;
    exploration->ranks[rank].is_asked = true;
    doorbell_wake(&runtime.job->processes[rank].bell);
    return true;
}

/* A loop over several polls may have stopped at one, while another could succeed. */
static bool let_pollers_go_round(int most_turns)
{
    static uint64_t history;
    static int turns;
    turns = history == log_history() ? turns : 0;
    history = log_history();
    bool has_pollers = false;
    for (int rank = 0; rank < runtime.size; rank++)
        has_pollers |= exploration->ranks[rank].is_polling && !job_diagnosis()->ranks[rank].ended;
    if (!has_pollers || turns >= most_turns)
        return false;
    turns++;
    exploration->epoch++;
    wake_all_ranks();
    return true;
}

bool demand_progress(void)
{
    return let_pollers_go_round(1) || ask(first_releasable_in_chain()) || ask(first_releasable()) ||
           let_pollers_go_round(MOST_POLLING_TURNS);
}

bool demand_serve(void)
{
    if (!atomic_exchange(&own_exploration()->is_asked, false))
        return false;
    withholding_release();
    return true;
}
