/* Joins the job that mpiexec started, or makes a world of one. */
#pragma once

#include <stddef.h>

/* Finds or makes this process's job, claims its slot and fills in `runtime`. */
int runtime_attach(void);

/* How many ranks mpiexec started with this one's command. Needs no slot, so works at any time. */
int runtime_ranks_of_program(void);

/* Writes the name of this rank's pretend node, or else of the machine, and returns its length. It
 * too works at any time. */
int runtime_host_name(char *name, size_t capacity);
