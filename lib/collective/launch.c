#include "lib/collective/launch.h"

#include "lib/collective/execution.h"
#include "lib/collective/internal.h"

#include <stdlib.h>

/* A board costs some page faults, so it is for communicators in steady use. */
enum { CALLS_BEFORE_BOARD = 4, CALLS_AFTER_REFUSAL = 4096 };

struct coll_cache *coll_cache_of(struct comm *comm)
{
    if (unlikely(!comm->coll_cache)) {
        comm->coll_cache = allocate(sizeof *comm->coll_cache);
        *comm->coll_cache = (struct coll_cache){.selection = selection_for(comm),
                                                .suits_board = comm_suits_board(comm)};
    }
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
    free(cache->hinted_policy);
    free(cache);
    comm->coll_cache = NULL;
}

/* The answer depends on no count, so that ranks agree on it even if they disagree on those. What
 * stands in for a one-way meeting of more than two ranks does depend on them, and would hang where
 * the board reports the mismatch. */
static uint32_t calls_before_board(const struct comm *comm, enum coll_kind kind, struct form form)
{
    const struct algorithm *forced = comm->coll_cache->selection.policy->kinds[kind].forced;
    bool is_urgent = goes_one_way(kind) && comm->size > 2 && !form.request && !form.is_internal;
    return is_urgent || (forced && !forced->build) ? 0 : CALLS_BEFORE_BOARD;
}

/* A bit for each kind of which every call that fits a notice is a plain meeting. */
static uint32_t find_brief_kinds(const struct comm *comm, struct selection selection,
                                 enum form_index form)
{
    uint32_t kinds = 0;
    for (enum coll_kind kind = 0; kind < COLL_KIND_COUNT; kind++) {
        if (form == FORM_NONBLOCKING && goes_one_way(kind))
            continue;
        struct coll_args args = {.kind = kind, .size = comm->size};
        for (; args.bytes <= NOTICE_DATA_BYTES; args.bytes++) {
            const struct algorithm *algorithm =
                policy_choose(selection.policy, &args, selection.crowding, true);
            if (algorithm->build || algorithm->splits)
                break;
        }
        kinds |= (uint32_t)(args.bytes > NOTICE_DATA_BYTES) << kind;
    }
    return kinds;
}

void coll_cache_follow_policy(struct comm *comm)
{
    struct coll_cache *cache = comm->coll_cache;
    for (enum form_index form = 0; form < FORM_COUNT; form++)
        if (cache->sequences[form].board)
            cache->sequences[form].board->brief_kinds =
                find_brief_kinds(comm, cache->selection, form);
}

static void consider_board(struct comm *comm, enum coll_kind kind, struct form form)
{
    struct coll_cache *cache = comm->coll_cache;
    struct sequence *sequence = &cache->sequences[form_index(form)];
    if (sequence->schedule_count < sequence->counting_since + calls_before_board(comm, kind, form))
        return;
    uint64_t key = context_derive(comm->context + form_index(form), sequence->schedule_count);
    sequence->board = board_join(comm, key, cache->selection.crowding == SHARED_CORES);
    if (sequence->board)
        coll_cache_follow_policy(comm);
    else
        sequence->counting_since = sequence->schedule_count + CALLS_AFTER_REFUSAL;
}

/* Whether the data is one piece for which the stream has room now. */
static bool fits_one_piece(struct board *board, const struct coll_args *args, uint32_t *stride)
{
    int64_t bytes = brief_posted_bytes(args, args->kind);
    *stride = bytes > NOTICE_DATA_BYTES ? (uint32_t)round_up(bytes, LINE_PAIR) : 0;
    int64_t end = (int64_t)(board_next_position(board, *stride) + *stride);
    return args->bytes <= SMALLEST_PIECE && bytes <= LARGEST_PIECE &&
           board_readers_passed(board, 0, end - board->stream_bytes);
}

