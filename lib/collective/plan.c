#include "lib/collective/plan.h"

#include "lib/collective/messages.h"
#include "lib/collective/publish.h"
#include "lib/object/checks.h"

#include <inttypes.h>
#include <stdlib.h>

/* Keeps the cache's buckets short. */
enum { LEAST_FOOTPRINT = 8 * KIB };

struct buffer *block_list(enum origin side, int count)
{
    static struct buffer *lists[ORIGIN_COUNT];
    static int capacities[ORIGIN_COUNT];
    if (unlikely(count >= capacities[side])) {
        capacities[side] = count + 1;
        lists[side] = reallocate(lists[side], (size_t)capacities[side] * sizeof(struct buffer));
    }
    return lists[side];
}

static void move_side(struct coll_args *args, enum origin side, uintptr_t shift)
{
    struct blocks *blocks = side == ORIGIN_SEND ? &args->send : &args->receive;
    blocks->first = buffer_shifted(blocks->first, (int64_t)shift);
    if (!blocks->list)
        return;
    int count = blocks_count(args, blocks);
    struct buffer *list = block_list(side, count);
    for (int i = 0; i < count; i++)
        list[i] = buffer_shifted(blocks->list[i], (int64_t)shift);
    blocks->list = list;
}

static bool is_one_run(struct buffer buffer)
{
    return buffer_is_dense(buffer) || (buffer.count <= 1 && buffer.type->contiguous);
}

static struct buffer packed_like(struct coll_run *run, struct buffer buffer)
{
    struct buffer packed = {buffer_start(buffer), buffer.count, &run->packed};
    return is_one_run(buffer) ? packed : schedule_scratch(&run->schedule, packed);
}

/* Elements with gaps, such as MPI_DOUBLE_INT, are reduced in packed copies. */
static void build_packed(struct coll_run *run, struct coll_args args,
                         const struct algorithm *algorithm)
{
    int64_t bytes = run->folding.reducer.datatype->type->size;
    run->packed = (struct dtype){.size = bytes,
                                 .extent = bytes,
                                 .true_extent = bytes,
                                 .dense = true,
                                 .name = "packed",
                                 .references = 1};
    bool is_split = args.kind == COLL_REDUCE_SCATTER_BLOCK || args.kind == COLL_REDUCE_SCATTER;
    struct buffer input = coll_joined(&args.send, is_split ? args.size : 1);
    struct buffer result = args.receive.first, packed = packed_like(run, input);
    if (!is_one_run(input))
        schedule_copy(&run->schedule, packed, input);
    args.in_place &= is_one_run(input);
    args.receive.first = packed_like(run, result);
    args.send.first = buffer_slice(packed, 0, args.send.first.count);
    args.send.stride = is_split ? buffer_bytes(args.send.first) : 0;
    struct buffer *sends = block_list(ORIGIN_SEND, args.size);
    for (int rank = 0; args.send.list && rank < args.size; rank++) {
        sends[rank] = buffer_slice(packed, 0, sends[rank].count);
        packed = buffer_shifted(packed, buffer_bytes(sends[rank]));
    }
    catalog_build(&run->schedule, &args, algorithm);
    schedule_wait(&run->schedule);
    if (!is_one_run(result) && (args.kind != COLL_EXSCAN || args.rank > 0))
        schedule_copy(&run->schedule, result, args.receive.first);
}

/* In place, both sides are one buffer, and must stay so. */
static void build_schedule(struct coll_run *run, struct coll_args args,
                           const struct algorithm *algorithm)
{
    uintptr_t receive_shift = made_up_origin(ORIGIN_RECEIVE) - blocks_origin(&args.receive);
    uintptr_t send_shift = made_up_origin(ORIGIN_SEND) - blocks_origin(&args.send);
    move_side(&args, ORIGIN_SEND, args.in_place ? receive_shift : send_shift);
    move_side(&args, ORIGIN_RECEIVE, receive_shift);
    const struct reducer *reducer = &run->folding.reducer;
    if (reducer->kernel && !reducer->datatype->type->dense)
        build_packed(run, args, algorithm);
    else
        catalog_build(&run->schedule, &args, algorithm);
    if (args.kind == COLL_BCAST && tolerates_openmpi_habits())
        run->schedule.needs_whole_messages = false;
}

