/* Seeded random operations, under every kind of synchronisation and on every kind of window,
 * against a serial model. Every rank draws all ranks' operations and models all windows.
 *
 * Ranks: 1 2 3
 * Ranks: 2 with RINGMPI_SPIN_MICROSECONDS=0
 */
#include "test/jobs/rma/windows.h"

/* In each round an origin has one slot of every window to itself. A slot outgrows the rings. */
enum { SLOT = 80000, ROUNDS = 24, MAX_STEPS = 3, MAX_RANKS = 3 };

enum call { PUT, GET, ACCUMULATE, GET_ACCUMULATE, FETCH_AND_OP, COMPARE_AND_SWAP, CALLS };
enum synchronisation { FENCE, POST_START, LOCK, LOCK_ALL, SYNCHRONISATIONS };
enum shape { IN_A_ROW, STRIDED, BACKWARDS, SHAPES };

struct step {
    enum call call;
    MPI_Op op;
    int count, offset;
    enum shape origin_shape, result_shape, target_shape;
    bool has_request, is_large;
    unsigned salt;
};

/* What one origin does to one target. */
static struct errand {
    unsigned operand[SLOT], result[SLOT], expected[SLOT];
    struct step step;
} errands[MAX_RANKS];

static unsigned model[MAX_RANKS][MAX_RANKS * SLOT];
static uint64_t random_state = 1;

static int draw(int limit)
{
    return random_below(&random_state, limit);
}

static struct step draw_step(void)
{
    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MAX, MPI_BXOR, MPI_REPLACE, MPI_NO_OP};
    const int longest[] = {4, 4, 100, 5000, 5000, SLOT};
    struct step step = {.call = draw(CALLS), .count = 1};
    step.op = ops[draw(LENGTH(ops) - (step.call == ACCUMULATE))];
    if (step.call < FETCH_AND_OP) {
        step.count = draw(longest[draw(LENGTH(longest))] + 1);
        int shapes = step.count <= SLOT / 2 ? SHAPES : 1;
        step.origin_shape = draw(shapes);
        step.result_shape = draw(shapes);
        step.target_shape = draw(shapes);
    }
    step.offset = draw(SLOT + 1 - step.count * (step.target_shape == STRIDED ? 2 : 1));
    step.has_request = draw(3) == 0;
    step.is_large = draw(2);
    step.salt = (unsigned)draw(1000);
    return step;
}

static int place(enum shape shape, int count, int index)
{
    return shape == STRIDED ? 2 * index : shape == BACKWARDS ? count - 1 - index : index;
}

struct typed {
    int count;
    MPI_Datatype type;
};

static struct typed make_type(enum shape shape, int count)
{
    MPI_Datatype type = MPI_UNSIGNED;
    if (shape == IN_A_ROW)
        return (struct typed){count, type};
    if (shape == STRIDED) {
        MPI_Type_vector(count, 1, 2, MPI_UNSIGNED, &type);
    } else {
        static int places[SLOT];
        for (int i = 0; i < count; i++)
            places[i] = place(shape, count, i);
        MPI_Type_create_indexed_block(count, 1, places, MPI_UNSIGNED, &type);
    }
    MPI_Type_commit(&type);
    return (struct typed){1, type};
}

static void free_type(struct typed typed)
{
    if (typed.type != MPI_UNSIGNED)
        MPI_Type_free(&typed.type);
}

static unsigned operand_at(const struct step *step, int index)
{
    return step->salt + 3 * (unsigned)index;
}

/* Half of the swaps find the value that they look for. */
static unsigned comparand(const struct step *step, unsigned old)
{
    return old + step->salt % 2;
}

static unsigned outcome(const struct step *step, unsigned old, unsigned operand)
{
    if (step->call == COMPARE_AND_SWAP)
        return comparand(step, old) == old ? operand : old;
    if (step->call == PUT || (step->call != GET && step->op == MPI_REPLACE))
        return operand;
    if (step->call == GET || step->op == MPI_NO_OP)
        return old;
    if (step->op == MPI_MAX)
        return old > operand ? old : operand;
    return step->op == MPI_SUM    ? old + operand
           : step->op == MPI_PROD ? old * operand
                                  : old ^ operand;
}

/* `errand` is NULL for another origin's step. */
static void run_in_model(const struct step *step, unsigned *slot, struct errand *errand)
{
    for (int i = 0; i < step->count; i++) {
        unsigned *value = &slot[step->offset + place(step->target_shape, step->count, i)];
        if (errand) {
            errand->operand[place(step->origin_shape, step->count, i)] = operand_at(step, i);
            errand->expected[i] = *value;
        }
        *value = outcome(step, *value, operand_at(step, i));
    }
}

