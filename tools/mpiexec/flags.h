/* The flags of mpiexec: one table feeds the parser, --help and the spelling hints. */
#pragma once

#include "tools/mpiexec/plan.h"

/* One use of a flag. */
struct use {
    struct plan *plan;
    struct program *program; /* that the flag stands before */
    const char *name;        /* as typed */
    const char *value, *second_value;
};

struct flag {
    const char *names;  /* with spaces between; either number of dashes is accepted */
    const char *values; /* a word for each value that follows */
    bool (*apply)(const struct use *use); /* NULL if there is nothing to do */
    const char *help;
};

/* An entry with no names is a heading, and the last has no help either. */
extern const struct flag flags[];