static int launch_on_board(struct board *board, const struct collective *collective, bool splits,
                           struct request **request)
{
    enum coll_kind kind = collective->args.kind;
    uint32_t stride;
    if (!splits && fits_one_piece(board, &collective->args, &stride) &&
        brief_can_start(board, collective, kind))
        return brief_launch(board, collective, kind, stride, request);
    if (!request)
        return meeting_run(board, collective, splits);
    *request = meeting_enqueue(board, collective, splits);
    return MPI_SUCCESS;
}

/* Whether every rank can tell that there is no data at all. */
static bool is_empty(const struct coll_args *args)
{
    if (likely(args->bytes > 0) || args->remote_size)
        return false;
    switch (args->kind) {
    case COLL_BARRIER:
    case COLL_GATHERV:
    case COLL_SCATTERV:
    case COLL_ALLTOALLV:
    case COLL_NEIGHBOR:
        return false;
    default:
        return !blocks_bytes(&args->send, args->size) && !blocks_bytes(&args->receive, args->size);
    }
}

static inline const struct algorithm *choose(const struct collective *collective, bool has_board)
{
    struct selection selection = collective->comm->coll_cache->selection;
    return policy_choose(selection.policy, &collective->args, selection.crowding, has_board);
}

static int launch_schedule(const struct collective *collective, const struct algorithm *algorithm,
                           bool ends_with_barrier, struct form form)
{
    struct sequence *sequence = &collective->comm->coll_cache->sequences[form_index(form)];
    return execution_launch(collective, algorithm, ends_with_barrier, form,
                            sequence->schedule_count++);
}

static int launch_meeting(const struct collective *collective, bool splits, struct form form)
{
    const struct coll_args *args = &collective->args;
    const struct coll_cache *cache = collective->comm->coll_cache;
    const struct sequence *sequence = &cache->sequences[form_index(form)];
    if (likely(sequence->board) && !(form.request && goes_one_way(args->kind)))
        return launch_on_board(sequence->board, collective, splits, form.request);

    bool crowded = cache->selection.crowding == SHARED_CORES;
    bool writers_go = lets_writers_go(args, splits, board_stream_bytes(args->size, crowded));
    /* A board finishes its operations in order, so this one would wait for earlier ones. */
    if (writers_go && form.request)
        return launch_schedule(collective, choose(collective, false), false, form);
    if (!sequence->board)
        consider_board(collective->comm, args->kind, form);
    if (sequence->board)
        return launch_on_board(sequence->board, collective, splits, form.request);
    if (!goes_one_way(args->kind))
        return launch_schedule(collective, choose(collective, false), false, form);
    /* Between two ranks, a long message by itself makes both wait. */
    if (!writers_go && args->size > 2)
        return launch_schedule(collective, choose(collective, false), true, form);
    /* In a tree, a rank would also wait for those that only pass the data on. */
    struct algorithm linear = {.build = catalog[args->kind].between_groups};
    return launch_schedule(collective, &linear, false, form);
}

int collective_launch(const struct collective *collective, struct form form)
{
    const struct coll_cache *cache = coll_cache_of(collective->comm);
    enum coll_kind kind = collective->args.kind;
    /* MPICH and Open MPI let a rank that has no data skip a blocking call altogether, so these
     * take no turn in the sequence. */
    if (!form.request && is_empty(&collective->args))
        return MPI_SUCCESS;
    if (!form.request && (kind == COLL_GATHERV || kind == COLL_SCATTERV))
        return execution_launch(collective, choose(collective, false), false, form, 0);

    bool may_meet = cache->suits_board && !form.is_persistent &&
                    (!collective->reducer.op || reducer_takes_pieces(&collective->reducer));
    const struct algorithm *algorithm = choose(collective, may_meet);
    if (algorithm->build)
        return launch_schedule(collective, algorithm, false, form);
    return launch_meeting(collective, algorithm->splits, form);
}
