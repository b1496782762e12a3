#include "lib/collective/cache.h"

#include "lib/collective/messages.h"
#include "lib/collective/publish.h"
#include "lib/object/checks.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CACHE_BYTES = 2 * MIB };

struct coll_run *cached_runs[CACHE_SETS][CACHE_WAYS];
static int64_t cached_bytes;

static int block_count(const struct coll_args *args, const struct blocks *blocks)
{
    const struct neighborhood *neighborhood = args->neighborhood;
    if (neighborhood)
        return (blocks == &args->send ? neighborhood->destinations : neighborhood->sources).count;
    bool splits_own_group = args->kind == COLL_REDUCE_SCATTER;
    return splits_own_group ? args->size : coll_partner_count(args);
}

/* The cache holds no datatype, so another may come to lie at the same address. */
static uint64_t key_with_type(uint64_t key, const struct dtype *type)
{
    if (type->name)
        return key;
    key = key_with(key, (uint64_t)type->size, (uint64_t)type->element.bytes * 2 + type->dense);
    key = key_with(key, (uint64_t)type->lb, (uint64_t)type->extent);
    return key_with(key, (uint64_t)type->true_lb, (uint64_t)type->true_extent);
}

static uint64_t key_with_side(uint64_t key, const struct coll_args *args,
                              const struct blocks *blocks)
{
    key = key_with(key_with_type(key, blocks->first.type), (uint64_t)blocks->stride, !blocks->list);
    for (int i = 0, count = blocks->list ? block_count(args, blocks) : 0; i < count; i++) {
        struct buffer block = blocks->list[i];
        key = key_with(key, (uintptr_t)block.base - blocks_origin(blocks), (uint64_t)block.count);
        key = key_with_type(key_with(key, 0, (uintptr_t)block.type), block.type);
    }
    return key;
}

uint64_t cache_key_of_details(const struct coll_args *args)
{
    return key_with_side(key_with_side(mix64(1), args, &args->send), args, &args->receive);
}

/* Returns the side's new list, which the caller frees. */
static struct buffer *move_side(const struct coll_args *args, struct blocks *blocks, int64_t shift)
{
    blocks->first = buffer_shifted(blocks->first, shift);
    if (!blocks->list)
        return NULL;
    int count = block_count(args, blocks);
    struct buffer *list = allocate((size_t)count * sizeof *list);
    for (int i = 0; i < count; i++)
        list[i] = buffer_shifted(blocks->list[i], shift);
    blocks->list = list;
    return list;
}

/* In place, both sides are one buffer, and must stay so. */
static void build_schedule(struct schedule *schedule, struct coll_args args,
                           const struct algorithm *algorithm)
{
    uintptr_t receive_shift = made_up_origin(ORIGIN_RECEIVE) - blocks_origin(&args.receive);
    uintptr_t send_shift = made_up_origin(ORIGIN_SEND) - blocks_origin(&args.send);
    struct buffer *sends =
        move_side(&args, &args.send, (int64_t)(args.in_place ? receive_shift : send_shift));
    struct buffer *receives = move_side(&args, &args.receive, (int64_t)receive_shift);
    catalog_build(schedule, &args, algorithm);
    if (args.kind == COLL_BCAST && tolerates_openmpi_habits())
        schedule->needs_whole_messages = false;
    free(sends);
    free(receives);
}

/* Finds the unit in which blocks may be cut, and tells the schedule what the operation can do. */
static void plan_reducer(struct coll_run *run, struct reducer reducer)
{
    const struct dtype *type = reducer.op ? reducer.datatype->type : &dtype_byte;
    int64_t unit = reducer.kernel ? type->element.bytes : type->size;
    bool takes_pieces = type->dense && unit > 0 && unit <= PARTIAL_BYTES;
    bool fits_lines = unit <= CACHE_LINE && (unit & (unit - 1)) == 0;
    run->schedule.takes_pieces = takes_pieces;
    run->schedule.power = !reducer.kernel ? REDUCER_INTO_RIGHT
                          : fits_lines    ? REDUCER_ON_ARRIVAL
                                          : REDUCER_ANYWHERE;
    run->folding.reducer = reducer;
    run->folding.unit_bytes = takes_pieces ? unit : 1;
    run->piece_bytes = LARGEST_PIECE - LARGEST_PIECE % run->folding.unit_bytes;
    run->has_mortal_arguments = reducer.op && !reducer.kernel;
}

/* A user's function is called on whole pieces, since a call may cost much more than a kernel's. */
static void plan_folds(struct coll_run *run, int operand_count, int64_t bytes)
{
    struct folding *folding = &run->folding;
    int64_t most = folding->reducer.kernel ? PARTIAL_BYTES : run->piece_bytes;
    folding->partial_bytes = min64(most - most % folding->unit_bytes, bytes);
    int64_t partial_count = floor_log2((uint64_t)operand_count) + 2;
    struct buffer partials = buffer_of_bytes(NULL, partial_count * folding->partial_bytes);
    struct buffer operands = buffer_of_bytes(NULL, operand_count * (int64_t)sizeof(char *));
    folding->partials = schedule_scratch(&run->schedule, partials).base;
    folding->operands = schedule_scratch(&run->schedule, operands).base;
}

