/* Collectives lap a board's slots and a stream's window. Only the root stages blocks, since the
 * threads have one staging area between them. */
#include "lib/collective/cache.h"
#include "lib/collective/execution.h"
#include "lib/collective/messages.h"
#include "shm/heap.h"
#include "test/order/order.h"

#include <sched.h>

enum { ROOT };
enum {
    DEPTH = 4,
    ROUNDS = 3 * DEPTH,
    STAGED_BYTES = LARGEST_PIECE + KIB,
    WINDOWED_BYTES = 512 * KIB
};
enum call_shape { IN_SLOT, STAGED, WINDOWED, GATHERED, SHAPE_COUNT };

static struct rank {
    struct comm comm;
    struct board *board;
    struct coll_run *runs[SHAPE_COUNT];
    char data[WINDOWED_BYTES];
} ranks[MOST_RANKS];

struct runtime runtime;

static const int64_t block_bytes[SHAPE_COUNT] = {SLOT_DATA_BYTES, STAGED_BYTES, WINDOWED_BYTES, 1};

/* These serve messages and user operations, of which there is none here. */

void message_send(struct coll_run *run, struct flow *flow, struct buffer source)
{
    (void)run, (void)flow, (void)source;
    expect(false, "no message, since writers wait for room");
}

void message_receive(struct coll_run *run, struct flow *flow, struct buffer target)
{
    message_send(run, flow, target);
}

struct buffer message_copy(struct coll_run *run, struct flow *flow)
{
    message_send(run, flow, flow->step.target);
    return flow->step.target;
}

void op_apply(const struct op *op, struct datatype *datatype, const void *in, void *inout,
              int64_t count)
{
    (void)op, (void)datatype, (void)in, (void)inout, (void)count;
}

void object_destroy(struct object *object)
{
    (void)object;
}

static struct coll_run *make_run(struct rank *rank, enum call_shape shape)
{
    struct collective collective;
    struct coll_args *args = &collective.args;
    collective_init(&collective, shape == GATHERED ? COLL_ALLGATHER : COLL_BCAST, &rank->comm);
    args->bytes = block_bytes[shape];
    args->in_place = true;
    args->receive = blocks_in_a_row(buffer_of_bytes(rank->data, args->bytes));
    args->send = blocks_single(block_at(&args->receive, shape == GATHERED ? args->rank : 0));
    if (shape != GATHERED)
        args->receive = args->send;

    const struct algorithm *algorithm;
    catalog_find_algorithm(args->kind, "board", &algorithm);
    struct coll_run *run =
        plan_run(&collective, algorithm, &(struct selection){.cores = FEW_SHARED_CORES}, true);
    cache_bind(run, &collective);
    run->board = rank->board;
    run->form = FORM_BLOCKING;
    return run;
}

static void prepare(void)
{
    static struct job job = {.cpu_count = MOST_RANKS};
    static struct peer peers[MOST_RANKS];
    static struct peer *members[MOST_RANKS];
    dtype_init_byte();
    runtime.job = &job;
    runtime.size = COLL_BOARD_MAX_RANKS; /* for the smallest staging area */
    expect(segment_create(&runtime.segment) && heap_init(&runtime.segment, sizeof(struct heap)),
           "a segment");
    for (int i = 0; i < MOST_RANKS; i++) {
        peers[i].process = &processes[i];
        members[i] = &peers[i];
    }
    for (int i = 0; i < MOST_RANKS; i++) {
        ranks[i].comm = (struct comm){.rank = i, .size = MOST_RANKS, .peers = members};
        ranks[i].board = board_join(&ranks[i].comm, 1, DEPTH);
        for (enum call_shape shape = 0; shape < SHAPE_COUNT; shape++)
            ranks[i].runs[shape] = make_run(&ranks[i], shape);
    }
}

static void call(int me, enum call_shape shape, char value)
{
    struct rank *rank = &ranks[me];
    bool writes = me == ROOT || shape == GATHERED;
    int64_t bytes = shape == GATHERED ? MOST_RANKS : block_bytes[shape];
    memset(rank->data, shape != GATHERED && writes ? value : -1, (size_t)bytes);
    if (shape == GATHERED)
        rank->data[me] = value;
    while (writes && !board_has_free_slot(rank->board, rank->board->entered + 1, 0))
        sched_yield();

    expect(execution_block(rank->runs[shape]) == MPI_SUCCESS, "publications of the same call");
    expect(rank->data[0] == value && rank->data[bytes - 1] == value, "the writers' data");
}

static void run(int me)
{
    for (int round = 0; round < ROUNDS; round++)
        IN_TURN(call(me, IN_SLOT, (char)round));
    /* The second piece is written after the slot. */
    for (int round = 0; round < DEPTH; round++)
        IN_TURN(call(me, STAGED, (char)round));
    call(me, WINDOWED, ROUNDS);
    for (int round = 0; round < ROUNDS; round++)
        call(me, GATHERED, (char)round);
}

const struct scenario board_scenario = {
    "board",
    MOST_RANKS,
    prepare,
    run,
    {"slot_publish", "slot_holds", "board_finish", "board_look_for_finished", "count_show",
     "count_read"},
};
