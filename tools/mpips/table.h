/* The tables that mpips prints. */
#pragma once

#include "tools/diagnose/listing.h"

void table_print_heading(FILE *out);
void table_print_job(FILE *out, const struct listing *listing);

/* Asks the ranks what they are doing, and prints that under a heading of its own. */
void table_print_ranks(FILE *out, struct listing *listing, bool with_stacks);
