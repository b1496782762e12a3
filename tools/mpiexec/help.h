/* mpiexec --help. */
#pragma once

#include "tools/mpiexec/plan/plan.h"

/* Prints the topic that the word after --help names. Without one, a terminal gets one screen of
 * common flags, and a pager or a script gets every topic after that. */
void help_print(const struct plan *plan);
