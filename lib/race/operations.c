#include "lib/race/operations.h"

#include "lib/datatype/datatype.h"
#include "lib/inspect/sites.h"
#include "lib/race/followers.h"
#include "lib/race/report.h"
#include "lib/race/signals.h"
#include "lib/rma/epoch.h"
#include "lib/rma/operation.h"

enum { FINGERPRINTED_BYTES = 64 };

/* No call nests in one of these, so a thread has at most one. */
static THREAD_LOCAL struct recorded_operation {
    const struct call *call; /* NULL if nothing was recorded */
    struct window_access access;
    int rank;
    struct run span;
    struct serials serials;
    struct race race;
} recorded;

struct followed_fetch {
    struct follower follower;
    uint32_t window; /* its handle */
    int rank;
    struct serials serials;
};

/* False if the datatype or the count is bad. */
static bool read_buffer(struct buffer *buffer, const struct call *call, void *base,
                        const char *count, const char *datatype_name)
{
    bool is_single = !call_has(call, count);
    const struct datatype *datatype = call_datatype(call, is_single ? "datatype" : datatype_name);
    if (!datatype || !datatype->committed)
        return false;
    *buffer = buffer_of(base, is_single ? 1 : call_number(call, count), datatype);
    int64_t product;
    return buffer->count >= 0 &&
           !__builtin_mul_overflow(buffer->count, buffer->type->size, &product) &&
           !__builtin_mul_overflow(buffer->count, buffer->type->extent, &product);
}

/* Gives `layout` its address in the target's process. False if it does not lie in the window. */
static bool locate(struct buffer *layout, struct run *span, const struct win *win, int rank,
                   int64_t displacement)
{
    const struct target *target = &win->targets[rank];
    struct run relative = dtype_span(layout->type, layout->count);
    int64_t first, end;
    if (win->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        if (__builtin_add_overflow(displacement, relative.offset, &first) || first <= 0 ||
            __builtin_add_overflow(first + 1, relative.bytes, &end))
            return false;
    } else if (!target_holds(target, displacement, relative, &first)) {
        return false;
    }
    *span = (struct run){(int64_t)target->address + first, relative.bytes};
    layout->base = (void *)(uintptr_t)(span->offset - relative.offset);
    return true;
}

/* After MPI_Win_start, this waits for the post, as the operation itself would. */
static bool enter_epoch(const struct raced_window *window, int rank)
{
    struct win *win = window->win;
    if (win->epoch != EPOCH_START)
        return epoch_is_open(win, rank) || win->epoch == EPOCH_AFTER_FENCE;
    if (!bitmap_has(win->started, rank))
        return false;
    if (!epoch_is_open(win, rank))
        epoch_await_post(win, rank);
    clock_learn(gate_of(window, rank, GATE_POST));
    return true;
}

static enum access_epoch epoch_of(const struct win *win)
{
    if (epoch_is_passive(win))
        return ACCESS_PASSIVE;
    return win->epoch == EPOCH_START ? ACCESS_EXPOSED : ACCESS_FENCED;
}

static struct window_access access_of(const struct raced_window *window, const struct call *call)
{
    const struct op *op = call_object(call, OBJECT_OP);
    enum access_kind kind = call_is(call, "Get Rget")   ? ACCESS_GET
                            : call_is(call, "Put Rput") ? ACCESS_PUT
                                                        : ACCESS_ATOMIC;
    bool reads = kind == ACCESS_GET || call_has(call, "result_addr");
    return (struct window_access){
        .site = site_of(call)->self,
        .window = window->win->object.handle,
        .origin = (int16_t)runtime.rank,
        .kind = kind,
        .epoch = epoch_of(window->win),
        .op = op ? op->kind : OP_SWAP,
        .orderings = (uint8_t)window->orderings,
        .needs_same_op = window->needs_same_op,
        .reads = reads,
        .writes = kind != ACCESS_GET && !(op && op->kind == REDUCE_NO_OP),
        .has_request = reads && call_has(call, "request"),
    };
}

/* A put that is only locally complete does not repeat when its buffer has changed since. */
static uint64_t generation_of_put(struct raced_target *target, struct buffer origin)
{
    const char *source = buffer_start(origin);
    uint64_t words[FINGERPRINTED_BYTES / sizeof(uint64_t)] = {0};
    memcpy(words, source, (size_t)min64(buffer_bytes(origin), sizeof words));
    uint64_t fingerprint = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        fingerprint = mix64(fingerprint + words[i]);
    target->put_generation +=
        source == target->put_source && fingerprint != target->put_fingerprint;
    target->put_source = source;
    target->put_fingerprint = fingerprint;
    return target->put_generation;
}

