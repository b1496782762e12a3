/* Makes a program that was built against a compatible MPI load RingMPI instead.
 *
 * LD_LIBRARY_PATH does that unless an RPATH comes first. Then it takes the audit module, which is
 * not used otherwise because valgrind reports false errors with it. */
#pragma once

#include "tools/mpiexec/recipe.h"

/* Adjusts the recipe's environment. Refuses a program that needs Open MPI's own interface. */
bool redirect_libraries(struct recipe *recipe, enum abi stated);

/* Whether the file at this absolute path is one of our libraries. */
bool redirect_is_ringmpi(const char *path);
