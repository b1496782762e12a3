/* The settings that change an MPI's times. */
#pragma once

#include "options.h"

/* Collective. NAME=VALUE for each of rank 0's, between semicolons; empty for all the defaults. */
const char *describe_settings(const struct options *options, const char *library);

/* The algorithm that RINGMPI_ALGORITHM asks for in this benchmark, or NULL. */
const char *forced_algorithm(const struct benchmark *benchmark, const char *library);
