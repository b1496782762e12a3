#include "lib/race/sweeps.h"

#include "lib/inspect/sites.h"
#include "lib/inspect/watch.h"
#include "lib/race/memory.h"

enum { MAX_SWEEPS = 1024, INSTRUCTION_BITS = 14 };

/* The evenly spaced touches of one instruction in one thread. */
struct sweep {
    /* Where the next would be, or 0 while there is no step and once the sweep is recorded. The
     * thread moves it on without the lock, and only the lock's holder changes the rest. */
    alignas(LINE_PAIR) _Atomic int64_t next;
    _Atomic int64_t step;
    _Atomic uint64_t instruction; /* 0 once it is recorded */
    int64_t first, bytes;
    shm_offset site;
    bool is_store;
    bool is_marked; /* as volatile or atomic */
    bool repeats;
};

static struct sweep sweeps[MAX_SWEEPS];
static int sweep_count;

/* The indices of the latest two sweeps for each hash of an instruction, the newer in the low half.
 */
static _Atomic uint32_t latest_sweeps[1 << INSTRUCTION_BITS];

static bool follows_polling_call;

/* A hash of the thread too, and of the deed: memcpy both loads and stores, and in any size. */
static uint64_t instruction_of(const struct touch *touch)
{
    uint64_t deed = TOUCH_KINDS * (uint64_t)touch->bytes + touch->kind;
    uint64_t thread = (uintptr_t)&current_call * 0xd1b54a32d192ed03U;
    return ((uintptr_t)touch->code + (deed << 32) + thread) * 0x9e3779b97f4a7c15U;
}

static _Atomic uint32_t *latest_sweeps_of(uint64_t instruction)
{
    return &latest_sweeps[instruction >> (64 - INSTRUCTION_BITS)];
}

/* Or some other sweep, if it has none. */
static struct sweep *sweep_of(uint64_t instruction)
{
    uint32_t indices = *latest_sweeps_of(instruction);
    struct sweep *newer = &sweeps[(uint16_t)indices];
    return newer->instruction == instruction ? newer : &sweeps[indices >> 16];
}

static struct sweep *add_sweep(uint64_t instruction)
{
    uint32_t indices = *latest_sweeps_of(instruction);
    bool replaces_newer = sweeps[(uint16_t)indices].instruction == instruction;
    uint32_t older = replaces_newer ? indices >> 16 : (uint16_t)indices;
    *latest_sweeps_of(instruction) = older << 16 | (uint32_t)sweep_count;
    sweeps[sweep_count].instruction = instruction;
    return &sweeps[sweep_count++];
}

static struct progression touches_of(const struct sweep *sweep, int64_t next)
{
    int64_t step = sweep->step;
    int64_t count = next && step ? (next - sweep->first) / step : 1;
    return (struct progression){sweep->first, step, sweep->bytes, count};
}

/* A wait reads a flag, or one for each rank, over and over or beside a call that lets others on. */
static bool looks_like_polling(const struct sweep *sweep, bool is_beside_polling_call)
{
    int64_t bytes = touches_of(sweep, sweep->next).count * sweep->bytes;
    bool is_short = bytes <= (int64_t)FLAG_BYTES * runtime.size;
    return !sweep->is_store &&
           (sweep->is_marked || (is_short && (sweep->repeats || is_beside_polling_call)));
}

static void record_sweep(struct sweep *sweep, bool polls)
{
    struct window_access access = local_access(sweep->site, sweep->is_store);
    access.polls = polls;
    struct progression touches = touches_of(sweep, atomic_exchange(&sweep->next, 0));
    atomic_store_explicit(&sweep->instruction, 0, memory_order_relaxed);
    while (touches.count > 0)
        memory_access(access, progression_take(&touches));
}

/* Polls come first, since what they waited for orders the rest. */
static void record_sweeps(bool precedes_polling_call)
{
    for (struct sweep *sweep = sweeps; sweep < sweeps + sweep_count; sweep++)
        if (looks_like_polling(sweep, precedes_polling_call || follows_polling_call))
            record_sweep(sweep, true);
    for (struct sweep *sweep = sweeps; sweep < sweeps + sweep_count; sweep++)
        if (sweep->instruction)
            record_sweep(sweep, false);
    sweep_count = 0;
}

/* The acquire pairs with the store in set_step(). The exchange fails if the sweep was recorded. */
static bool continues_sweep(const struct touch *touch)
{
    uint64_t instruction = instruction_of(touch);
    struct sweep *sweep = sweep_of(instruction);
    int64_t address = (int64_t)touch->address;
    return atomic_load_explicit(&sweep->next, memory_order_acquire) == address &&
           sweep->instruction == instruction &&
           atomic_compare_exchange_strong(&sweep->next, &address, address + sweep->step);
}

static void set_step(struct sweep *sweep, int64_t second)
{
    sweep->step = second - sweep->first;
    sweep->repeats |= sweep->step == 0;
    sweep->next = second + sweep->step;
}

static void hear(const struct touch *touch)
{
    uint64_t instruction = instruction_of(touch);
    int64_t address = (int64_t)touch->address;
    struct sweep *sweep = sweep_of(instruction);
    bool is_known = sweep->instruction == instruction;
    if (is_known && !sweep->next) {
        set_step(sweep, address);
        return;
    }
    bool repeats = is_known && address == sweep->first;
    sweep->repeats |= repeats;
    shm_offset site = is_known ? sweep->site : site_of_touch(touch)->self;
    if (sweep_count == MAX_SWEEPS)
        record_sweeps(false);
    sweep = add_sweep(instruction);
    sweep->first = address;
    sweep->bytes = (int64_t)touch->bytes;
    sweep->site = site;
    sweep->is_store = touch->kind == TOUCH_STORE;
    sweep->is_marked = touch->is_atomic;
    sweep->repeats = repeats;
    if (sweep->is_store && sweep->is_marked) {
        record_sweeps(false);
        memory_raise_flag((struct run){address, (int64_t)touch->bytes});
    }
}

static struct watcher watcher = {.touched = hear, .absorbs = continues_sweep};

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
