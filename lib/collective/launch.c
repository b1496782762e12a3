#include "lib/collective/launch.h"

#include <stdlib.h>

/* A board costs some page faults, so it is for communicators in steady use. */
enum { CALLS_BEFORE_BOARD = 4, PERSISTENT_BOARD_DEPTH = 4 };

struct coll_cache *coll_cache_of(struct comm *comm)
{
    if (likely(comm->coll_cache))
        return comm->coll_cache;
    struct selection selection = selection_for(comm);
    uint64_t shape =
        key_with(mix64((uintptr_t)selection.policy + selection.cores) + selection.is_on_network,
                 (uint64_t)comm->rank << 32 | (uint64_t)comm->size,
                 comm_is_inter(comm) ? (uint64_t)comm->peer_count : 0);
    for (int rank = 0; selection.domains && rank < comm->size; rank++)
        shape = key_with(shape, (uint64_t)rank, selection.domains[rank]);
    comm->coll_cache = allocate(sizeof *comm->coll_cache);
    *comm->coll_cache = (struct coll_cache){.selection = selection, .shape = shape};
    return comm->coll_cache;
}

void comm_free_coll_cache(struct comm *comm)
{
    struct coll_cache *cache = comm->coll_cache;
    if (!cache)
        return;
    for (int form = 0; form < FORM_COUNT; form++)
        if (cache->sequences[form].board)
            board_leave(cache->sequences[form].board);
    free(cache->selection.domains);
    free(cache->hinted_policy);
    free(cache);
    comm->coll_cache = NULL;
}

static const struct algorithm *choose(const struct collective *collective, bool has_board)
{
    struct selection selection = collective->comm->coll_cache->selection;
    return policy_choose(selection.policy, &collective->args, selection.cores, has_board);
}

/* The answer depends on no count, so that ranks agree on it even if they disagree on those. What
 * stands in for the board in a one-way call of more than two ranks does depend on them, and would
 * hang where the board reports the mismatch. */
static bool is_board_due(const struct collective *collective, struct form form, uint64_t count)
{
    const struct comm *comm = collective->comm;
    enum coll_kind kind = collective->args.kind;
    const struct algorithm *forced = comm->coll_cache->selection.policy->kinds[kind].forced;
    if (forced || kind == COLL_NEIGHBOR)
        return forced && forced->uses_board;
    return count > CALLS_BEFORE_BOARD ||
           (coll_goes_one_way(kind) && comm->size > 2 && !form.request);
}

static struct board *board_for(const struct collective *collective, struct form form,
                               struct sequence *sequence)
{
    const struct comm *comm = collective->comm;
    if (likely(sequence->board) || sequence->was_refused)
        return sequence->board;
    bool is_due = form.is_persistent ? choose(collective, true)->uses_board
                                     : is_board_due(collective, form, sequence->count);
    if (!is_due || !comm_suits_board(comm))
        return NULL;
    uint64_t key = context_derive(comm->context + form_index(form), sequence->count);
    if (form.is_persistent)
        return board_join(comm, key, PERSISTENT_BOARD_DEPTH);
    sequence->board = board_join(comm, key, DEEPEST_BOARD);
    sequence->was_refused = !sequence->board;
    return sequence->board;
}

/* Whether every rank can tell that there is no data at all. */
static bool is_empty(const struct coll_args *args)
{
    return unlikely(args->bytes == 0) && !args->remote_size && args->kind != COLL_BARRIER &&
           !coll_may_be_sparse(args->kind) && !blocks_bytes(&args->send, args->size) &&
           !blocks_bytes(&args->receive, args->size);
}

static struct coll_run *run_for(const struct collective *collective, bool has_board)
{
    const struct coll_args *args = &collective->args;
    const struct comm *comm = collective->comm;
    uint64_t shape = args->neighborhood ? comm->context : comm->coll_cache->shape;
    if (cache_needs_details(args))
        shape = cache_key_of_details(shape, args);
    uint64_t key = cache_key(collective, shape, has_board);
    struct coll_run *run = cache_take(key);
    if (likely(run))
        return run;
    /* Where all wait for all, any algorithm can stand in. In a tree, a rank of a one-way call would
     * also wait for those that only pass the data on. */
    bool keeps_algorithm =
        has_board || (coll_goes_one_way(args->kind) && !comm->coll_cache->selection.is_on_network);
    run = plan_run(collective, choose(collective, keeps_algorithm), &comm->coll_cache->selection,
                   has_board);
    if (run)
        run->key = key;
    return run;
}

int collective_launch(const struct collective *collective, struct form form)
{
    struct sequence *sequence = &coll_cache_of(collective->comm)->sequences[form_index(form)];
    enum coll_kind kind = collective->args.kind;
    /* MPICH and Open MPI let a rank that has no data skip a blocking call altogether, so these
     * take no turn in the sequence. */
    if (!form.request && is_empty(&collective->args))
        return MPI_SUCCESS;
    bool takes_turn = form.request || (kind != COLL_GATHERV && kind != COLL_SCATTERV);
    uint64_t count = takes_turn ? ++sequence->count : 0;
    struct board *board = takes_turn ? board_for(collective, form, sequence) : NULL;
    struct coll_run *run = run_for(collective, board);
    if (likely(run))
        return launch_run(run, collective, form, board, count);
    if (board && form.is_persistent)
        board_leave(board);
    return MPI_ERR_NO_MEM;
}
