/* Writes results where the options say. */
#pragma once

#include "options.h"
#include "results.h"

/* Collective. Refuses now what would otherwise fail after a long run, or destroy an input. */
void output_check_paths(const struct options *options);

bool output_shows_table(const struct options *options);

/* Keeps the CSV and JSON files up to date, so that an interrupted run loses little. */
void output_save_so_far(const struct options *options, const struct results *results);

void output_write_all(const struct options *options, const struct results *results);
