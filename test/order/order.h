/* The product's synchronisation, run as threads of one process, where ThreadSanitizer holds it to
 * the C11 model. A thread stands for a rank.
 *
 * Each scenario runs freely, and then in turns. Turns fix who comes first but order nothing, so a
 * missing acquire or release is a race on every run. */
#pragma once

#include "lib/p2p/progress.h"
#include "shm/job/job.h"

enum { MOST_RANKS = 3, MOST_WEAKENINGS = 8 };

struct scenario {
    const char *name;
    int rank_count;
    void (*prepare)(void); /* or NULL */
    void (*run)(int rank);
    /* The functions that the scenario must fail without the order of. */
    const char *weakenings[MOST_WEAKENINGS];
};

extern const struct scenario ring_scenario, entrance_scenario, fenced_wake_scenario,
    unfenced_wake_scenario, window_lock_scenario, whole_window_scenario, spinlock_scenario,
    flush_scenario, board_scenario, library_lock_scenario;

extern struct process processes[MOST_RANKS];
extern bool takes_turns;

/* In a run that takes turns, the ranks go through what lies between these one after another. */
void turn_begin(void);
void turn_end(void);

#define IN_TURN(...)                                                                               \
    do {                                                                                           \
        turn_begin();                                                                              \
        __VA_ARGS__;                                                                               \
        turn_end();                                                                                \
    } while (0)

struct waiter own_waiter(void);

#define AWAIT(condition)                                                                           \
    do {                                                                                           \
        struct waiter waiter = own_waiter();                                                       \
        while (!(condition))                                                                       \
            waiter_give_way(&waiter);                                                              \
        waiter_reset(&waiter);                                                                     \
    } while (0)

/* ThreadSanitizer knows nothing of fences, so a scenario that depends on one models it here. */
extern void (*on_fence)(memory_order order);

void expect(bool holds, const char *what);
