/* All that starts and stops, in the order in which it does. */
#pragma once

/* MPI runs while the world or any session holds a reference. */
int lifecycle_acquire(int thread_level);
void lifecycle_release(void);

/* The steps of MPI_Init and MPI_Finalize, while the world has its reference. */
int lifecycle_start_world(int thread_level);
int lifecycle_end_world(void);
