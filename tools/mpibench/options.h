/* The command line. */
#pragma once

#include "benchmark.h"
#include "elements.h"
#include "lists.h"

enum output { OUTPUT_CSV, OUTPUT_JSON, OUTPUT_HTML, OUTPUT_SVG, OUTPUT_TUNING, OUTPUT_COUNT };

struct options {
    struct words names;          /* of benchmarks and groups */
    struct words inputs;         /* result files; if there are any, nothing is measured */
    struct numbers sizes, ranks; /* empty if not given */
    int trials;
    double trial_seconds;
    int64_t memory;
    const struct element *element; /* NULL if not given */
    struct reduction reduction;
    double tolerance; /* of --fail-above, in percent */
    bool races, uses_alloc_mem, is_cold, has_op, measures_overlap, is_quiet;
    bool compares, has_tolerance;
    bool wants_help, wants_version, wants_list, wants_source;
    const char *label;                 /* or NULL */
    const char *outputs[OUTPUT_COUNT]; /* each a path, "-" or NULL */
};

/* Refuses what it cannot read. */
void options_parse(struct options *options, int argc, char **argv);

bool options_select(const struct options *options, const struct benchmark *benchmark);

void print_help(void);
void print_benchmarks(void);
void print_source_folder(void);
