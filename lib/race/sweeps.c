#include "lib/race/sweeps.h"

#include "lib/inspect/sites.h"
#include "lib/inspect/watch.h"
#include "lib/race/memory.h"

enum { MAX_SWEEPS = 1024, INSTRUCTIONS = 256 };

/* The bytes that one instruction has touched, with no gap. */
struct sweep {
    const void *code;
    shm_offset site;
    int64_t start, end;
    bool is_store;
    bool is_marked; /* as volatile or atomic */
    bool repeats;
};

static struct sweep sweeps[MAX_SWEEPS];
static int sweep_count;

/* Each instruction's latest sweep, by a hash. */
static int latest_sweeps[INSTRUCTIONS];

static bool follows_polling_call;

static void record_sweep(const struct sweep *sweep, bool polls)
{
    struct window_access access = local_access(sweep->site, sweep->is_store);
    access.polls = polls;
    memory_access(access, (struct run){sweep->start, sweep->end - sweep->start});
}

/* A wait reads a flag, or one for each rank, over and over or beside a call that lets others on. */
static bool looks_like_polling(const struct sweep *sweep, bool is_beside_polling_call)
{
    bool is_short = sweep->end - sweep->start <= (int64_t)FLAG_BYTES * runtime.size;
    return !sweep->is_store &&
           (sweep->is_marked || (is_short && (sweep->repeats || is_beside_polling_call)));
}

/* Polls come first, since what they waited for orders the rest. */
static void record_sweeps(bool precedes_polling_call)
{
    bool is_beside = precedes_polling_call || follows_polling_call;
    for (int i = 0; i < sweep_count; i++)
        if (looks_like_polling(&sweeps[i], is_beside))
            record_sweep(&sweeps[i], true);
    for (int i = 0; i < sweep_count; i++)
        if (!looks_like_polling(&sweeps[i], is_beside))
            record_sweep(&sweeps[i], false);
    sweep_count = 0;
}

static bool extend(struct sweep *sweep, int64_t start, int64_t end)
{
    if (start > sweep->end || end < sweep->start)
        return false;
    sweep->repeats |= sweep->start <= start && end <= sweep->end;
    sweep->start = min64(sweep->start, start);
    sweep->end = max64(sweep->end, end);
    return true;
}

static void hear(const struct touch *touch)
{
    int64_t start = (int64_t)touch->address, end = start + (int64_t)touch->bytes;
    bool is_store = touch->kind == TOUCH_STORE;
    int *latest = &latest_sweeps[mix64((uintptr_t)touch->code + is_store) % INSTRUCTIONS];
    struct sweep *sweep = &sweeps[*latest];
    bool is_same =
        *latest < sweep_count && sweep->code == touch->code && sweep->is_store == is_store;
    if (is_same && extend(sweep, start, end))
        return;
    shm_offset site = is_same ? sweep->site : site_of_touch(touch)->self;
    if (sweep_count == MAX_SWEEPS)
        record_sweeps(false);
    *latest = sweep_count++;
    sweeps[*latest] =
        (struct sweep){touch->code, site, start, end, is_store, touch->is_atomic, false};
    if (is_store && touch->is_atomic) {
        record_sweeps(false);
        memory_raise_flag((struct run){start, end - start});
    }
}

static struct watcher watcher = {.touched = hear};

void sweeps_settle(const struct call *call)
{
    bool is_polling_call = call_is(call, POLLING_CALLS " Win_flush*");
    record_sweeps(is_polling_call);
    follows_polling_call = is_polling_call;
}

void sweeps_watch(struct run range)
{
    watch_add(&watcher, range, WATCH_LOADS | WATCH_STORES);
}

void sweeps_forget(struct run range)
{
    watch_remove(&watcher, range, WATCH_LOADS | WATCH_STORES);
}
