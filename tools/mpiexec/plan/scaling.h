/* What --scale asks for: the rank counts, and arguments that grow with them. */
#pragma once

#include "tools/mpiexec/reading/words.h"

struct scaling {
    int *sizes; /* in rising order */
    int size_count;
    int program; /* the one whose count changes */
    bool is_weak;
    char *csv_file;
};

/* Reads a list such as "1,2,4", or refuses. */
bool scaling_read_sizes(struct scaling *scaling, const char *flag, const char *list);

/* Replaces each {n}, {100*n}, {100*sqrt(n)} and {100*cbrt(n)} among a command's arguments with its
 * value for `size` ranks, and sets `*has_any` if there is one. Refuses other formulas in n. */
bool scaling_fill_in(struct words *command, int size, bool *has_any);

void scaling_free(struct scaling *scaling);
