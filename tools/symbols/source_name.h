/* Turns a function's symbol back into the name that it has in the source. */
#pragma once

#include <stdbool.h>

/* Returns an allocated name. `file` is the source, or empty. */
char *source_name_of(const char *symbol, const char *file);

bool source_is_fortran(const char *file);

/* What gfortran's symbol for it becomes. */
#define FORTRAN_MAIN "the main program"
