/* The flags of mpiexec: the tables of this folder feed the parser, --help and the spelling hints.
 */
#pragma once

#include "tools/mpiexec/plan/plan.h"

/* One use of a flag. */
struct use {
    struct plan *plan;
    struct program *program; /* that the flag stands before */
    const struct flag *flag;
    const char *name; /* as typed */
    const char *value, *second_value;
};

struct flag {
    const char *names;  /* with spaces between; either number of dashes is accepted */
    const char *values; /* a word for each value that follows */
    bool (*apply)(const struct use *use); /* NULL if there is nothing to do */
    const char *help;
};

/* Each table ends with an entry that has no names. */
extern const struct flag program_flags[], debugging_flags[], finding_flags[], stream_flags[],
    variable_flags[], placement_flags[], host_flags[], synonym_flags[], idle_flags[],
    refused_flags[];
extern const struct flag cluster_flags[];

struct flag_group {
    const char *topic; /* for `--help TOPIC` */
    const char *heading;
    const struct flag *flags;
};

/* All but the refused flags. The last group has no heading. */
extern const struct flag_group flag_groups[];

/* Returns NULL with a refusal, which suggests a name if one is near. */
const struct flag *flag_find(const char *name);

/* Applies the flag `name` in the place of `use`. `value` may be NULL. */
bool flag_delegate(const struct use *use, const char *name, const char *value);

/* Applies each "NAME[=VALUE][:QUALIFIER]" of a list with commas. A name may be shortened. */
bool flag_apply_directives(const struct use *use, const struct flag *directives, size_t count,
                           const char *choices);

/* Replaces an allocated string, and is true. */
bool flag_keep(char **place, char *text);

/* Those of the next program, or of all for MPICH's flags with a "g" in front. */
struct program_options *flag_options(const struct use *use);
