/* The progress loop, in which every blocking call waits. */
#pragma once

#include "lib/object/observer.h"
#include "shm/wait.h"

/* While this is above zero, freed ring and pool space wakes this process too. */
extern int progress_room_wishes;

/* Reads the rings and runs the tasks once. Returns whether anything happened. */
bool progress_poll(void);

/* For MPI_Test and its kin: polls, and gives the CPU away when polls keep finding nothing. */
void progress_test(void);

/* Call before this thread's PROGRESS_UNTIL, and with NULL after it. */
void progress_await(const struct awaited *awaited);

/* Polls, and pauses if nothing happened. Other threads may call MPI meanwhile. */
void progress_step(struct waiter *waiter);
void progress_end_wait(struct waiter *waiter);

/* If `condition` reads shared memory, whoever makes it true must then ring this process's bell. */
#define PROGRESS_UNTIL(condition)                                                                  \
    do {                                                                                           \
        struct waiter progress_waiter = {0};                                                       \
        while (!(condition))                                                                       \
            progress_step(&progress_waiter);                                                       \
        if (unlikely(progress_waiter.stage >= WAIT_NAP))                                           \
            progress_end_wait(&progress_waiter);                                                   \
    } while (0)
