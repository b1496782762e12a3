/* Gives a singleton, a program started without mpiexec, a launcher, so that it can spawn.
 *
 * The program runs `mpiexec --singleton LISTENER SOCKET`, with the descriptors of its directory
 * entry and of a socket between the two. They then fail together, as the worlds of a job do:
 * - A program that ends in good order sends one byte and waits for the worlds that it spawned.
 *   If the socket closes with no byte, the launcher ends those that are still connected to it.
 * - The launcher's last act is to send its exit status. Unless that is 0, the program ends too. */
#pragma once

#include "shm/job/job.h"

#include <sys/types.h>

#define SINGLETON_FLAG "--singleton"

/* Does nothing after its first success. Returns false with errno set. */
bool singleton_start_launcher(struct segment *own);

/* Starts an mpiexec that takes one finding, and returns a socket that leads to it, or -1. The
 * caller reaps *pid unless it is 0. A signal handler may call this. */
int singleton_start_reporter(pid_t *pid);
