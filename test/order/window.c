/* Origins update plain memory of one target, under its lock, under a guard, and between flushes. */
#include "impl/epoch.h"
#include "lib/rma/courier.h"
#include "lib/rma/passive.h"
#include "test/order/order.h"

#include <sanitizer/tsan_interface.h>

enum { ROUNDS = 100 };

static alignas(LINE_PAIR) char control_memory[4 * KIB];
static struct control *const control = (struct control *)control_memory;
static struct win *wins[MOST_RANKS];
static int memory[2];

/* These serve private memory and errors, of which there is none here. */

void courier_await_replies(struct courier *courier)
{
    (void)courier;
}

void courier_await_everything(struct courier *courier)
{
    (void)courier;
}

void describe_failure(const char *format, ...)
{
    expect(false, format);
}

int win_check_null_rank(const struct win *win, int rank, const char *name)
{
    (void)win, (void)name;
    return rank;
}

static void prepare(void)
{
    static struct peer peers[MOST_RANKS];
    static struct peer *members[MOST_RANKS];
    static struct comm comm = {.peers = members};
    for (int rank = 0; rank < MOST_RANKS; rank++) {
        peers[rank].process = &processes[rank];
        members[rank] = &peers[rank];
        wins[rank] = allocate_zeroed(1, sizeof(struct win) + sizeof(struct target));
        *wins[rank] = (struct win){.comm = &comm, .rank = rank, .size = MOST_RANKS};
        wins[rank]->targets[0].control = control;
    }
}

static void update(void)
{
    memory[0]++;
    memory[1]++;
}

static void inspect(void)
{
    expect(memory[0] == memory[1], "a whole update");
}

static void access_under_lock(struct win *win, int round)
{
    bool exclusive = (round + win->rank) % 2;
    if (round % 3 || !win_lock_try(win, win->targets, exclusive))
        win_lock_take(win, win->targets, exclusive);
    exclusive ? update() : inspect();
    win_lock_give_back(win, win->targets, exclusive);
}

static void run_locks(int rank)
{
    for (int round = 0; round < ROUNDS; round++)
        IN_TURN(access_under_lock(wins[rank], round));
}

const struct scenario window_lock_scenario = {
    "window lock", MOST_RANKS, prepare, run_locks, {"win_lock_is_due", "win_lock_give_back"},
};

static void run_guards(int rank)
{
    (void)rank;
    for (int round = 0; round < ROUNDS; round++)
        IN_TURN(guard_enter(control->stripes), update(), guard_leave(control->stripes));
}

const struct scenario guard_scenario = {
    "accumulate's guard", MOST_RANKS, NULL, run_guards, {"guard_try", "guard_leave"},
};

/* Fences synchronise through the one flag that this scenario has. */
static _Atomic bool flag;

static void model_fence(memory_order order)
{
    if (order == memory_order_release || order == memory_order_seq_cst)
        __tsan_release((void *)&flag);
    if (order == memory_order_acquire || order == memory_order_seq_cst)
        __tsan_acquire((void *)&flag);
}

void AnnotateBenignRaceSized(const char *file, int line, void *address, size_t bytes,
                             const char *reason);

static void prepare_flushes(void)
{
    prepare();
    on_fence = model_fence;
    AnnotateBenignRaceSized(__FILE__, __LINE__, &passive_calls_before_poll,
                            sizeof passive_calls_before_poll, "each real rank has its own");
    for (int rank = 0; rank < MOST_RANKS; rank++)
        passive_note_held(wins[rank]->targets, HELD_SHARED);
}

static void put_data_then_flag(struct win *win)
{
    update();
    impl_win_flush(0, win);
    atomic_store_explicit(&flag, true, memory_order_relaxed);
}

static void get_flag_then_data(struct win *win)
{
    while (!atomic_load_explicit(&flag, memory_order_relaxed))
        continue;
    impl_win_flush_local(0, win);
    inspect();
}

static void run_flushes(int rank)
{
    IN_TURN(rank == 0 ? put_data_then_flag(wins[rank]) : get_flag_then_data(wins[rank]));
}

const struct scenario flush_scenario = {
    "flush", 2, prepare_flushes, run_flushes, {"passive_publish_stores", "passive_order_fetches"},
};
