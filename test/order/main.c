#include "test/order/order.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The first is ThreadSanitizer's exit status. */
enum { FAULT_FOUND = 66, TIME_LIMIT_SECONDS = 60, PATIENCE_NANOSECONDS = 2000 };

struct process processes[MOST_RANKS];
bool takes_turns;
void (*on_fence)(memory_order order);

static const struct scenario *scenario;
static const char *weakened;
static _Atomic int turn;
static _Thread_local int own_rank;

memory_order order_in(const char *function, memory_order order)
{
    return weakened && strcmp(function, weakened) == 0 ? memory_order_relaxed : order;
}

void watch_fence(memory_order order)
{
    __atomic_thread_fence(order);
    if (on_fence)
        on_fence(order);
}

void expect(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "rank %d expected %s\n", own_rank, what);
    _exit(FAULT_FOUND);
}

void turn_begin(void)
{
    while (takes_turns && atomic_load_explicit(&turn, memory_order_relaxed) != own_rank)
        usleep(1);
}

void turn_end(void)
{
    atomic_store_explicit(&turn, (own_rank + 1) % scenario->rank_count, memory_order_relaxed);
}

/* With no messages to move, the progress loop only waits. */
bool progress_until_slowly(wait_condition *is_over, void *subject, struct wait_options how)
{
    (void)how;
    AWAIT(is_over(subject));
    return true;
}

struct waiter own_waiter(void)
{
    return (struct waiter){.bell = &processes[own_rank].bell, .wishes = DOORBELL_WANTS_ROOM};
}

bool progress_test(void)
{
    return false;
}

bool progress_poll(void)
{
    return false;
}

static void *run_rank(void *rank)
{
    own_rank = (int)(intptr_t)rank;
    scenario->run(own_rank);
    return NULL;
}

static void run_ranks(void)
{
    static struct turns turns[TURNS_CPUS];
    pthread_t threads[MOST_RANKS];
    int rank_count = scenario->rank_count;
    wait_configure(turns, CPUS_TOO_FEW, PATIENCE_NANOSECONDS);
    if (scenario->prepare)
        scenario->prepare();
    for (intptr_t rank = 0; rank < rank_count; rank++)
        expect(pthread_create(&threads[rank], NULL, run_rank, (void *)rank) == 0, "a thread");
    for (int rank = 0; rank < rank_count; rank++)
        pthread_join(threads[rank], NULL);
}

/* Returns whether the run ended as it should. */
static bool try_run(bool in_turns, const char *weakening)
{
    int status;
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        takes_turns = in_turns;
        weakened = weakening;
        if (weakened)
            close(STDERR_FILENO);
        alarm(TIME_LIMIT_SECONDS);
        run_ranks();
        exit(EXIT_SUCCESS);
    }
    bool is_right = waitpid(child, &status, 0) == child && WIFEXITED(status) &&
                    WEXITSTATUS(status) == (weakening ? FAULT_FOUND : EXIT_SUCCESS);
    printf("%s %s: ", is_right ? "ok  " : "FAIL", scenario->name);
    if (weakening)
        printf("fails once %s() is relaxed\n", weakening);
    else
        printf("passes %s\n", in_turns ? "in turns" : "when run freely");
    return is_right;
}

int main(void)
{
    const struct scenario *const scenarios[] = {
        &ring_scenario,          &entrance_scenario,    &fenced_wake_scenario,
        &unfenced_wake_scenario, &window_lock_scenario, &whole_window_scenario,
        &spinlock_scenario,      &flush_scenario,       &board_scenario,
        &library_lock_scenario,
    };
    bool all_are_right = true;
    for (size_t i = 0; i < ARRAY_LENGTH(scenarios); i++) {
        scenario = scenarios[i];
        all_are_right &= try_run(false, NULL);
        all_are_right &= try_run(true, NULL);
        for (int j = 0; j < MOST_WEAKENINGS && scenario->weakenings[j]; j++)
            all_are_right &= try_run(true, scenario->weakenings[j]);
    }
    return all_are_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
