/* A phase of collectives in their three forms, several of them outstanding at once. */
#pragma once

#include "test/jobs/stress/payload.h"

enum { MOST_COLLECTIVES = 4, MOST_NUMBERS = 1 << 18 };

enum collective_kind {
    BCAST,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLTOALL,
    REDUCE,
    ALLREDUCE,
    SCAN,
    REDUCE_SCATTER,
    COLLECTIVE_KINDS,
};

enum form { AT_ONCE, STARTED, PERSISTENT, FORMS };

/* Numbers that lie `spacing` apart, which ranks choose for themselves where they may. */
struct side {
    unsigned *numbers;
    int spacing;
    MPI_Datatype type;
};

struct collective {
    enum collective_kind kind;
    enum form form;
    int root, count, seed;
    int blocks_in, blocks_out; /* on this rank */
    struct side in, out;
};

static inline unsigned number_from(const struct collective *call, int rank, int index)
{
    return ((unsigned)call->seed + 40503U * (unsigned)rank + (unsigned)index) * 2654435761U >> 3;
}

static inline struct side side_create(int numbers, int spacing)
{
    struct side side = {job_allocate((size_t)numbers * spacing * sizeof(unsigned)), spacing,
                        MPI_UNSIGNED};
    if (spacing > 1) {
        MPI_Type_create_resized(MPI_UNSIGNED, 0, spacing * (MPI_Aint)sizeof(unsigned), &side.type);
        MPI_Type_commit(&side.type);
    }
    return side;
}

static inline void side_free(struct side *side)
{
    if (side->spacing > 1)
        MPI_Type_free(&side->type);
    free(side->numbers);
}

static inline struct collective plan_collective(struct stage *stage)
{
    struct collective call = {.kind = random_below(&stage->plan, COLLECTIVE_KINDS)};
    call.form = random_below(&stage->plan, FORMS);
    call.root = random_below(&stage->plan, stage->size);
    call.seed = random_seed(&stage->plan);
    call.count = random_size(&stage->plan, MOST_NUMBERS / stage->size / stage->size);
    enum collective_kind kind = call.kind;
    bool is_root = stage->rank == call.root;
    call.blocks_in =
        kind == SCATTER || kind == ALLTOALL || kind == REDUCE_SCATTER ? stage->size : 1;
    call.blocks_out = kind == GATHER || kind == ALLGATHER || kind == ALLTOALL ? stage->size : 1;
    if (is_root ? kind == BCAST : kind == GATHER || kind == REDUCE)
        call.blocks_out = 0;

    int widest = kind < REDUCE ? 2 : 1;
    call.in = side_create(call.blocks_in * call.count, random_between(&stage->whim, 1, widest));
    call.out = side_create(call.blocks_out * call.count, random_between(&stage->whim, 1, widest));
    for (int i = 0; i < call.blocks_in * call.count; i++)
        call.in.numbers[i * call.in.spacing] = number_from(&call, stage->rank, i);
    return call;
}

#define IN_ITS_FORM(blocking, nonblocking, ...)                                                    \
    (call->form == AT_ONCE ? MPI_##blocking(__VA_ARGS__, stage->comm)                              \
     : call->form == STARTED                                                                       \
         ? MPI_##nonblocking(__VA_ARGS__, stage->comm, request)                                    \
         : MPI_##blocking##_init(__VA_ARGS__, stage->comm, MPI_INFO_NULL, request))
#define SIDE(side) (side).numbers, call->count, (side).type
#define SUM call->in.numbers, call->out.numbers, call->count, MPI_UNSIGNED, MPI_SUM

static inline int call_collective(const struct stage *stage, const struct collective *call,
                                  MPI_Request *request)
{
    struct side own = stage->rank == call->root ? call->in : call->out;
    switch (call->kind) {
    case BCAST:
        return IN_ITS_FORM(Bcast, Ibcast, SIDE(own), call->root);
    case GATHER:
        return IN_ITS_FORM(Gather, Igather, SIDE(call->in), SIDE(call->out), call->root);
    case SCATTER:
        return IN_ITS_FORM(Scatter, Iscatter, SIDE(call->in), SIDE(call->out), call->root);
    case ALLGATHER:
        return IN_ITS_FORM(Allgather, Iallgather, SIDE(call->in), SIDE(call->out));
    case ALLTOALL:
        return IN_ITS_FORM(Alltoall, Ialltoall, SIDE(call->in), SIDE(call->out));
    case REDUCE:
        return IN_ITS_FORM(Reduce, Ireduce, SUM, call->root);
    case ALLREDUCE:
        return IN_ITS_FORM(Allreduce, Iallreduce, SUM);
    case SCAN:
        return IN_ITS_FORM(Scan, Iscan, SUM);
    default:
        return IN_ITS_FORM(Reduce_scatter_block, Ireduce_scatter_block, SUM);
    }
}

static inline unsigned expected_number(const struct stage *stage, const struct collective *call,
                                       int block, int index)
{
    if (call->blocks_in > 1)
        index += stage->rank * call->count;
    if (call->kind < REDUCE)
        return number_from(call, call->kind == BCAST || call->kind == SCATTER ? call->root : block,
                           index);
    unsigned sum = 0;
    for (int rank = 0; rank < (call->kind == SCAN ? stage->rank + 1 : stage->size); rank++)
        sum += number_from(call, rank, index);
    return sum;
}

static inline void finish_collective(const struct stage *stage, struct collective *call)
{
    const unsigned *next = call->out.numbers;
    for (int block = 0; block < call->blocks_out; block++) {
        for (int i = 0; i < call->count; i++, next += call->out.spacing) {
            EXPECT_EQUAL(next[0], expected_number(stage, call, block, i));
            EXPECT(call->out.spacing == 1 || next[1] == 0);
        }
    }
    side_free(&call->in);
    side_free(&call->out);
}

/* Runs `meanwhile` before it completes them. */
static inline void run_collectives(struct stage *stage, void (*meanwhile)(struct stage *stage))
{
    struct collective calls[MOST_COLLECTIVES];
    MPI_Request requests[MOST_COLLECTIVES];
    int count = random_between(&stage->plan, 1, MOST_COLLECTIVES);
    for (int i = 0; i < count; i++) {
        calls[i] = plan_collective(stage);
        requests[i] = MPI_REQUEST_NULL;
        call_collective(stage, &calls[i], &requests[i]);
        if (calls[i].form == PERSISTENT)
            MPI_Start(&requests[i]);
    }
    if (meanwhile)
        meanwhile(stage);
    complete_somehow(count, requests, &stage->whim);
    for (int i = 0; i < count; i++) {
        if (calls[i].form == PERSISTENT)
            MPI_Request_free(&requests[i]);
        finish_collective(stage, &calls[i]);
    }
}
