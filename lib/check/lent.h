/* Follows, in a checked program, the memory that MPI lends to it and that it lends to windows. */
#pragma once

#include "dtype/dtype.h"
#include "lib/check/visit.h"

void lent_enter(const struct visit *visit);

/* For a call that has succeeded. */
void lent_leave(const struct visit *visit);

/* Finds the block from MPI_Alloc_mem or MPI_Win_allocate that holds the address. */
const struct site *lent_find(uintptr_t address, struct run *block);
