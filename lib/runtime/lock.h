/* The library's one lock. Bindings take it at MPI_THREAD_MULTIPLE, and while MPI is not running.
 * It is recursive, because callbacks may call MPI. */
#pragma once

void lock_acquire(void);

/* Also wakes the threads that sleep in MPI, since this one may have finished their work. */
void lock_release(void);

/* Gives the lock up around a wait, a slow system call or a callback, if this thread holds it.
 * Any object that the caller holds no reference to may be gone afterwards. */
int lock_suspend(void);
void lock_resume(int depth);

void lock_wake_other_threads(void);
