/* Lists such as 0,2-3. These return false with a refusal. */
#pragma once

#include "tools/mpiexec/placement/topology.h"

/* Adds to `chosen` the parts of `among` that the list counts to from 0, or all of them for "*". */
bool cpu_list_choose(const char *list, struct parts among, enum level level, struct parts *chosen);

/* Adds to `chosen` one set for each entry of MPICH's form, 0+2,4-7, which has the kernel's numbers.
 */
bool cpu_list_read_sets(const char *list, struct parts *chosen);
