/* A lost wake-up is no data race: the waker's store is still in its CPU's buffer when it looks at
 * the bell. So in turns that store stays in a model of the buffer, until a full fence drains it. */
#include "test/order/order.h"

enum { WAKER, SLEEPER };
enum { FREE_ROUNDS = 300 };

static _Atomic int work[2];
static _Atomic bool is_buffered;
static int data;
static _Thread_local bool is_waker;

static void drain_buffer(memory_order order)
{
    if (order == memory_order_seq_cst &&
        atomic_exchange_explicit(&is_buffered, false, memory_order_relaxed))
        atomic_store_explicit(&work[SLEEPER], 1, memory_order_relaxed);
}

static void drain_own_buffer(memory_order order)
{
    if (is_waker)
        drain_buffer(order);
}

/* The linker puts this in the place of doorbell_fence_wakers(), which reaches only the processes
 * that have left their fences to it. */
void fence_wakers(void) __asm__("__wrap_doorbell_fence_wakers");
void really_fence_wakers(void) __asm__("__real_doorbell_fence_wakers");

void fence_wakers(void)
{
    really_fence_wakers();
    if (!doorbell_waker_fences)
        drain_buffer(order_in("doorbell_fence_wakers", memory_order_seq_cst));
}

static void ring_behind_buffered_store(void)
{
    is_waker = true;
    atomic_store_explicit(&is_buffered, true, memory_order_relaxed);
    doorbell_ring(&processes[SLEEPER].bell);
}

static void wait_after_last_ring(void)
{
    struct waiter waiter = own_waiter();
    while (!atomic_load_explicit(&work[SLEEPER], memory_order_relaxed)) {
        expect(waiter.stage != WAITER_SLEEPS, "to see the work before sleeping for good");
        waiter_give_way(&waiter);
    }
}

static void play_ping_pong(int rank)
{
    for (int round = rank; round < FREE_ROUNDS; round += 2) {
        AWAIT(atomic_load_explicit(&work[rank], memory_order_acquire) == round);
        expect(data++ == round, "the other's data");
        atomic_store_explicit(&work[!rank], round + 1, memory_order_release);
        doorbell_ring(&processes[!rank].bell);
    }
}

static void run(int rank)
{
    cpu_outlook.yielding_pays = false; /* so a sleeper goes to sleep at once */
    if (takes_turns)
        IN_TURN(rank == WAKER ? ring_behind_buffered_store() : wait_after_last_ring());
    else
        play_ping_pong(rank);
}

static void prepare(bool waker_fences)
{
    on_fence = drain_own_buffer;
    if (!waker_fences)
        doorbell_leave_fences_to_sleepers();
}

static void prepare_fenced(void)
{
    prepare(true);
}

static void prepare_unfenced(void)
{
    prepare(false);
}

const struct scenario fenced_wake_scenario = {
    "wake-up, where the waker fences", 2, prepare_fenced, run, {"doorbell_waker_fence"},
};

const struct scenario unfenced_wake_scenario = {
    "wake-up, where the sleeper fences", 2, prepare_unfenced, run, {"doorbell_fence_wakers"},
};
