/* The command line. */
#pragma once

#include "benchmark.h"
#include "lists.h"

enum output { OUTPUT_CSV, OUTPUT_JSON, OUTPUT_HTML, OUTPUT_SVG, OUTPUT_TUNING, OUTPUT_COUNT };

struct options {
    struct words names;          /* of benchmarks and groups */
    struct words inputs;         /* result files; if there are any, nothing is measured */
    struct numbers sizes, ranks; /* empty if not given */
    int trials;
    double trial_seconds;
    int64_t memory;
    bool races, uses_alloc_mem, is_quiet;
    bool wants_help, wants_version, wants_list;
    const char *label;                 /* or NULL */
    const char *outputs[OUTPUT_COUNT]; /* each a path, "-" or NULL */
};

/* Refuses what it cannot read. */
void options_parse(struct options *options, int argc, char **argv);

bool options_select(const struct options *options, const struct benchmark *benchmark);

void print_help(void);
void print_benchmarks(void);
