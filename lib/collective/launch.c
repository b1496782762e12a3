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
    for (int form = 0; form < FORM_COUNT; form++)
        if (cache->sequences[form].board)
            board_leave(cache->sequences[form].board);
    if (cache->promised_board)
        board_leave(cache->promised_board);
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
    for (int form = 0; form < FORM_COUNT; form++)
        if (cache->sequences[form].board)
            cache->sequences[form].board->brief_kinds = find_brief_kinds(comm, cache->selection);
}

/* Only a blocking call can wait for a vote, so it gets the board for nonblocking calls too. */
static void consider_boards(struct comm *comm, struct coll_cache *cache, enum coll_kind kind)
{
    struct sequence *blocking = &cache->sequences[FORM_BLOCKING];
    if (blocking->schedule_count < cache->counting_since + calls_before_board(cache, kind))
        return;
    bool crowded = cache->selection.crowding == SHARED_CORES;
    cache->may_get_board = false; /* the vote is a collective too */
    blocking->board = board_create(comm, crowded);
    if (!blocking->board) {
        cache->may_get_board = true;
        cache->counting_since = blocking->schedule_count + CALLS_AFTER_REFUSAL;
        return;
    }
    coll_cache_follow_policy(comm);
    int64_t started = (int64_t)cache->sequences[FORM_NONBLOCKING].schedule_count;
    cache->promised_count = (uint64_t)comm_max(comm, started);
    cache->promised_board = board_create(comm, crowded);
}

static void take_promised_board(struct comm *comm, struct coll_cache *cache)
{
    struct sequence *nonblocking = &cache->sequences[FORM_NONBLOCKING];
    if (nonblocking->schedule_count < cache->promised_count)
        return;
    nonblocking->board = cache->promised_board;
    cache->promised_board = NULL;
    coll_cache_follow_policy(comm);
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
        return blocks_bytes(&args->send, args->size) + blocks_bytes(&args->receive, args->size) ==
               0;
    }
}

/* MPICH and Open MPI let a rank that has no data skip a blocking call altogether, so such a call
 * must not take a turn in the sequence. */
int collective_launch(const struct collective *collective, struct form form)
{
    struct comm *comm = collective->comm;
    struct coll_cache *cache = coll_cache_of(comm);
    enum coll_kind kind = collective->args.kind;
    if (!form.request && is_empty(&collective->args))
        return MPI_SUCCESS;
    if (!form.request && (kind == COLL_GATHERV || kind == COLL_SCATTERV))
        return execution_launch(collective, catalog[kind].algorithms[0], form, 0);
    if (unlikely(cache->may_get_board) && form_index(form) == FORM_BLOCKING)
        consider_boards(comm, cache, collective->args.kind);
    if (form_index(form) == FORM_NONBLOCKING && unlikely(cache->promised_board))
        take_promised_board(comm, cache);

    struct sequence *sequence = &cache->sequences[form_index(form)];
    bool has_board =
        sequence->board && (!collective->reducer.op || reducer_takes_pieces(&collective->reducer));
    const struct algorithm *algorithm = policy_choose(cache->selection.policy, &collective->args,
                                                      cache->selection.crowding, has_board);
    if (algorithm->build)
        return execution_launch(collective, algorithm, form, sequence->schedule_count++);
    return launch_on_board(sequence->board, collective, algorithm->splits, form.request);
}
