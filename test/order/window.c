/* Origins update plain memory of one target, under its lock or that of the whole window, under a
 * spinlock, and between flushes. */
#include "impl/epoch.h"
#include "lib/rma/lock.h"
#include "test/order/order.h"

#include <sanitizer/tsan_interface.h>

enum { ROUNDS = 100 };

static alignas(LINE_PAIR) char control_memory[2][4 * KIB];
static struct control *const control = (struct control *)control_memory[0];
static bitmap marked[1];
static struct win *wins[MOST_RANKS];
static int memory[2];

/* These serve private memory and errors, of which there is none here. */

void endpoint_await(struct endpoint *endpoint, enum completion how_far)
{
    (void)endpoint, (void)how_far;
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

void AnnotateBenignRaceSized(const char *file, int line, void *address, size_t bytes,
                             const char *reason);

static void prepare(void)
{
    AnnotateBenignRaceSized(__FILE__, __LINE__, &win_tickets_drawn, sizeof win_tickets_drawn,
                            "each real rank has its own");
    static struct peer peers[MOST_RANKS];
    static struct peer *members[MOST_RANKS];
    static struct comm comm = {.peers = members};
    for (int rank = 0; rank < MOST_RANKS; rank++) {
        peers[rank].process = &processes[rank];
        members[rank] = &peers[rank];
        wins[rank] = allocate_zeroed(1, sizeof(struct win) + sizeof(struct target));
        *wins[rank] = (struct win){.comm = &comm, .rank = rank, .size = MOST_RANKS};
        wins[rank]->targets[0].control = control;
        wins[rank]->whole = (struct control *)control_memory[1];
        wins[rank]->marked = marked;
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
    win_lock_target(win, 0, exclusive);
    exclusive ? update() : inspect();
    win_unlock_target(win, 0, exclusive);
}

static void run_locks(int rank)
{
    for (int round = 0; round < ROUNDS; round++)
        IN_TURN(access_under_lock(wins[rank], round));
}

const struct scenario window_lock_scenario = {
    "window lock", MOST_RANKS, prepare, run_locks, {"ticket_is_due", "ticket_lock_release"},
};

/* Of two readers in a row, the second finds no mark and takes no lock that a writer has held. */
static void write_one_or_read_all(struct win *win)
{
    if (win->rank == 0) {
        access_under_lock(win, 1);
        return;
    }
    win_lock_whole(win);
    inspect();
    ticket_lock_release(win, win->whole, false);
}

static void run_whole_locks(int rank)
{
    for (int round = 0; round < ROUNDS; round++)
        IN_TURN(write_one_or_read_all(wins[rank]));
}

const struct scenario whole_window_scenario = {
    "whole window", MOST_RANKS, prepare, run_whole_locks, {"ticket_is_due", "ticket_lock_release"},
};

static void run_spinlocks(int rank)
{
    (void)rank;
    for (int round = 0; round < ROUNDS; round++)
        IN_TURN(spinlock_acquire(control->stripes), update(), spinlock_release(control->stripes));
}

const struct scenario spinlock_scenario = {
    "spinlock", MOST_RANKS, NULL, run_spinlocks, {"spinlock_try", "spinlock_release"},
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

static void prepare_flushes(void)
{
    prepare();
    on_fence = model_fence;
    for (int rank = 0; rank < MOST_RANKS; rank++)
        wins[rank]->epoch = EPOCH_LOCK_ALL;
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
    "flush", 2, prepare_flushes, run_flushes, {"epoch_order_accesses"},
};
