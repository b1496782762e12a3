/* What results were measured with. */
#pragma once

#include "options.h"
#include "results.h"

/* The first line of the MPI's own description. */
const char *library_name(void);

/* Collective. A result with only its label, library, machine, date and settings. */
struct result describe_circumstances(const struct options *options);