static uint64_t signature_of(struct raced_target *target, const struct call *call,
                             struct buffer origin, struct buffer layout)
{
    if (recorded.access.kind == ACCESS_ATOMIC)
        return layout.type->basic ? layout.type->basic->signature.hash : 0;
    if (recorded.access.kind == ACCESS_GET)
        return 0;
    if (!origin.base || !buffer_is_dense(origin) || !buffer_is_dense(layout))
        return call_hash(call, call_find(call, "win"));
    uintptr_t distance = (uintptr_t)buffer_start(origin) - (uintptr_t)buffer_start(layout);
    return distance + mix64(generation_of_put(target, origin));
}

static void record(struct raced_window *window, struct buffer layout, int64_t bytes)
{
    struct raced_target *target = &window->targets[recorded.rank];
    struct history_visit visit = history_open(target->history, window->win->comm);
    recorded.serials =
        history_add_layout(&visit, recorded.access, layout, bytes, &target->unfinished);
    history_close(&visit);
    recorded.race = visit.race;
    if (recorded.access.writes && recorded.access.epoch == ACCESS_PASSIVE)
        signal_owner(target->signals);
    if (recorded.access.writes && recorded.access.kind == ACCESS_ATOMIC)
        signal_atomically(target->signals, recorded.span);
}

void operation_enter(struct raced_window *window, const struct call *call)
{
    int rank = (int)call_number(call, "target_rank");
    struct buffer layout;
    recorded = (struct recorded_operation){.access = access_of(window, call), .rank = rank};
    if (!win_has_rank(window->win, rank) ||
        !read_buffer(&layout, call, NULL, "target_count", "target_datatype") ||
        !locate(&layout, &recorded.span, window->win, rank, call_number(call, "target_disp")))
        return;
    /* The origin's data may be shorter than the target's place for it. */
    struct buffer origin = layout;
    if (recorded.access.writes && !read_buffer(&origin, call, call_pointer(call, "origin_addr"),
                                               "origin_count", "origin_datatype"))
        return;
    int64_t bytes = min64(buffer_bytes(origin), buffer_bytes(layout));
    if (bytes == 0 || !enter_epoch(window, rank))
        return;
    recorded.call = call;
    recorded.access.signature = signature_of(&window->targets[rank], call, origin, layout);
    record(window, layout, bytes);
}

static void finish_fetch(struct follower *follower)
{
    const struct followed_fetch *fetch = (struct followed_fetch *)follower;
    struct raced_window *window =
        raced_window_of((struct win *)object_find(OBJECT_WIN, fetch->window));
    if (!window)
        return;
    const struct raced_target *target = &window->targets[fetch->rank];
    receipts_finish_some(target->history, &target->unfinished, fetch->serials, FINISH_ALL);
}

static void follow_fetch(const struct call *call)
{
    struct followed_fetch *fetch = allocate(sizeof *fetch);
    *fetch = (struct followed_fetch){
        {.completed = finish_fetch}, recorded.access.window, recorded.rank, recorded.serials};
    follow_call(&fetch->follower, call);
}

/* Only a fetch that is done can tell which writes it may have seen. A write has room for one
 * witness, so later ones learn of that. */
static void learn_from_fetch(const struct raced_window *window)
{
    const struct raced_target *target = &window->targets[recorded.rank];
    endpoint_complete(window->win->targets[recorded.rank].endpoint, LOCALLY);
    struct history_visit visit = history_open(target->history, window->win->comm);
    if (history_witness(&visit, recorded.span))
        signal_atomically(target->signals, recorded.span);
    history_close(&visit);
    signals_learn_atomically(target->signals, recorded.span);
}

void operation_leave(struct raced_window *window, const struct call *call, bool succeeded)
{
    if (recorded.call != call)
        return;
    recorded.call = NULL;
    const struct raced_target *target = &window->targets[recorded.rank];
    if (!succeeded) {
        receipts_finish_some(target->history, &target->unfinished, recorded.serials,
                             FINISH_AS_UNDONE);
        return;
    }
    if (recorded.race.conflict)
        race_report(&recorded.race, window->win, recorded.rank);
    if (recorded.access.has_request)
        follow_fetch(call);
    if (recorded.access.reads && recorded.access.kind == ACCESS_ATOMIC)
        learn_from_fetch(window);
}