static bool is_derived(struct buffer buffer)
{
    return buffer.type && !buffer.type->name;
}

static void plan_flow(struct coll_run *run, struct flow *flow, const struct step *step)
{
    struct buffer block = step->target.type ? step->target : step->source;
    flow->step = *step;
    flow->bytes = block.type ? buffer_bytes(block) : 0;
    flow->unit_count = flow->bytes / run->folding.unit_bytes;
    run->has_mortal_arguments |= is_derived(step->target) || is_derived(step->source);
    run->awaits_all |= step->kind == STEP_AWAIT_ALL;
    /* The writer of a long block waits for us, and must not wait for our other peers too. */
    run->defers_reads |=
        step->kind == STEP_READ && !step->is_all_to_all && flow->bytes > LONGEST_UNAWAITED_BLOCK;
}

static void plan_flows(struct coll_run *run)
{
    struct schedule *schedule = &run->schedule;
    size_t count = (size_t)schedule->step_count;
    run->flows = allocate_zeroed(count + 1, sizeof(struct flow) + 2 * sizeof(struct watch));
    run->end = run->flows + count;
    run->watches = (struct watch *)run->end;
    for (size_t i = 0; i < count; i++)
        plan_flow(run, &run->flows[i], &schedule->steps[i]);
    free(schedule->steps);
    schedule->steps = NULL;

    int64_t most_operands = 0, most_bytes = 0;
    for (struct flow *flow = run->flows; flow < run->end; flow += flow->step.span) {
        if (flow->step.kind == STEP_PUBLISH)
            publication_plan(run, flow);
        if (flow->step.kind == STEP_FOLD) {
            most_operands = max64(most_operands, flow->step.span - 1);
            most_bytes = max64(most_bytes, flow->bytes);
        }
    }
    if (most_operands > 0)
        plan_folds(run, (int)most_operands, most_bytes);
}

struct coll_run *cache_build(const struct collective *collective, const struct algorithm *algorithm,
                             bool has_board, const uint16_t *domains)
{
    const struct coll_args *args = &collective->args;
    struct coll_run *run = allocate_zeroed(1, sizeof *run);
    list_init(&run->pending);
    run->signature = (uint16_t)(args->root * COLL_KIND_COUNT + (int)args->kind);
    run->reduced_bytes = coll_is_reduction(args->kind) ? args->bytes : 0;
    run->schedule.is_on_board = has_board;
    run->schedule.domains = domains;
    plan_reducer(run, collective->reducer);
    build_schedule(&run->schedule, *args, algorithm);
    plan_flows(run);
    int64_t missing_bytes = run->schedule.missing_bytes;
    if (likely(!missing_bytes))
        return run;
    cache_discard(run);
    describe_failure("cannot get %" PRId64 " bytes of scratch memory\n"
                     "  Pass the data in several smaller calls.",
                     missing_bytes);
    return NULL;
}

void cache_discard(struct coll_run *run)
{
    for (struct flow *flow = run->flows; flow < run->end; flow++)
        free(flow->message);
    free(run->flows);
    schedule_free(&run->schedule);
    free(run);
}

static int64_t footprint(const struct coll_run *run)
{
    int64_t step_bytes = sizeof(struct flow) + sizeof(struct message);
    return run->schedule.scratch_bytes + (run->end - run->flows) * step_bytes;
}

/* A busy run goes when it is released. */
static void evict(struct coll_run **place)
{
    struct coll_run *run = *place;
    *place = NULL;
    if (!run)
        return;
    cached_bytes -= footprint(run);
    run->is_cached = false;
    if (!run->is_busy)
        cache_discard(run);
}

/* The newest of a set is in its first way. To make room, the sets take turns. */
void cache_keep(struct coll_run *run, uint64_t key)
{
    static unsigned turn;
    if (footprint(run) > CACHE_BYTES)
        return;
    struct coll_run **set = cached_runs[key % CACHE_SETS];
    evict(&set[CACHE_WAYS - 1]);
    for (cached_bytes += footprint(run); cached_bytes > CACHE_BYTES; turn++)
        evict(&cached_runs[turn / CACHE_WAYS % CACHE_SETS][turn % CACHE_WAYS]);
    for (int way = CACHE_WAYS - 1; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = run;
    run->key = key;
    run->is_cached = true;
}

static void hold_type(struct dtype *type, bool holds)
{
    if (type && holds)
        dtype_retain(type);
    else if (type)
        dtype_release(type);
}

void cache_hold_arguments(const struct coll_run *run, bool holds)
{
    for (const struct flow *flow = run->flows; flow < run->end; flow++) {
        hold_type(flow->step.target.type, holds);
        hold_type(flow->step.source.type, holds);
    }
    const struct reducer *reducer = &run->folding.reducer;
    if (reducer->op) {
        (holds ? object_retain : object_release)(&reducer->op->object);
        (holds ? object_retain : object_release)(&reducer->datatype->object);
    }
}