/* Finds the unit in which blocks may be cut, and tells the schedule what the operation can do. */
static void plan_reducer(struct coll_run *run, struct reducer reducer)
{
    const struct dtype *type = reducer.op ? reducer.datatype->type : &dtype_byte;
    int64_t unit = reducer.kernel ? type->element.bytes : type->size;
    bool takes_pieces = (reducer.kernel || type->dense) && unit > 0 && unit <= PARTIAL_BYTES;
    run->schedule.takes_pieces = takes_pieces;
    run->schedule.reduces_into_right = !reducer.kernel;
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

static void plan_flow(struct coll_run *run, struct flow *flow, const struct coll_args *args)
{
    static const int64_t no_limit = ALL_BYTES;
    const struct step *step = &flow->step;
    struct buffer block = step->target.type ? step->target : step->source;
    flow->bytes = block.type ? buffer_bytes(block) : 0;
    flow->start = block.type && is_one_run(block) ? (uintptr_t)buffer_start(block) : 0;
    flow->unit_count = flow->bytes / run->folding.unit_bytes;
    flow->place = step->kind == STEP_PUBLISH ? place_in_row(args->rank, step->peer, args->size)
                                             : place_in_row(step->peer, args->rank, args->size);
    flow->limit = step->lag ? &flow[-step->lag].passed : &no_limit;
    flow->heading = (struct heading){
        .reduced_bytes = coll_is_reduction(args->kind) ? args->bytes : 0,
        .readers = reader_bit(args->rank),
        .signature = (uint16_t)(args->root * COLL_KIND_COUNT + (int)args->kind),
        .slot_bytes = flow->bytes <= SLOT_DATA_BYTES ? (uint8_t)flow->bytes : TOO_LONG_FOR_SLOT,
    };
    run->has_mortal_arguments |= is_derived(step->target) || is_derived(step->source);
    run->awaits_all |= step->kind == STEP_AWAIT_ALL;
    /* The writer of a long block waits for us, and must not wait for our other peers too. */
    run->defers_reads |=
        step->kind == STEP_READ && !step->is_all_to_all && flow->bytes > LONGEST_UNAWAITED_BLOCK;
}

/* Waits at the end are left out, since the end is one. */
static void make_flows(struct coll_run *run, const struct coll_args *args)
{
    struct schedule *schedule = &run->schedule;
    size_t count = (size_t)schedule->step_count;
    while (count > 0 && (schedule->steps[count - 1].kind == STEP_WAIT ||
                         schedule->steps[count - 1].kind == STEP_WAIT_RECEIVES))
        count--;
    run->flows = allocate_zeroed(count + 1, sizeof(struct flow) + 2 * sizeof(struct watch));
    run->end = run->flows + count;
    run->watches = (struct watch *)run->end;
    for (size_t i = 0; i < count; i++) {
        run->flows[i].step = schedule->steps[i];
        plan_flow(run, &run->flows[i], args);
    }
    free(schedule->steps);
    schedule->steps = NULL;
}

static void plan_operands(struct flow *fold)
{
    for (struct flow *operand = fold + 1; operand < fold + fold->step.span; operand++) {
        operand->bytes = fold->bytes;
        operand->heading = fold->heading;
        if (operand->step.peer == OWN_OPERAND)
            operand->start = (uintptr_t)buffer_start(fold->step.source);
    }
}

static void link_flows(struct coll_run *run)
{
    struct flow **link = &run->first;
    int64_t most_operands = 0, most_bytes = 0;
    for (struct flow *flow = run->flows; flow < run->end; flow += flow->step.span) {
        *link = flow;
        link = &flow->following;
        if (flow->step.kind == STEP_PUBLISH)
            publication_plan(run, flow);
        if (flow->step.kind == STEP_FOLD) {
            plan_operands(flow);
            most_operands = max64(most_operands, flow->step.span - 1);
            most_bytes = max64(most_bytes, flow->bytes);
        }
    }
    if (most_operands > 0)
        plan_folds(run, (int)most_operands, most_bytes);
}

void plan_discard(struct coll_run *run)
{
    for (struct flow *flow = run->flows; flow < run->end; flow++) {
        free(flow->message);
        free(flow->copy);
    }
    free(run->flows);
    schedule_free(&run->schedule);
    free(run);
}

struct coll_run *plan_run(const struct collective *collective, const struct algorithm *algorithm,
                          const struct selection *selection, bool has_board)
{
    const struct coll_args *args = &collective->args;
    struct coll_run *run = allocate_zeroed(1, sizeof *run);
    list_init(&run->pending);
    run->is_crowded = selection->cores & SHARED_CORES;
    run->hears_from_all = !coll_goes_one_way(args->kind) && !coll_may_be_sparse(args->kind);
    run->schedule.is_on_board = has_board;
    run->schedule.domains = selection->domains;
    plan_reducer(run, collective->reducer);
    build_schedule(run, *args, algorithm);
    make_flows(run, args);
    link_flows(run);
    int64_t flow_bytes =
        (run->end - run->flows) * (int64_t)(sizeof(struct flow) + sizeof(struct message));
    run->footprint = run->schedule.scratch_bytes + flow_bytes + LEAST_FOOTPRINT;
    int64_t missing_bytes = run->schedule.missing_bytes;
    if (likely(!missing_bytes))
        return run;
    plan_discard(run);
    describe_failure("cannot get %" PRId64 " bytes of scratch memory\n"
                     "  Pass the data in several smaller calls.",
                     missing_bytes);
    return NULL;
}