/* Calls one of the four forms of an operation. */
#define CALL_FORM(plain, with_request, ...)                                                        \
    (step->has_request ? (step->is_large ? with_request##_c(__VA_ARGS__, &request)                 \
                                         : with_request(__VA_ARGS__, &request))                    \
                       : (step->is_large ? plain##_c(__VA_ARGS__) : plain(__VA_ARGS__)))

static void run_for_real(struct errand *errand, int rank, MPI_Aint slot, MPI_Win win)
{
    const struct step *step = &errand->step;
    struct typed origin = make_type(step->origin_shape, step->count);
    struct typed result = make_type(step->result_shape, step->count);
    struct typed target = make_type(step->target_shape, step->count);
    MPI_Aint at = slot + step->offset * (MPI_Aint)sizeof(unsigned);
    MPI_Request request = MPI_REQUEST_NULL;
    if (step->call == PUT) {
        CALL_FORM(MPI_Put, MPI_Rput, errand->operand, origin.count, origin.type, rank, at,
                  target.count, target.type, win);
    } else if (step->call == GET) {
        CALL_FORM(MPI_Get, MPI_Rget, errand->result, result.count, result.type, rank, at,
                  target.count, target.type, win);
    } else if (step->call == ACCUMULATE) {
        CALL_FORM(MPI_Accumulate, MPI_Raccumulate, errand->operand, origin.count, origin.type, rank,
                  at, target.count, target.type, step->op, win);
    } else if (step->call == GET_ACCUMULATE) {
        CALL_FORM(MPI_Get_accumulate, MPI_Rget_accumulate, errand->operand, origin.count,
                  origin.type, errand->result, result.count, result.type, rank, at, target.count,
                  target.type, step->op, win);
    } else if (step->call == FETCH_AND_OP) {
        MPI_Fetch_and_op(errand->operand, errand->result, MPI_UNSIGNED, rank, at, step->op, win);
    } else {
        errand->operand[1] = comparand(step, errand->expected[0]);
        MPI_Compare_and_swap(&errand->operand[0], &errand->operand[1], errand->result, MPI_UNSIGNED,
                             rank, at, win);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free_type(origin);
    free_type(result);
    free_type(target);
}

static void check_result(const struct errand *errand)
{
    const struct step *step = &errand->step;
    for (int i = 0; step->call != PUT && step->call != ACCUMULATE && i < step->count; i++)
        EXPECT_EQUAL(errand->result[place(step->result_shape, step->count, i)],
                     errand->expected[i]);
}

/* Every origin takes one step on every target. */
static void take_steps(const struct window *window, int round, bool is_passive)
{
    for (int origin = 0; origin < world_size; origin++) {
        int slot = (origin + round) % world_size * SLOT;
        for (int rank = 0; rank < world_size; rank++) {
            struct step step = draw_step();
            step.has_request &= is_passive;
            run_in_model(&step, &model[rank][slot], origin == world_rank ? &errands[rank] : NULL);
            if (origin != world_rank)
                continue;
            errands[rank].step = step;
            run_for_real(&errands[rank], rank,
                         window->starts[rank] + slot * (MPI_Aint)sizeof(unsigned), window->handle);
            if (step.has_request && step.call < FETCH_AND_OP)
                check_result(&errands[rank]);
        }
    }
}

static void check_results(void)
{
    for (int rank = 0; rank < world_size; rank++)
        check_result(&errands[rank]);
}

static void run_with_post_and_start(const struct window *window, int round)
{
    MPI_Group everyone;
    MPI_Win_get_group(window->handle, &everyone);
    MPI_Win_start(everyone, 0, window->handle);
    MPI_Win_post(everyone, 0, window->handle);
    take_steps(window, round, false);
    MPI_Win_complete(window->handle);
    if (draw(2))
        MPI_Win_wait(window->handle);
    else
        for (int done = false; !done;)
            MPI_Win_test(window->handle, &done);
    MPI_Group_free(&everyone);
}

static void flush_in_some_way(MPI_Win win)
{
    bool all_at_once = draw(2);
    if (all_at_once)
        MPI_Win_flush_local_all(win);
    for (int rank = 0; !all_at_once && rank < world_size; rank++)
        MPI_Win_flush_local(rank, win);
    check_results();
    if (all_at_once)
        MPI_Win_flush_all(win);
    for (int rank = 0; !all_at_once && rank < world_size; rank++)
        MPI_Win_flush(rank, win);
}

static void run_with_locks(const struct window *window, int round, bool all_at_once)
{
    int lock_type = draw(2) ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE;
    int assertion = draw(2) && (all_at_once || lock_type == MPI_LOCK_SHARED) ? MPI_MODE_NOCHECK : 0;
    if (all_at_once)
        MPI_Win_lock_all(assertion, window->handle);
    for (int rank = 0; !all_at_once && rank < world_size; rank++)
        MPI_Win_lock(lock_type, rank, assertion, window->handle);

    for (int flushes = draw(MAX_STEPS); flushes > 0; flushes--) {
        take_steps(window, round, true);
        flush_in_some_way(window->handle);
    }
    take_steps(window, round, true);

    if (all_at_once)
        MPI_Win_unlock_all(window->handle);
    for (int rank = 0; !all_at_once && rank < world_size; rank++)
        MPI_Win_unlock(rank, window->handle);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void run_round(const struct window *window, int round)
{
    enum synchronisation synchronisation = draw(SYNCHRONISATIONS);
    if (synchronisation == FENCE) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, window->handle);
        take_steps(window, round, false);
        MPI_Win_fence(draw(2) ? MPI_MODE_NOSUCCEED : 0, window->handle);
    } else if (synchronisation == POST_START) {
        run_with_post_and_start(window, round);
    } else {
        run_with_locks(window, round, synchronisation == LOCK_ALL);
    }
    check_results();
    EXPECT(memcmp(window->memory, model[world_rank], sizeof(unsigned) * SLOT * world_size) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    job_start();
    EXPECT(world_size <= MAX_RANKS);
    random_state = argc > 1 ? strtoull(argv[1], NULL, 10) : (uint64_t)world_size;
    for (enum window_kind kind = 0; kind < WINDOW_KINDS; kind++) {
        struct window window = window_open(kind, (MPI_Aint)sizeof(unsigned) * SLOT * world_size);
        memset(model, 0, sizeof model);
        for (int round = 0; round < ROUNDS; round++)
            run_round(&window, round);
        window_close(&window);
    }
    return job_finish();
}
