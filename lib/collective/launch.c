#include "lib/collective/launch.h"

#include "lib/collective/execution.h"
#include "lib/collective/internal.h"

#include <stdlib.h>

/* A board costs a collective and some page faults, so it is for communicators in steady use.
 * Making one waits for all ranks, which we would rather do in a call that waits for them anyway. */
enum { CALLS_BEFORE_BOARD = 4, CALLS_BEFORE_BOARD_IN_ANY = 64, CALLS_AFTER_REFUSAL = 4096 };

struct coll_cache *coll_cache_of(struct comm *comm)
{
    if (unlikely(!comm->coll_cache)) {
        comm->coll_cache = allocate(sizeof *comm->coll_cache);
        *comm->coll_cache = (struct coll_cache){.selection = selection_for(comm),
                                                .may_get_board = comm_suits_board(comm)};
    }
    return comm->coll_cache;
}

void comm_free_coll_cache(struct comm *comm)
{
    struct coll_cache *cache = comm->coll_cache;
    if (!cache)
        return;
    if (cache->board)
        board_leave(cache->board);
    free(cache->hinted_policy);
    free(cache);
    comm->coll_cache = NULL;
}

static bool waits_for_all(enum coll_kind kind)
{
    return kind == COLL_BARRIER || kind == COLL_ALLREDUCE || kind == COLL_ALLGATHER ||
           kind == COLL_ALLTOALL;
}

/* The answer depends on no count, so that ranks agree on it even if they disagree on those. */
static uint32_t calls_before_board(const struct coll_cache *cache, enum coll_kind kind)
{
    const struct algorithm *forced = cache->selection.policy->kinds[kind].forced;
    if (forced && !forced->build)
        return 0;
    return waits_for_all(kind) ? CALLS_BEFORE_BOARD : CALLS_BEFORE_BOARD_IN_ANY;
}

/* A bit for each kind of which every call that fits a notice is a plain meeting. */
static uint32_t find_brief_kinds(const struct comm *comm, struct selection selection)
{
    uint32_t kinds = 0;
    for (enum coll_kind kind = 0; kind < COLL_KIND_COUNT; kind++) {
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
    if (cache->board)
        cache->board->brief_kinds = find_brief_kinds(comm, cache->selection);
}

static void consider_board(struct comm *comm, struct coll_cache *cache, enum coll_kind kind)
{
    uint32_t calls = comm->collective_count - cache->counting_since;
    if (calls < calls_before_board(cache, kind) + cache->extra_calls)
        return;
    cache->may_get_board = false; /* the vote is a collective too */
    cache->board = board_create(comm, cache->selection.crowding == SHARED_CORES);
    coll_cache_follow_policy(comm);
    cache->may_get_board = !cache->board;
    cache->counting_since = comm->collective_count;
    cache->extra_calls = CALLS_AFTER_REFUSAL;
}

/* Whether the data is one piece for which the stream has room now. */
static bool fits_one_piece(struct board *board, const struct coll_args *args, uint32_t *stride)
{
    int64_t bytes = brief_posted_bytes(args, args->kind);
    *stride = bytes > NOTICE_DATA_BYTES ? (uint32_t)round_up(bytes, LINE_PAIR) : 0;
    return args->bytes <= SMALLEST_PIECE && bytes <= LARGEST_PIECE &&
           board_readers_passed(board, 0, (int64_t)(board->head + *stride) - board->stream_bytes);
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

int collective_launch(const struct collective *collective, struct form form)
{
    struct comm *comm = collective->comm;
    struct coll_cache *cache = coll_cache_of(comm);
    if (unlikely(cache->may_get_board) && !form.request)
        consider_board(comm, cache, collective->args.kind);

    /* The board runs operations in the order of their start, which ranks need not agree on for
     * persistent ones. */
    bool has_board = cache->board && !form.is_persistent &&
                     (!collective->reducer.op || reducer_takes_pieces(&collective->reducer));
    const struct algorithm *algorithm = policy_choose(cache->selection.policy, &collective->args,
                                                      cache->selection.crowding, has_board);
    if (algorithm->build)
        return execution_launch(collective, algorithm, form);
    return launch_on_board(cache->board, collective, algorithm->splits, form.request);
}
